"""The interface between a task and the learner."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from her.envs.knowledge import Knowledge

type Array = NDArray[Any]
NO_PICTURE = np.zeros((1, 0), np.uint8)


@dataclass
class Camera:
    """What a Fetch task's actor sees in place of its state."""

    size: int = 84  # pixels along each side
    depth: bool = False  # whether a picture of depths comes with the colours
    sensors: list[int] = field(default_factory=list)  # indices of state values that it still reads


@dataclass
class Task:
    """All that is needed to make an environment again."""

    name: str
    id: str
    kwargs: dict[str, Any] = field(default_factory=dict)
    bits: int | None = None
    knowledge: Knowledge | None = None
    camera: Camera | None = None
    pictures: bool = True  # whether large enough arrays are pictures, or plain values
    hidden: list[str] = field(default_factory=list)  # entries that the actor may not read
    shows_goal: bool | None = None  # whether pictures show the goal; None: find out

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Task:
        known, camera = data["knowledge"], data.get("camera")
        parts = {"knowledge": known and Knowledge(**known), "camera": camera and Camera(**camera)}
        return cls(**{"pictures": False, **data, **parts})  # the first policies knew of none


class Observation(NamedTuple):
    """Flat rows, float32 but for the pictures. A task without goals has goals of size 0."""

    observation: Array  # [rows, observation size]
    achieved_goal: Array  # [rows, goal size]
    desired_goal: Array  # [rows, goal size]
    picture: Array = NO_PICTURE  # [rows, bytes]


class Last(NamedTuple):
    """The step that led to an observation."""

    action: Array  # [rows, action size]
    reward: Array  # [rows]
    happened: Array  # [rows]: 0 at an episode's start, where the others mean nothing

    @classmethod
    def none(cls, rows: int, action_size: int) -> Last:
        return cls(*(np.zeros(shape, np.float32) for shape in ((rows, action_size), rows, rows)))


type Act = Callable[[Observation, Last], Array]  # chooses a step's actions, and may remember it


class Step(NamedTuple):
    """What one step returned, one row for each episode that took it."""

    observation: Observation
    reward: Array
    terminated: Array
    truncated: Array
    success: Array  # 0 or 1; NaN where the task does not define it
    info: Array  # [rows, info size]: the entries of `info` that the reward reads


class Envs(Protocol):
    """A batch of episodes. It never resets by itself, so no transition crosses a reset."""

    width: int  # the most episodes that run at once

    def reset(self, seeds: Sequence[int]) -> Observation: ...

    def step(self, episodes: Array, actions: Array) -> Step:
        """Advance the numbered episodes. Continuous actions are in [-1, 1]."""
        ...


class GoalRule(Protocol):
    """A pure, vectorised function of goals: a reward, or whether the episode ends."""

    def __call__(self, achieved: Array, desired: Array, info: Array, /) -> Array: ...


def is_met(reward: GoalRule, achieved: Array, desired: Array, info: Array) -> Array:
    """Whether each goal earns all that it can."""
    met: Array = reward(achieved, desired, info) >= reward(desired, desired, info)
    return met


class Rules(NamedTuple):
    """How a task judges a transition under any goal."""

    reward: GoalRule
    terminated: GoalRule | None  # None: the task does not say, so it is inferred from episodes
