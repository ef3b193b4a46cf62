"""The multilayer perceptron that every agent trains."""

import torch
from torch import Tensor, nn
from torch.nn import functional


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
        self.linears = nn.ModuleList(map(nn.Linear, sizes[:-1], sizes[1:]))
        self.norms = nn.ModuleList(map(nn.LayerNorm, sizes[1:-1] if layer_norm else []))
        self.dtype = dtype
        self.activation = functional.silu if smooth else torch.relu_
        # Plain tuples: at these sizes, calling and indexing modules costs a tenth of an update.
        self.layers: list[tuple[Tensor, Tensor]] = [tuple(m.parameters()) for m in self.linears]  # type: ignore[misc]
        self.scales: list[tuple[Tensor, ...]] = [tuple(m.parameters()) for m in self.norms]

    def forward(self, inputs: Tensor) -> Tensor:
        """From [rows, sizes[0]] to [rows, sizes[-1]]."""
        hidden = inputs.to(self.dtype)
        for index, (weight, bias) in enumerate(self.layers[:-1]):
            hidden = functional.linear(hidden, weight.to(self.dtype), bias.to(self.dtype))
            if self.scales:
                scale, shift = self.scales[index]
                hidden = torch.layer_norm(hidden, bias.shape, scale, shift)
            hidden = self.activation(hidden)
        return functional.linear(hidden.float(), *self.layers[-1])
