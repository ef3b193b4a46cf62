"""Several critics of one shape, run in turn or abreast."""

import itertools

import torch
from torch import Tensor, nn

from her.networks import wide
from her.networks.mlp import MLP

CACHED_PRODUCT = 256 * 128**2  # from here, critics on one thread crowd each other out of its cache


def gain_abreast(members: list[MLP], rows: int, threads: int) -> bool:
    """Narrow critics save calls that way, and wide ones if each keeps to a core of its own."""
    weight = members[0].layers[0][0]
    if len(members) == 1 or members[0].dtype != torch.float32 or wide.suits(len(weight), weight):
        return False
    is_narrow = rows * len(weight) ** 2 < CACHED_PRODUCT
    return is_narrow or (threads > 1 and len(members) % threads == 0)


class Critics(nn.Module):
    """If `abreast`, one call runs a layer of them all."""

    def __init__(self, members: list[MLP], abreast: bool) -> None:
        super().__init__()
        self.members, self.abreast = nn.ModuleList(members), abreast
        self.depth, self.activation = len(members[0].hidden_layers), members[0].activation
        self.stacks: list[Tensor] = []  # from `stacked`, once an optimiser has gathered the weights

    def stacked(self, flat: Tensor) -> list[Tensor]:
        """Views of `flat`, which holds all parameters in order, each as [critics, in or 1, out]."""
        shapes = [part.shape for part in self.members[0].parameters()]
        parts = flat.view(len(self.members), -1).split([shape.numel() for shape in shapes], dim=1)
        return [p.unflatten(1, (shape[0], -1)).mT for p, shape in zip(parts, shapes, strict=True)]

    def forward(self, inputs: Tensor, actions: Tensor, count: int | None = None) -> Tensor:
        """[rows, critics, quantiles], of the first `count` critics."""
        joined = torch.cat([inputs, actions], dim=1)
        if self.stacks and count is None:
            return self._run_abreast(joined)
        fixed = actions.requires_grad  # then an actor is being judged, and the critic not trained
        members = itertools.islice(self.members, count)
        return torch.stack([member.forward(joined, fixed) for member in members], dim=1)

    def _run_abreast(self, joined: Tensor) -> Tensor:
        pairs = list(zip(self.stacks[::2], self.stacks[1::2], strict=True))
        layers, norms = pairs[: self.depth + 1], pairs[self.depth + 1 :]
        hidden = joined.expand(len(self.members), -1, -1)
        for index, (weight, bias) in enumerate(layers[:-1]):
            hidden = torch.baddbmm(bias, hidden, weight)
            if norms:
                scale, shift = norms[index]
                hidden = torch.addcmul(shift, torch.layer_norm(hidden, hidden.shape[2:]), scale)
            hidden = self.activation(hidden)
        weight, bias = layers[-1]
        return torch.baddbmm(bias, hidden, weight).transpose(0, 1)
