"""Hand-written controllers for the Fetch tasks, to record demonstrations with."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from her.envs.base import Array, Observation

STRIDE = 0.05  # metres that a full action asks for
HOVER = np.array([0, 0, 0.06])  # clears the block
STANDOFF = 0.06  # behind the block, before a push


def _towards(offset: Array, fingers: Array | float = 0.0) -> Array:
    """Slowed as a whole, so that the direction holds."""
    move = offset / np.maximum(STRIDE, abs(offset).max(axis=1, keepdims=True))
    return np.concatenate([move, np.broadcast_to(fingers, (len(move), 1))], axis=1)


def _length(vectors: Array) -> Array:
    lengths: Array = np.linalg.norm(vectors, axis=1, keepdims=True)
    return lengths


def reach(seen: Observation) -> Array:
    return _towards(seen.desired_goal - seen.achieved_goal)


def push(seen: Observation) -> Array:
    gripper, block = seen.observation[:, :3], seen.achieved_goal
    to_goal = (seen.desired_goal - block) * [1, 1, 0]
    heading = to_goal / (_length(to_goal) + 1e-9)
    gap = (block - gripper) * [1, 1, 0]
    behind = (gap * heading).sum(axis=1, keepdims=True)
    aside = gap - behind * heading
    is_low = gripper[:, 2:] - block[:, 2:] < 0.02
    is_lined_up = (behind > 0.02) & (_length(aside) < 0.025)
    shove = 1.5 * aside + heading * np.minimum(_length(to_goal), 0.03)
    shove[:, 2] = block[:, 2] - gripper[:, 2]
    to_start = block - STANDOFF * heading - gripper
    approach = to_start + HOVER * (_length(to_start[:, :2]) > 0.02)
    approach = np.where(is_low & (behind < 0.04), HOVER, approach)  # or it would hit the block
    offset = np.where(is_low & is_lined_up, shove, approach)
    return _towards(offset * (_length(to_goal) > 0.02))


def pick_and_place(seen: Observation) -> Array:
    to_block = seen.achieved_goal - seen.observation[:, :3]
    is_between_fingers = _length(to_block) < 0.015
    is_closed = seen.observation[:, 9:11].sum(axis=1, keepdims=True) < 0.055
    approach = to_block + HOVER * (_length(to_block[:, :2]) > 0.02)
    is_held = is_closed & (_length(to_block) < 0.025)
    offset = np.where(is_held, seen.desired_goal - seen.achieved_goal, approach)
    return _towards(offset, np.where(is_between_fingers | is_held, -1.0, 1.0))


class Script(NamedTuple):
    task_id: str
    observation_size: int
    act: Callable[[Observation], Array]


SCRIPTS = {
    "reach": Script("FetchReach-v4", 10, reach),
    "push": Script("FetchPush-v4", 25, push),
    "pick_and_place": Script("FetchPickAndPlace-v4", 25, pick_and_place),
}
