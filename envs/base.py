"""The interface between a task and the learner."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

from her.envs.knowledge import Knowledge

Array = NDArray[Any]


@dataclass
class Task:
    """All that is needed to make an environment again."""

    name: str
    id: str
    kwargs: dict[str, Any] = field(default_factory=dict)
    bits: int | None = None
    knowledge: Knowledge | None = None


class Observation(NamedTuple):
    """Flat float32 rows. A task without goals has goals of size 0."""

    observation: Array  # [rows, observation size]
    achieved_goal: Array  # [rows, goal size]
    desired_goal: Array  # [rows, goal size]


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


class Rules(NamedTuple):
    """How a task judges a transition under any goal."""

    reward: GoalRule
    terminated: GoalRule | None  # None: the task does not say, so it is inferred from episodes
