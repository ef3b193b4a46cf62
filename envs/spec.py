"""The shapes of a task's observations and actions, and their flat form."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from her.envs.base import Array, Observation
from her.errors import HerError

GOAL_KEYS = ("achieved_goal", "desired_goal")


@dataclass
class Leaf:
    """One array inside a possibly nested observation or `info`."""

    path: list[str | int]
    shape: list[int]
    categories: list[int] | None = None  # the values of a discrete entry, which is one-hot coded

    @property
    def name(self) -> str:
        """Empty for an observation that is a single array."""
        return ".".join(map(str, self.path))

    @cached_property
    def size(self) -> int:
        return len(self.categories) if self.categories else math.prod(self.shape)

    def read(self, tree: Any) -> Array:
        for key in self.path:
            tree = tree[key]
        return np.array(tree, np.float32)  # a copy: an environment may reuse its array

    def rows(self, tree: Any) -> Array:
        """This entry of one observation or of a batch, as [rows, size]."""
        values = self.read(tree)
        if list(values.shape) != self.shape and list(values.shape[1:]) != self.shape:
            raise HerError(
                f"the observation's entry {self.path} has shape {values.shape}; expected"
                f" {tuple(self.shape)}, or a batch of those"
            )
        if self.categories:
            return np.equal(values.reshape(-1, 1), self.categories).astype(np.float32)
        return values.reshape(-1, self.size)


def flatten(leaves: Sequence[Leaf], tree: Any) -> Array:
    if len(leaves) == 1:
        return leaves[0].rows(tree)
    return np.concatenate([leaf.rows(tree) for leaf in leaves], axis=1)


def unflatten(leaves: Sequence[Leaf], rows: Array) -> Any:
    """The nested form of one row, or of several as a batch."""
    root: dict[Any, Any] = {}
    start = 0
    for leaf in leaves:
        values, start = rows[..., start : start + leaf.size], start + leaf.size
        parent, (*steps, last) = root, ["", *leaf.path]
        for key in steps:
            parent = parent.setdefault(key, {})
        if leaf.categories:
            parent[last] = np.take(leaf.categories, values.argmax(axis=-1))
        else:
            parent[last] = values.reshape((*values.shape[:-1], *leaf.shape))[()]
    return _with_tuples(root.get("", {}))


def _with_tuples(node: Any) -> Any:
    if not isinstance(node, dict):
        return node
    inner = {key: _with_tuples(value) for key, value in node.items()}
    return tuple(inner.values()) if 0 in inner else inner


@dataclass
class Spec:
    """Plain data, so that a policy can carry it and load without a simulator."""

    observation: list[Leaf]
    goal_shape: list[int] | None  # None: a task without goals
    horizon: int  # the most steps in an episode
    action_low: list[Any]  # shaped like an action; for discrete actions, [first]
    action_high: list[Any]  # for discrete actions, [last]
    discrete: bool = False
    info: list[Leaf] = field(default_factory=list)  # the entries that the reward reads

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Spec":
        leaves = {key: [Leaf(**leaf) for leaf in data[key]] for key in ("observation", "info")}
        return cls(**{**data, **leaves})

    @property
    def observation_size(self) -> int:
        return sum(leaf.size for leaf in self.observation)

    @property
    def goal_size(self) -> int:
        return 0 if self.goal_shape is None else math.prod(self.goal_shape)

    @property
    def info_size(self) -> int:
        return sum(leaf.size for leaf in self.info)

    @property
    def action_size(self) -> int:
        return int(np.size(self.action_low))

    @property
    def choices(self) -> int:
        """How many discrete actions there are."""
        return int(self.action_high[0] - self.action_low[0] + 1)

    def flatten(self, tree: Any) -> Observation:
        """One Gymnasium observation, or a batch of them, as rows."""
        observation = flatten(self.observation, tree)
        if self.goal_shape is None:
            return Observation(observation, observation[:, :0], observation[:, :0])
        achieved, desired = self.goals
        return Observation(observation, achieved.rows(tree), desired.rows(tree))

    def unflatten(self, seen: Observation, which: int | slice) -> Any:
        """The Gymnasium observation of one row, or of several as a batch."""
        values = np.concatenate([part[which] for part in seen], axis=-1)
        return unflatten([*self.observation, *self.goals], values)

    def has_spaces_of(self, other: "Spec") -> bool:
        return replace(self, horizon=other.horizon, info=other.info) == other

    def in_words(self) -> str:
        parts = {leaf.name: leaf.shape for leaf in self.observation + self.goals}
        seen = ", ".join(
            f"{name or 'observations'} {tuple(shape)}" for name, shape in parts.items()
        )
        return f"{seen} and actions from {self.action_low} to {self.action_high}"

    def flatten_info(self, info: dict[str, Any]) -> Array:
        return flatten(self.info, info)[0] if self.info else np.zeros(0, np.float32)

    def is_batch(self, tree: Any) -> bool:
        leaf = self.observation[0]
        return leaf.read(tree).ndim > len(leaf.shape)

    def scale(self, actions: Any, xp: Any = np) -> Any:
        """From rows in [-1, 1], or of action numbers, to the environment's own range."""
        if self.discrete:
            return xp.asarray(actions[:, 0], dtype=xp.int64) + self.action_low[0]
        if self._is_unit:
            return actions
        low, high, middle, reach = map(xp.asarray, self._range)
        scaled = middle + reach * actions.reshape(-1, *low.shape)
        return xp.minimum(xp.maximum(scaled, low), high)

    def unscale(self, actions: Any) -> Array:
        """The inverse of `scale`."""
        if self.discrete:
            return np.array(actions, np.float32).reshape(len(actions), 1) - int(self.action_low[0])
        low, _, middle, reach = self._range
        centred = np.array(actions, np.float32).reshape(len(actions), *low.shape) - middle
        rows: Array = (centred / np.where(reach, reach, 1)).clip(-1, 1).reshape(len(actions), -1)
        return rows

    @cached_property
    def goals(self) -> list[Leaf]:
        if self.goal_shape is None:
            return []
        return [Leaf([key], self.goal_shape) for key in GOAL_KEYS]

    @cached_property
    def _is_unit(self) -> bool:
        """Whether the environment takes rows in [-1, 1] as they are."""
        ones = [1] * self.action_size
        return self.action_high == ones and self.action_low == [-one for one in ones]

    @cached_property
    def _range(self) -> tuple[Array, ...]:
        low, high = np.array(self.action_low, np.float32), np.array(self.action_high, np.float32)
        return low, high, (high + low) / 2, (high - low) / 2
