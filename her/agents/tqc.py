"""TQC's critics (Kuznetsov et al. 2020): quantiles of the return, the highest dropped."""

import numpy as np
import torch
from torch import Tensor


class TruncatedQuantiles:
    judges: int | None = None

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
        """Has the slope of the quantile Huber loss, |level - [error < 0]| * huber(error).

        Written out, that takes one table of pairs where autograd takes a dozen. The value, which
        is only logged, is the squared error of the mean, as for any other critic.
        """
        _, critics, quantiles = values.shape
        level = ((torch.arange(quantiles, device=values.device) + 0.5) / quantiles).repeat(critics)
        values = values.flatten(1)
        with torch.no_grad():
            pull = (targets[:, :, None] - values[:, None]).clamp_(-1, 1)
            both_ways, upwards = pull.mean(dim=1), pull.relu_().mean(dim=1)
            slope = -level * upwards - (1 - level) * (both_ways - upwards)
            error = (targets.mean(dim=1) - values.mean(dim=1))[:, None]
        return error.square() + slope * (values - values.detach())
