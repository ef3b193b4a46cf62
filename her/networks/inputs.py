"""What the networks see of an observation.

Methods take `xp`, the array library: numpy to train and act, torch to export.
"""

import itertools
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from her.envs.base import Array, Observation
from her.envs.effector import Effector
from her.envs.knowledge import NEAR, Knowledge
from her.envs.spec import Spec
from her.networks.coasting import Coasting
from her.networks.products import rowwise

BACKGROUND = 0.2  # the weight of raw entries beside offsets, which carry over between places


class Inputs(Protocol):
    size: int
    emphasis: Array  # [size]: each input's standard deviation once it is normalised
    input_mirrors: Array  # [mirror images, size]: the sign that each image gives each input
    action_mirrors: Array  # [mirror images, action size]

    def __call__(self, seen: Observation, xp: Any = np) -> tuple[Any, Any]:
        """The inputs [rows, size], and the heading of their frame, if it turns."""
        ...


@dataclass
class View:
    """Which inputs to use, as plain data that a policy carries."""

    kind: str  # plain, relative, geometric; offset: only the way to the goal; visible: no state
    effector: Effector | None = None
    coasting: Coasting | None = None

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> View:
        effector, coasting = data["effector"], data.get("coasting")
        return cls(
            data["kind"], effector and Effector(**effector), coasting and Coasting(**coasting)
        )

    def inputs(self, spec: Spec, knowledge: Knowledge | None) -> Inputs:
        if self.kind == "geometric" and knowledge:
            return GeometricInputs(spec, knowledge, self.coasting)
        return GeneralInputs(spec, self)


def turn(actions: Any, heading: Any, direction: int, xp: Any = np) -> Any:
    """Turns actions from the world into the inputs' frame (-1), or back (+1)."""
    if heading is None:
        return actions
    cos, sin = heading[0], direction * heading[1]
    x, y = actions[:, :1], actions[:, 1:2]
    return xp.concatenate([cos * x - sin * y, sin * x + cos * y, actions[:, 2:]], axis=1)


class GeneralInputs:
    """The observation, the goal and the offsets between them, which need no knowledge."""

    def __init__(self, spec: Spec, view: View) -> None:
        self.view, self.visible = view, sum(leaf.size for leaf in spec.visible)
        sizes = spec.observation_size, spec.goal_size, spec.goal_size
        self.size = self(Observation(*(np.zeros((1, size)) for size in sizes)))[0].shape[1]
        self.emphasis = np.ones(self.size, np.float32)
        if view.effector and view.kind != "plain":
            self.emphasis[: spec.observation_size + spec.goal_size] = BACKGROUND
        # Reaching an offset is the same task backwards.
        signs = np.array([[1], [-1]] if view.kind == "offset" else [[1]], np.float32)
        self.input_mirrors = signs.repeat(self.size, axis=1)
        self.action_mirrors = signs.repeat(spec.action_size, axis=1)

    def __call__(self, seen: Observation, xp: Any = np) -> tuple[Any, None]:
        kind, effector = self.view.kind, self.view.effector
        if kind == "visible":
            return xp.concatenate([seen.observation[:, : self.visible], seen.desired_goal], 1), None
        to_goal = seen.desired_goal - seen.achieved_goal
        parts = [] if kind == "offset" else [seen.observation, seen.desired_goal]
        if kind != "plain":
            parts.append(to_goal)
        if kind not in ("plain", "offset") and not effector:
            parts.append(abs(to_goal))  # what is still wrong, whichever way
        if kind != "plain" and effector:
            to_object = seen.achieved_goal - effector.position(seen.observation, to_goal.shape[1])
            parts += [to_object, to_object + to_goal]
            for offset in (to_goal, to_object):
                distance = xp.sqrt((offset * offset).sum(1))[:, None]
                parts += [offset / (distance + effector.near), distance]
        return xp.concatenate(parts, axis=1), None


class GeometricInputs:
    """Offsets between gripper, object and goal, so that one lesson serves the whole table.

    Where the task `turns`, x points from the object to the goal, and it serves every direction.
    """

    def __init__(self, spec: Spec, knowledge: Knowledge, coasting: Coasting | None = None) -> None:
        self.knowledge = known = knowledge
        self.coasting = coasting
        entry = np.eye(spec.observation_size + 6, dtype=np.float32)

        def vector(start: int) -> Array:
            return entry[start : start + 3]

        gripper = vector(known.gripper)
        item, goal = vector(spec.observation_size), vector(spec.observation_size + 3)
        vectors = [goal - item, item - gripper, goal - gripper]
        vectors += [np.sum([vector(start) for start in sum_], axis=0) for sum_ in known.vectors]
        self.vectors = len(vectors)
        scalars = [entry[sum_].sum(axis=0) for sum_ in known.scalars]
        # One product picks out every x, then every y, then every z, then the scalars.
        self.picker = np.array([*np.concatenate(np.swapaxes(vectors, 0, 1)), *scalars]).T

        images = itertools.product(*([1, -1] if axis in known.mirrors else [1] for axis in "xy"))
        # In a frame that points at the goal, every mirror image is the one across that line.
        flips = [(1, y) for y in {y * x for x, y in images}] if known.turns else list(images)
        self.input_mirrors = np.array([self._signs(*flip) for flip in sorted(flips)], np.float32)
        self.action_mirrors = np.ones((len(flips), spec.action_size), np.float32)
        self.action_mirrors[:, :2] = sorted(flips)
        self.size = self.input_mirrors.shape[1]
        self.emphasis = np.ones(self.size, np.float32)

    def __call__(self, seen: Observation, xp: Any = np) -> tuple[Any, Any]:
        known, count = self.knowledge, self.vectors
        picked = rowwise(xp.concatenate(seen[:3], axis=1), xp.asarray(self.picker), xp)
        x, y, rest = picked[:, :count], picked[:, count : 2 * count], picked[:, 2 * count :]
        angle, heading = 0.0, None
        if known.turns:
            angle = xp.atan2(y[:, :1], x[:, :1] + 1e-9)
            cos, sin = heading = xp.cos(angle), xp.sin(angle)
            x, y = cos * x + sin * y, cos * y - sin * x

        # Offsets again, saturating: this resolves the last centimetres, where contact happens.
        near_x, near_y, height = x[:, :2], y[:, :2], rest[:, 1:2]
        distance = xp.sqrt(near_x * near_x + near_y * near_y)
        scale = distance + NEAR
        parts = [x, near_x / scale, y, near_y / scale, rest, distance[:, 1:]]
        parts.append(height / (abs(height) + NEAR))
        if known.yaw is not None:
            yaw = known.yaw_fold * (seen.observation[:, known.yaw, None] - angle)
            parts += [xp.cos(yaw), xp.sin(yaw)]
        if known.spin is not None:
            parts.append(seen.observation[:, known.spin, None])
        if known.centre is not None:
            parts.append(seen.achieved_goal[:, :2] - xp.asarray(known.centre, dtype=xp.float32))
            parts += heading or ()
        if self.coasting:
            rest = self.coasting.rest(seen.observation, seen.achieved_goal, xp)
            miss = turn((seen.desired_goal - rest)[:, :2], heading, -1, xp)
            length = xp.sqrt((miss * miss).sum(1))[:, None]
            parts += [miss, miss / (length + NEAR), length / (length + NEAR)]
        return xp.concatenate(parts, axis=1), heading

    def _signs(self, x: int, y: int) -> list[int]:
        """The sign of each input, in order, when the axes are multiplied by `x` and `y`."""
        known, planar = self.knowledge, self.vectors + 2
        signs = [x] * planar + [y] * planar + [1] * (self.vectors + len(known.scalars) + 2)
        if known.yaw is not None:
            signs += [x**known.yaw_fold, x ** (known.yaw_fold + 1) * y]
        if known.spin is not None:
            signs.append(x * y)
        if known.centre is not None:
            signs += [x, y] * (2 if known.turns else 1)
        if self.coasting:
            signs += [x, y, x, y, 1]
        return signs
