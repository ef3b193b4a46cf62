"""The multilayer perceptron that every agent trains."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from her.networks import wide


class MLP(nn.Module):
    """ReLU or SiLU layers in `dtype`, then a last layer in fp32, which values and actions need."""

    def __init__(
        self,
        sizes: list[int],
        layer_norm: bool = False,
        smooth: bool = False,
        dtype: torch.dtype = torch.float32,
    ) -> None:
        super().__init__()
        self.linears = nn.ModuleList(map(nn.Linear, sizes[:-1], sizes[1:], strict=True))
        self.norms = nn.ModuleList(map(nn.LayerNorm, sizes[1:-1] if layer_norm else []))
        self.dtype = dtype
        self.activation = functional.silu if smooth else torch.relu_
        # Plain tuples: at these sizes, calling and indexing modules costs a tenth of an update.
        self.layers: list[tuple[Tensor, Tensor]] = [tuple(m.parameters()) for m in self.linears]  # type: ignore[misc]
        self.hidden_layers = self.layers[:-1]
        self.scales: list[tuple[Tensor, ...]] = [tuple(m.parameters()) for m in self.norms]

    def lower_precision(self) -> dict[Tensor, Tensor]:
        """Runs on copies in `dtype` from now on. The caller keeps each equal to its original."""
        if self.dtype == torch.float32:
            return {}
        originals = [part for layer in self.layers[:-1] for part in layer]
        copies = [part.detach().to(self.dtype).requires_grad_() for part in originals]
        self.hidden_layers = list(zip(copies[::2], copies[1::2], strict=True))
        return dict(zip(originals, copies, strict=True))

    def forward(self, inputs: Tensor, fixed: bool = False) -> Tensor:
        """From [rows, sizes[0]] to [rows, sizes[-1]]. If `fixed`, only inputs will need a slope."""
        hidden = inputs.to(self.dtype)
        is_wide = wide.suits(len(self.layers[0][1]), inputs)
        is_fused = is_wide and not self.scales and self.activation is torch.relu_
        for index, (weight, bias) in enumerate(self.hidden_layers):
            if is_wide:
                parts = (weight.detach(), bias.detach()) if fixed else (weight, bias)
                hidden = wide.layer(hidden, *parts, rectify=is_fused)
            else:
                hidden = functional.linear(hidden, weight, bias)
            if self.scales:
                scale, shift = self.scales[index]
                if hidden.is_cuda:  # only the processor's kernel mixes precisions
                    scale, shift = scale.to(self.dtype), shift.to(self.dtype)
                hidden = torch.layer_norm(hidden, bias.shape, scale, shift)
            if not is_fused:
                hidden = self.activation(hidden)
        return functional.linear(hidden.float(), *self.layers[-1])
