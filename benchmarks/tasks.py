"""Small tasks that cannot be solved without pictures, or without memory."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.envs.classic_control import PendulumEnv
from gymnasium.wrappers import TransformObservation

from her.envs.base import Array

CELLS, CELL_PIXELS = 10, 4


def blind_pendulum(**kwargs: Any) -> Any:
    """Gymnasium's Pendulum, with its angle observed and its velocity not."""
    angle = spaces.Box(-1, 1, (2,), np.float32)
    return TransformObservation(PendulumEnv(**kwargs), lambda seen: seen[:2], angle)


class Catch(gymnasium.Env[Array, Any]):
    """A ball falls down a picture, and a paddle on the bottom row must be under it."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 5}  # noqa: RUF012
    observation_space = spaces.Box(0, 255, (CELLS * CELL_PIXELS,) * 2 + (3,), np.uint8)
    action_space = spaces.Discrete(3)  # left, stay, right

    def __init__(self, render_mode: str | None = None) -> None:
        self.render_mode = render_mode

    def reset(
        self, *, seed: int | None = None, options: Any = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        self.row, (self.ball, self.paddle) = 0, self.np_random.integers(CELLS, size=2)
        return self.render(), {}

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        self.row, self.paddle = self.row + 1, np.clip(self.paddle + action - 1, 0, CELLS - 1)
        landed = self.row == CELLS - 1
        caught = landed and self.ball == self.paddle
        return self.render(), landed * (2.0 * caught - 1), landed, False, {"is_success": caught}

    def render(self) -> Any:
        cells = np.zeros((CELLS, CELLS, 3), np.uint8)
        cells[self.row, self.ball, 0] = cells[-1, self.paddle, 1] = 255
        return cells.repeat(CELL_PIXELS, axis=0).repeat(CELL_PIXELS, axis=1)


gymnasium.register("BlindPendulum-v0", f"{__name__}:blind_pendulum", max_episode_steps=200)
gymnasium.register("Catch-v0", f"{__name__}:Catch", max_episode_steps=CELLS)
