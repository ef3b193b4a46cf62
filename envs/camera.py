"""A Fetch task that is also seen through a camera."""

import os
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from her.envs.lens import Lens
from her.errors import HerError

BEHIND_THE_TABLE = ("base_link", "torso", "head", "floor")
BLOCK_COLOUR = 0.9, 0.1, 0.1, 1  # the stock block is as black as the gripper
FARTHEST = 2.0  # metres
SIZES = range(16, 513)
_lenses: dict[tuple[type, int], Lens] = {}  # a process's environments draw through one


class WithCamera(
    gymnasium.ObservationWrapper[Any, Any, Any], gymnasium.utils.RecordConstructorArgs
):
    """Adds `camera`, `depth` and `sensors` to the observation, and changes nothing else.

    The goal's marker is not drawn, so a picture is true under any goal.
    """

    def __init__(
        self, env: gymnasium.Env[Any, Any], size: int, depth: bool, sensors: list[int]
    ) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(
            self, size=size, depth=depth, sensors=sensors
        )
        super().__init__(env)
        assert isinstance(env.observation_space, spaces.Dict)
        known = np.prod(env.observation_space["observation"].shape or ())
        if size not in SIZES:
            raise HerError(f"env.camera.size must be from {SIZES[0]} to {SIZES[-1]}, not {size}")
        if not all(0 <= index < known for index in sensors):
            raise HerError(f"env.camera.sensors points outside the {known} observed values")
        self.size, self.sensors = size, sensors
        self.added: dict[str, spaces.Space[Any]] = {
            "camera": spaces.Box(0, 255, (size, size, 3), np.uint8)
        }
        if depth:
            self.added["depth"] = spaces.Box(0, FARTHEST, (size, size), np.float32)
        if sensors:
            self.added["sensors"] = spaces.Box(-np.inf, np.inf, (len(sensors),), np.float64)
        self.observation_space = spaces.Dict(env.observation_space.spaces | self.added)

    def observation(self, observation: dict[str, Any]) -> dict[str, Any]:
        robot, state = self.unwrapped, observation["observation"]
        if (key := (type(robot), self.size)) not in _lenses:
            _lenses[key] = _mount(robot, self.size)
        colours, depths = _lenses[key].draw(robot)
        seen = {
            "camera": colours,
            "depth": depths.clip(0, FARTHEST),
            "sensors": state[self.sensors],
        }
        return observation | {name: np.ascontiguousarray(seen[name]) for name in self.added}


def _mount(robot: Any, size: int) -> Lens:
    """Across the table from the robot, close enough that a pixel is about a centimetre."""
    os.environ.setdefault("LP_NUM_THREADS", "0")  # Mesa's threads cost more than a small frame
    lens = Lens(robot, size, BEHIND_THE_TABLE)
    lens.options.sitegroup[:] = 0
    if robot.has_object:
        lens.model.geom("object0").rgba[:] = BLOCK_COLOUR
    lens.view.lookat[:] = robot.initial_gripper_xpos + robot.target_offset / 2
    lens.view.distance = 0.75 + np.max(robot.target_offset)
    lens.view.azimuth, lens.view.elevation = 180, -30  # any steeper, and the hand hides the block
    return lens
