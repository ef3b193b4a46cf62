"""A frozen policy: all that is needed to act, in numpy.

Without torch, a call is several times cheaper and simulator workers start at once.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from her.envs.base import Array, Observation, Task
from her.envs.effector import Effector
from her.envs.knowledge import Knowledge
from her.envs.spec import Spec
from her.networks.behaviour import Behaviour
from her.networks.inputs import View, rowwise, turn
from her.networks.normaliser import normalise

LOG_SPREAD_RANGE = (-20.0, 2.0)
_ZERO = np.zeros((), np.float32)


@dataclass(eq=False)
class Policy(Behaviour):
    view: View
    mean: Array = field(repr=False)
    spread: Array = field(repr=False)
    weights: list[Array] = field(repr=False)  # each [inputs, outputs]
    biases: list[Array] = field(repr=False)

    def __post_init__(self) -> None:
        self.inputs = self.view.inputs(self.spec, self.task.knowledge)
        self._action_size = self.spec.action_size
        # As rows, since numpy is quicker when it need not broadcast.
        self._layers = [(w, b[None]) for w, b in zip(self.weights, self.biases, strict=True)]
        self._mean, self._spread = self.mean[None], self.spread[None]

    def act(self, seen: Observation, xp: Any = np, noise: Array | None = None) -> Any:
        """With standard normal `noise`, a stochastic policy draws from its own distribution."""
        inputs, heading = self.inputs(seen, xp)
        hidden = normalise(inputs, xp.asarray(self._mean), xp.asarray(self._spread))
        zero = xp.asarray(_ZERO)
        for weight, bias in self._layers:
            outputs = rowwise(hidden, xp.asarray(weight), xp) + xp.asarray(bias)
            hidden = xp.maximum(outputs, zero)
        if self.spec.discrete:
            return outputs[:, : self.spec.choices].argmax(1)[:, None]
        action, log_spread = outputs[:, : self._action_size], outputs[:, self._action_size :]
        if noise is not None and log_spread.size:
            action = action + noise * np.exp(log_spread.clip(*LOG_SPREAD_RANGE))
        action = xp.tanh(action)
        return action if heading is None else turn(action, heading, +1, xp).clip(-1, 1)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Policy":
        known, effector = data["task"]["knowledge"], data["view"]["effector"]
        view = View(data["view"]["kind"], effector and Effector(**effector))
        task = Task(**{**data["task"], "knowledge": known and Knowledge(**known)})
        return cls(**{**data, "task": task, "view": view, "spec": Spec.from_dict(data["spec"])})
