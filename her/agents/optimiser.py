"""Adam and Polyak averaging, each as one fused call."""

import copy
from collections.abc import Iterable, Mapping
from typing import Any

import torch
from torch import Tensor, nn

from her.networks.critics import Critics
from her.networks.mlp import MLP

type Pace = float | Tensor  # a factor on the learning rate


def _gather(parameters: list[Tensor]) -> Tensor:
    """Moves parameters into one flat tensor, of which they become views."""
    flat = nn.utils.parameters_to_vector(parameters).detach()
    nn.utils.vector_to_parameters(flat, parameters)
    return flat


class Adam:
    """torch's fused kernel without `torch.optim`, whose import alone takes two seconds."""

    def __init__(self, parameters: Iterable[nn.Parameter], learning_rate: float) -> None:
        self.leaves: list[Tensor] = list(parameters)  # what the loss is differentiated by
        self.weights, self.learning_rate = _gather(self.leaves), learning_rate
        self._gradient = torch.empty_like(self.weights)
        parts = self._gradient.split([leaf.numel() for leaf in self.leaves])
        self._slopes = [part.view_as(leaf) for part, leaf in zip(parts, self.leaves, strict=True)]
        self.mean, self.square = torch.zeros_like(self.weights), torch.zeros_like(self.weights)
        self.steps = self.weights.new_zeros(())
        self.waits = False  # for a call of `step`, while another thread may be reading the weights

    def minimise(self, loss: Tensor, pace: Pace = 1.0, inputs: Tensor | None = None) -> None:
        """One step on these parameters alone, at `pace` times the learning rate.

        `inputs` that ask for their slope get it too, for the encoder that made them.
        """
        if inputs is not None and inputs.requires_grad:
            inputs.grad, *slopes = torch.autograd.grad(loss, [inputs, *self.leaves])
        else:
            slopes = list(torch.autograd.grad(loss, self.leaves))
        torch._foreach_copy_(self._slopes, slopes)
        if not self.waits:
            self.step(pace)

    def step(self, pace: Pace) -> None:
        self.steps += 1
        torch._fused_adam_(
            [self.weights], [self._gradient], [self.mean], [self.square], [], [self.steps],
            lr=self.learning_rate * pace, beta1=0.9, beta2=0.999, eps=1e-8, weight_decay=0.0,
            amsgrad=False, maximize=False,
        )  # fmt: skip

    def _tensors(self) -> dict[str, Tensor]:
        public = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        return {name: value for name, value in public.items() if isinstance(value, Tensor)}

    def state_dict(self) -> dict[str, Any]:
        return {name: tensor.cpu().numpy().copy() for name, tensor in self._tensors().items()}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        for name, tensor in self._tensors().items():
            tensor.copy_(torch.tensor(state[name]))


class Trained[Network: nn.Module](Adam):
    """A network, its optimiser, and a slowly following target copy."""

    def __init__(self, network: Network, learning_rate: float) -> None:
        self.online, self.target = network, copy.deepcopy(network).requires_grad_(False)
        super().__init__(network.parameters(), learning_rate)
        self.target_weights = _gather(list(self.target.parameters()))
        # In bf16, weights are cast once for each step, and not in every pass.
        self.copies, self.target_copies = map(_lower_precision, (self.online, self.target))
        self.leaves = [self.copies.get(leaf, leaf) for leaf in self.leaves]
        if isinstance(network, Critics) and network.abreast:
            assert isinstance(self.target, Critics)
            self.target.stacks = network.stacked(self.target_weights)
            network.stacks = [s.detach().requires_grad_() for s in network.stacked(self.weights)]
            self.leaves, self._slopes = network.stacks, network.stacked(self._gradient)

    def step(self, pace: Pace) -> None:
        super().step(pace)
        _refresh(self.copies)

    def set_weights(self, weights: Tensor) -> None:
        self.weights.copy_(weights)
        _refresh(self.copies)
        self.move_target(1.0)

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        super().load_state_dict(state)
        _refresh(self.copies | self.target_copies)

    def move_target(self, rate: float) -> None:
        self.target_weights.lerp_(self.weights, rate)
        _refresh(self.target_copies)


def _lower_precision(network: nn.Module) -> dict[Tensor, Tensor]:
    parts = (part for part in network.modules() if isinstance(part, MLP))
    return {original: copy for part in parts for original, copy in part.lower_precision().items()}


def _refresh(copies: dict[Tensor, Tensor]) -> None:
    if copies:
        with torch.no_grad():
            torch._foreach_copy_(list(copies.values()), list(copies))
