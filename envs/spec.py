"""The shapes of a task's observations and actions, and their flat form."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from her.envs.base import NO_PICTURE, Array, Observation
from her.envs.leaves import Leaf, Picture, flatten, nest, split

GOAL_KEYS = ("achieved_goal", "desired_goal")


@dataclass
class Spec:
    """Plain data, so that a policy can carry it and load without a simulator."""

    observation: list[Leaf]  # all but pictures and goals; the hidden ones come last
    goal_shape: list[int] | None  # None: a task without goals
    horizon: int  # the most steps in an episode
    action_low: list[Any]  # shaped like an action; for discrete actions, [first]
    action_high: list[Any]  # for discrete actions, [last]
    discrete: bool = False
    info: list[Leaf] = field(default_factory=list)  # the entries that the reward reads
    pictures: list[Picture] = field(default_factory=list)

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Spec:
        leaves = {key: [Leaf(**leaf) for leaf in data[key]] for key in ("observation", "info")}
        pictures = [Picture(**picture) for picture in data.get("pictures", ())]
        return cls(**{**data, **leaves, "pictures": pictures})

    @property
    def observation_size(self) -> int:
        return sum(leaf.size for leaf in self.observation)

    @property
    def picture_size(self) -> int:
        return sum(picture.size for picture in self.pictures)

    @cached_property
    def visible(self) -> list[Leaf]:
        return [leaf for leaf in self.observation if not leaf.hidden]

    @cached_property
    def hides_state(self) -> bool:
        """If so, an actor reads neither the hidden entries nor the achieved goal."""
        return bool(self.pictures) or self.visible != self.observation

    @cached_property
    def sensed(self) -> list[Leaf]:
        """The entries that an actor reads."""
        return [*self.visible, *self.pictures, *self.goals[self.hides_state :]]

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

    def flatten(self, tree: Any, sensed_only: bool = False) -> Observation:
        """One Gymnasium observation, or a batch of them, as rows."""
        is_blind = sensed_only and self.hides_state
        leaves = self.visible if is_blind else self.observation
        picture = flatten(self.pictures, tree) if self.pictures else NO_PICTURE
        observation = flatten(leaves, tree) if leaves else picture[:, :0].astype(np.float32)
        if self.goal_shape is None:
            return Observation(observation, observation[:, :0], observation[:, :0], picture)
        desired = self.goals[1].rows(tree)
        achieved = np.zeros_like(desired) if is_blind else self.goals[0].rows(tree)
        return Observation(observation, achieved, desired, picture)

    def unflatten(self, seen: Observation, which: int | slice) -> Any:
        """The Gymnasium observation of one row, or of several as a batch."""
        values = np.concatenate([part[which] for part in seen[:3]], axis=-1)
        pictures = split(self.pictures, seen.picture[which]) if seen.picture.size else []
        return nest([*split([*self.observation, *self.goals], values), *pictures])

    def pixels(self, picture: Array) -> list[Array]:
        """Rows of bytes as pictures, each [..., height, width, channels]."""
        own = (pixels for _, pixels in split(self.pictures, picture))
        return list(map(Picture.channels_last, self.pictures, own, strict=True))

    def has_spaces_of(self, other: Spec) -> bool:
        return replace(self, horizon=other.horizon, info=other.info) == other

    def offers(self, other: Spec) -> bool:
        """Whether it has the goals and actions of `other`, and every entry that that observes."""
        own, wanted = ([replace(e, hidden=False) for e in s.observation] for s in (self, other))
        rest = replace(self, observation=other.observation, pictures=other.pictures)
        has_pictures = other.pictures in ([], self.pictures)
        return other.has_spaces_of(rest) and has_pictures and all(e in own for e in wanted)

    def in_words(self) -> str:
        parts = {leaf.name: leaf.shape for leaf in (*self.observation, *self.pictures, *self.goals)}
        seen = ", ".join(
            f"{name or 'observations'} {tuple(shape)}" for name, shape in parts.items()
        )
        return f"{seen} and actions from {self.action_low} to {self.action_high}"

    def flatten_info(self, info: dict[str, Any]) -> Array:
        return flatten(self.info, info)[0] if self.info else np.zeros(0, np.float32)

    def is_batch(self, tree: Any) -> bool:
        leaf = self.sensed[0]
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
