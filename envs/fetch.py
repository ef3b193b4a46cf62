"""What is particular to the Fetch tasks: where things may stand, and how to look at them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import ObservationWrapper

from her.envs.base import Array
from her.envs.gym import Env, is_fetch
from her.errors import HerError

HIGHEST_GOAL = 0.5  # metres above the table; the arm reaches little further
TOUCHING = 0.05  # between the centres of the gripper and the object


def table_top(robot: Any) -> tuple[Array, Array]:
    """The lowest and the highest corner of the table's surface."""
    geom = robot.model.body("table0").geomadr[0]
    centre, half = robot.data.geom_xpos[geom], robot.model.geom_size[geom]
    return centre + half * [-1, -1, 1], centre + half


def goal_bounds(robot: Any) -> tuple[Array, Array]:
    low, high = table_top(robot)
    if robot.target_in_the_air:
        return low - [0, 0, 0.02], high + np.array([0, 0, HIGHEST_GOAL])
    low[2], high[2] = robot.height_offset + np.array([-0.5, 0.5]) * robot.distance_threshold
    return low, high


def frame_table(camera: Any, robot: Any) -> None:
    """Points a MuJoCo camera so that the table, and any goal above it, fill the picture."""
    low, high = table_top(robot)
    is_long = high[0] - low[0] > 1
    camera.lookat[:] = (low + high) / 2 + [0, 0, 0.17 if robot.target_in_the_air else 0]
    camera.distance = 1.65 if is_long else 1.15
    camera.azimuth, camera.elevation = 150, -24 if robot.target_in_the_air else -38


def mark_goal(model: Any, goal: Array) -> None:
    site = model.site("target0")
    site.pos[:] = goal - model.body_pos[site.bodyid[0]]


@dataclass
class Scene:
    """A goal and an object position that the user chose; None leaves it to the seed."""

    goal: Sequence[float] | None = None
    item: Sequence[float] | None = None

    def __bool__(self) -> bool:
        return self.goal is not None or self.item is not None

    def arrange(self, env: Env) -> Any:
        """Changes an environment that was just reset, and returns its new observation."""
        import mujoco

        robot: Any = env.unwrapped
        if not is_fetch(env):
            raise HerError("--goal and --object work on the Fetch tasks only")
        if self.goal is not None:
            why = (
                "above the table"
                if robot.target_in_the_air
                else "on the table: this task cannot lift"
            )
            _require_within("--goal", self.goal, *goal_bounds(robot), why)
            robot.goal = np.array(self.goal, float)
        if self.item is not None:
            if not robot.has_object:
                raise HerError("--object: this task has no object")
            _require_within("--object", self.item, *table_top(robot), "on the table")
            gripper = robot.initial_gripper_xpos
            if np.linalg.norm([*self.item, robot.height_offset] - gripper) < TOUCHING:
                raise HerError(
                    f"--object is inside the gripper, at x={gripper[0]:.2f} y={gripper[1]:.2f}"
                )
            robot.data.joint("object0:joint").qpos[:2] = self.item
            mujoco.mj_forward(robot.model, robot.data)
        seen = robot._get_obs()
        return env.observation(seen) if isinstance(env, ObservationWrapper) else seen


def _require_within(flag: str, point: Sequence[float], low: Array, high: Array, why: str) -> None:
    ranges = list(zip("xyz", point, low, high, strict=False))
    if not all(least <= value <= most for _, value, least, most in ranges):
        allowed = ", ".join(f"{axis} {least:.2f} to {most:.2f}" for axis, _, least, most in ranges)
        raise HerError(f"{flag} must be {why} ({allowed})")
