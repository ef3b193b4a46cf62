"""Parts that weigh candidate rows, from which a batch is then drawn.

Weighing a few candidates for each row wanted costs the same however full the buffer is.
"""

from typing import NamedTuple, Protocol

import numpy as np

from her.envs.base import Array
from her.replay.store import Store
from her.state import Stateful


class Candidates(NamedTuple):
    store: Store
    rows: Array
    goals: Array

    def met(self, offset: int) -> Array:
        """Whether each goal is met before the step (0) or after it (1)."""
        reward, info = self.store.outcome.reward, self.store.rows.column("info", self.rows)
        achieved = self.store.achieved(self.rows + offset)
        some = slice(None if info.size else 1)  # without info, all met goals earn the same
        best = reward(self.goals[some], self.goals[some], info[some])
        met: Array = reward(achieved, self.goals, info) >= best
        return met


class Priority(Protocol):
    def __call__(self, candidates: Candidates) -> Array: ...


class AlreadyMet(NamedTuple):
    """An object that lies still meets most of its hindsight goals, which teaches little."""

    weight: float

    def __call__(self, candidates: Candidates) -> Array:
        return np.where(candidates.met(0), self.weight, 1.0)


class Balance(NamedTuple):
    """Makes rewarded rows a set share of the batch."""

    rewarded_share: float

    def __call__(self, candidates: Candidates) -> Array:
        rewarded = candidates.met(1)
        found = np.clip(rewarded.mean(), 0.01, 0.99)
        share = self.rewarded_share
        weights: Array = np.where(rewarded, share / found, (1 - share) / (1 - found))
        return weights


class ErrorPriority(Stateful):
    """Favours rows whose last TD error was large (Schaul et al. 2015)."""

    saved = ("priorities", "highest")
    CORRECTION = 0.5  # the paper's beta

    def __init__(self, size: int, exponent: float) -> None:
        self.size, self.exponent = size, exponent
        self.priorities = np.zeros(0, np.float16)  # grows with the buffer, for small checkpoints
        self.highest = 1.0

    def admit(self, rows: Array) -> None:
        """New rows get the highest priority, so that each is seen."""
        if (missing := min(self.size, rows[-1] + 1) - len(self.priorities)) > 0:
            room = min(max(missing, len(self.priorities)), self.size - len(self.priorities))
            self.priorities = np.pad(self.priorities, (0, room))
        self.priorities[rows % self.size] = self.highest

    def note(self, rows: Array, errors: Array) -> None:
        priorities = (np.minimum(abs(errors), 1e4) + 0.01) ** self.exponent
        self.priorities[rows % self.size] = priorities
        self.highest = float(priorities.max())

    def __call__(self, candidates: Candidates) -> Array:
        weights: Array = self.priorities[candidates.rows % self.size].astype(np.float32)
        return weights

    def correction(self, rows: Array) -> Array:
        weights: Array = self.priorities[rows % self.size].astype(np.float32) ** -self.CORRECTION
        weights /= weights.mean()
        return weights
