"""Finds out whether a task's pictures show its goal, which would make relabelling wrong."""

import numpy as np

from her.envs.base import Array
from her.envs.gym import Env, stack
from her.envs.spec import Spec

RESETS = 256
CELLS = 8  # along each side of a picture
TELLING = 0.1  # the share of the goal's variance that pictures must explain; chance gives none


def shows_goal(env: Env, spec: Spec) -> bool:
    """Whether first pictures tell more about the goal than the achieved goal does."""
    starts = stack([spec.flatten(env.reset(seed=seed)[0]) for seed in range(RESETS)])
    known = np.column_stack([starts.achieved_goal, np.ones(RESETS)])
    goals = starts.desired_goal - known @ np.linalg.lstsq(known, starts.desired_goal)[0]
    if goals.std() < 1e-5:  # no picture could add anything
        return False
    cells = np.concatenate([_pooled(pixels) for pixels in spec.pixels(starts.picture)], axis=1)
    cells = (cells - cells.mean(axis=0)) / (cells.std(axis=0) + 1e-6)
    # Ridge regression, each reset predicted from all the others. The 1e4 frees the intercept.
    ridge = 0.1 * cells.var(axis=0).sum() + 1
    inverse = np.linalg.inv(cells @ cells.T + 1e4 + ridge * np.eye(RESETS))
    errors = inverse @ goals / np.diag(inverse)[:, None]
    return bool(np.square(errors).sum() < (1 - TELLING) * np.square(goals).sum())


def _pooled(pixels: Array) -> Array:
    for axis in (1, 2):
        edges = np.linspace(0, pixels.shape[axis], CELLS, endpoint=False, dtype=int)
        pixels = np.add.reduceat(pixels, edges, axis, dtype=np.float64)
    return pixels.reshape(len(pixels), -1)
