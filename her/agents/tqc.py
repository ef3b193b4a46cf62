"""TQC's critics (Kuznetsov et al. 2020): quantiles of the return, the highest dropped."""

import numpy as np
import torch
from torch import Tensor


class TruncatedQuantiles:
    def __init__(self, dropped_per_critic: int) -> None:
        self.dropped_per_critic = dropped_per_critic

    def cautious(self, values: Tensor) -> Tensor:
        _, critics, quantiles = values.shape
        pooled = values.flatten(1)
        # numpy sorts short rows over ten times faster than torch does on a processor.
        ranked = (
            torch.from_numpy(np.sort(pooled.numpy())) if pooled.is_cpu else pooled.sort().values
        )
        return ranked[:, : critics * (quantiles - self.dropped_per_critic)]

    def expected(self, values: Tensor) -> Tensor:
        return values.mean(dim=(1, 2))[:, None]

    def loss(self, values: Tensor, targets: Tensor) -> Tensor:
        """The quantile Huber loss, |level - [error < 0]| * huber(error), over all pairs.

        Its slope is written out, so that autograd keeps no table of pairs.
        """
        quantiles = values.shape[2]
        level = (torch.arange(quantiles, device=values.device) + 0.5) / quantiles
        with torch.no_grad():
            error = targets[:, None, None, :] - values[..., None]
            pull = error.clamp(-1, 1)
            error -= 0.5 * pull  # now huber(error) = pull * error
            pull *= (level[:, None] - 0.5) * pull.sign() + 0.5
            loss, slope = (pull * error).mean(dim=3), -pull.mean(dim=3)
        return (loss + slope * (values - values.detach())).flatten(1)
