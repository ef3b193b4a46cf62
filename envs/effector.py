"""Finds, from random steps alone, a part of the robot that could move the achieved goal."""

from dataclasses import dataclass

import numpy as np

from her.envs.base import Array, Observation

CONTROLLED = 0.3  # the share of a position's changes that the action must explain
STILL = 0.001  # an object's usual move in a step, as a share of the effector's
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

    None unless the achieved goal mostly lies still, as an object does, with such a point close by.
    """
    size, starts = before.achieved_goal.shape[1], range(before.observation.shape[1])
    if not 2 <= size <= 3:
        return None
    drift = np.median(np.linalg.norm(after.achieved_goal - before.achieved_goal, axis=1))
    found = []
    for start in starts[: len(starts) - size + 1]:
        old, new = (seen.observation[:, start : start + size] for seen in (before, after))
        gains = np.linalg.lstsq(actions, new - old, rcond=None)[0]
        strides = np.linalg.svd(gains, compute_uv=False)  # of a full action, in each direction
        gap = float(np.linalg.norm(old - before.achieved_goal, axis=1).mean())
        if (
            np.square(actions @ gains).sum() > CONTROLLED * np.square(new - old).sum()
            and (strides > strides[0] / 5).sum() == size
            and drift < STILL * strides[0]
            and 0 < gap < 20 * strides[0]  # any further, and it is a point in some other space
        ):
            strength = np.linalg.norm(gains, axis=1)
            driving = np.flatnonzero(strength > strength.max() / 4).tolist()
            found.append(Effector(start, driving, NEAR * gap))
    return min(found, key=lambda effector: effector.near, default=None)
