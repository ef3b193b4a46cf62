"""A frozen policy: all that is needed to act, in numpy.

Without torch, a call is several times cheaper and simulator workers start at once.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from her.envs.base import Array, Last, Observation, Task
from her.envs.spec import Spec
from her.networks.behaviour import Behaviour
from her.networks.frozen import FrozenEncoder
from her.networks.inputs import View, turn
from her.networks.normaliser import normalise
from her.networks.products import rowwise

LOG_SPREAD_RANGE = (-20.0, 2.0)
_ZERO = np.zeros((), np.float32)


@dataclass(eq=False)
class Policy(Behaviour):
    view: View
    mean: Array = field(repr=False)
    spread: Array = field(repr=False)
    weights: list[Array] = field(repr=False)  # each [inputs, outputs]
    biases: list[Array] = field(repr=False)
    encoder: FrozenEncoder | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.inputs = self.view.inputs(self.spec, self.task.knowledge)
        self._action_size = self.spec.action_size
        # As rows, since numpy is quicker when it need not broadcast.
        self._layers = [(w, b[None]) for w, b in zip(self.weights, self.biases, strict=True)]
        self._mean, self._spread = self.mean[None], self.spread[None]

    @property
    def remembers(self) -> bool:
        if not (encoder := self.encoder):
            return False
        return bool(encoder.memory_size or encoder.last_action or encoder.last_reward)

    @property
    def reads_reward(self) -> bool:
        return bool(self.encoder and self.encoder.last_reward)

    @property
    def layout(self) -> list[Any]:
        """Equal for policies whose weights fit each other's networks."""
        layout: list[Any] = [weight.shape for weight in self.weights]
        if encoder := self.encoder:
            layout += [weight.shape for weight in encoder.weights.values() if weight.ndim > 1]
            layout += [encoder.history, encoder.last_action, encoder.last_reward]
        return layout

    def begin(self, seeds: Sequence[int], steps: int) -> Callable[..., Array]:
        memory = np.zeros((len(seeds), self.encoder.memory_size if self.encoder else 0), np.float32)

        def act(seen: Observation, last: Last, noise: Array | None = None) -> Any:
            nonlocal memory
            pictures = self.spec.pixels(seen.picture) if self.spec.pictures else []
            action, memory = self.step(seen, pictures, last, memory, noise=noise)
            return action

        return act

    def act(self, seen: Observation) -> Any:
        if not self.encoder:
            return self.step(seen, [], None, None)[0]
        rows = len(seen.observation)
        return self.begin(range(rows), 1)(seen, Last.none(rows, self._action_size))

    def step(
        self,
        seen: Observation,
        pictures: list[Any],
        last: Any,
        memory: Any,
        xp: Any = np,
        noise: Array | None = None,
    ) -> tuple[Any, Any]:
        """The actions and the next memory.

        With standard normal `noise`, a stochastic policy draws from its own distribution.
        """
        inputs, heading = self.inputs(seen, xp)
        hidden = normalise(inputs, xp.asarray(self._mean), xp.asarray(self._spread))
        if self.encoder:
            hidden, memory = self.encoder(self.spec, hidden, pictures, last, memory, xp)
        zero = xp.asarray(_ZERO)
        for weight, bias in self._layers:
            outputs = rowwise(hidden, xp.asarray(weight), xp) + xp.asarray(bias)
            hidden = xp.maximum(outputs, zero)
        if self.spec.discrete:
            return outputs[:, : self.spec.choices].argmax(1)[:, None], memory
        action, log_spread = outputs[:, : self._action_size], outputs[:, self._action_size :]
        if noise is not None and log_spread.size:
            action = action + noise * np.exp(log_spread.clip(*LOG_SPREAD_RANGE))
        action = xp.tanh(action)
        return action if heading is None else turn(action, heading, +1, xp).clip(-1, 1), memory

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Policy:
        encoder = data.get("encoder")
        parts = {
            "task": Task.from_dict(data["task"]),
            "spec": Spec.from_dict(data["spec"]),
            "view": View.from_dict(data["view"]),
            "encoder": encoder and FrozenEncoder(**encoder),
        }
        return cls(**{**data, **parts})
