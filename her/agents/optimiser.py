"""Adam and Polyak averaging, each as one fused call."""

import copy
from collections.abc import Iterable, Mapping
from typing import Any, Generic, TypeVar

import torch
from torch import Tensor, nn

Network = TypeVar("Network", bound=nn.Module)


def _gather(parameters: list[nn.Parameter]) -> Tensor:
    """Moves parameters into one flat tensor, of which they become views."""
    flat = nn.utils.parameters_to_vector(parameters).detach()
    nn.utils.vector_to_parameters(flat, parameters)
    return flat


class Adam:
    """torch's fused kernel without `torch.optim`, whose import alone takes two seconds."""

    def __init__(self, parameters: Iterable[nn.Parameter], learning_rate: float) -> None:
        self.parameters, self.learning_rate = list(parameters), learning_rate
        self.weights = _gather(self.parameters)
        self.mean, self.square = torch.zeros_like(self.weights), torch.zeros_like(self.weights)
        self.steps = self.weights.new_zeros(())

    def minimise(self, loss: Tensor, pace: float = 1.0) -> None:
        """One step on these parameters alone, at `pace` times the learning rate."""
        gradient = torch.cat(
            [part.flatten() for part in torch.autograd.grad(loss, self.parameters)]
        )
        self.steps += 1
        torch._fused_adam_(
            [self.weights], [gradient], [self.mean], [self.square], [], [self.steps],
            lr=self.learning_rate * pace, beta1=0.9, beta2=0.999, eps=1e-8, weight_decay=0.0,
            amsgrad=False, maximize=False,
        )  # fmt: skip

    def _tensors(self) -> dict[str, Tensor]:
        return {name: value for name, value in vars(self).items() if isinstance(value, Tensor)}

    def state_dict(self) -> dict[str, Any]:
        return {name: tensor.cpu().numpy().copy() for name, tensor in self._tensors().items()}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        for name, tensor in self._tensors().items():
            tensor.copy_(torch.tensor(state[name]))


class Trained(Adam, Generic[Network]):
    """A network, its optimiser, and a slowly following target copy."""

    def __init__(self, network: Network, learning_rate: float) -> None:
        self.online, self.target = network, copy.deepcopy(network).requires_grad_(False)
        super().__init__(network.parameters(), learning_rate)
        self.target_weights = _gather(list(self.target.parameters()))

    def move_target(self, rate: float) -> None:
        self.target_weights.lerp_(self.weights, rate)
