"""Where a sliding object will come to rest, learned from the run's own episodes."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from her.envs.base import Array
from her.envs.knowledge import NEAR
from her.networks.products import rowwise
from her.state import Stateful

HARMONICS = np.array([[1, 3, 5]], np.float32)  # odd, as the opposite velocity goes the opposite way
TERMS = 2 * HARMONICS.size
RIDGE = 1e-4  # keeps directions in which nothing has slid yet from going wild


@dataclass(eq=False)
class Coasting(Stateful):
    """Under dry friction, the way left grows with the square of the speed.

    Its length and bend depend on the direction, as MuJoCo's friction cone is a pyramid.
    """

    saved = ("weights", "evidence")
    gripper: int  # where its position starts in the observation
    velocity: list[int]  # the object's is the sum of the vectors that start at these indices
    weights: Array = field(default_factory=lambda: np.zeros((TERMS, 2), np.float32))

    def __post_init__(self) -> None:
        self.evidence = np.zeros((TERMS, TERMS + 2))  # both sides of the least-squares equations

    def rest(self, observation: Any, position: Any, xp: Any = np) -> Any:
        """[rows, 3]: where the object stops if nothing touches it again."""
        way = rowwise(self._terms(observation, xp), xp.asarray(self.weights), xp)
        return xp.concatenate([position[:, :2] + way, position[:, 2:]], axis=1)

    def learn(self, rows: Array) -> None:
        """From stored rows of whole episodes. A free slide's place of rest must stay the same."""
        observation, position = rows["observation"], rows["achieved_goal"]
        here = np.arange(len(rows))
        first, last = here - rows["since"], here + rows["until"]
        gap = np.linalg.norm(position - observation[:, self.gripper : self.gripper + 3], axis=1)
        is_disturbed = (gap < 2 * NEAR) | (abs(position[:, 2] - position[first, 2]) > NEAR)
        so_far = is_disturbed.cumsum()
        is_free = ~is_disturbed & (so_far == so_far[last])

        terms = self._terms(observation).astype(float)
        lost, moved = (terms - terms[last])[is_free], (position[last] - position)[is_free, :2]
        if not lost.any():
            return
        miss = np.linalg.norm(moved - lost @ self.weights, axis=1) / NEAR
        trust = 1 / (1 + miss**2)  # bounces are outliers
        self.evidence = self.evidence + trust * lost.T @ np.hstack([lost, moved])
        square, towards = self.evidence[:, :TERMS], self.evidence[:, TERMS:]
        steadied = square + RIDGE * square.trace() * np.eye(TERMS)
        self.weights = np.linalg.solve(steadied, towards).astype(np.float32)

    def _terms(self, observation: Any, xp: Any = np) -> Any:
        velocity: Any = sum(observation[:, start : start + 2] for start in self.velocity)
        x, y = velocity[:, :1], velocity[:, 1:]
        angles = xp.atan2(y, x + 1e-9) * xp.asarray(HARMONICS)
        return (x * x + y * y) * xp.concatenate([xp.cos(angles), xp.sin(angles)], axis=1)
