"""Finds, from random steps alone, a part of the robot that could move the achieved goal."""

from dataclasses import dataclass

import numpy as np

from her.envs.base import Array, Observation

CONTROLLED = 0.5  # the share of a position's changes that the action must explain
NEAR = 0.15  # what counts as near the object, as a share of the usual distance to it


@dataclass
class Effector:
    start: int  # where its position begins in the observation; it is as long as a goal
    actions: list[int]  # the entries of an action that move it
    near: float  # a distance at which it is about to touch

    def position(self, observation: Array, size: int) -> Array:
        return observation[..., self.start : self.start + size]


def find_effector(before: Observation, actions: Array, after: Observation) -> Effector | None:
    """The observed point nearest the achieved goal among those that actions move directly.

    None if actions move the achieved goal itself, or if no such point is close to it.
    """
    size, starts = before.achieved_goal.shape[1], range(before.observation.shape[1])
    if not 2 <= size <= 3:
        return None
    if _fit(actions, after.achieved_goal - before.achieved_goal)[0] > CONTROLLED:
        return None
    found = []
    for start in starts[: len(starts) - size + 1]:
        old, new = (seen.observation[:, start : start + size] for seen in (before, after))
        explained, gains = _fit(actions, new - old)
        gap = float(np.linalg.norm(old - before.achieved_goal, axis=1).mean())
        strength = np.linalg.norm(gains, axis=1)
        driving = np.flatnonzero(strength > strength.max() / 4).tolist()
        # Too far to reach in twenty full steps: then it is a point in some other space.
        if explained > CONTROLLED and len(driving) >= size and 0 < gap < 20 * strength.max():
            found.append(Effector(start, driving, NEAR * gap))
    return min(found, key=lambda effector: effector.near, default=None)


def _fit(actions: Array, changes: Array) -> tuple[float, Array]:
    """How much of the least explained column a linear map of the action explains, and the map."""
    gains = np.linalg.lstsq(actions, changes, rcond=None)[0]
    unexplained = np.square(changes - actions @ gains).sum(axis=0)
    total = np.square(changes).sum(axis=0)
    return float(((total - unexplained) / (total + 1e-12)).min()), gains
