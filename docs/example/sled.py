"""A complete goal environment: steer a sliding sled to a spot, and stop it there."""

from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium import spaces


class Sled(gymnasium.Env):
    metadata: ClassVar = {"render_modes": ["rgb_array"], "render_fps": 10}

    def __init__(self, tolerance: float = 0.1, render_mode: str | None = None) -> None:
        self.tolerance, self.render_mode = tolerance, render_mode
        self.action_space = spaces.Box(-1, 1, (2,))
        self.observation_space = spaces.Dict(
            observation=spaces.Box(-1, 1, (4,), float),
            achieved_goal=spaces.Box(-1, 1, (2,), float),
            desired_goal=spaces.Box(-1, 1, (2,), float),
        )

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[dict, dict]:
        super().reset(seed=seed)
        self.position, self.goal = self.np_random.uniform(-0.8, 0.8, (2, 2))
        self.velocity = np.zeros(2)
        return self.observe(), {}

    def step(self, action: np.ndarray) -> tuple[dict, float, bool, bool, dict]:
        self.velocity = 0.7 * self.velocity + 0.05 * action
        self.position = np.clip(self.position + self.velocity, -1, 1)
        reward = float(self.compute_reward(self.position, self.goal, {}))
        return self.observe(), reward, False, False, {"is_success": reward == 0}

    def compute_reward(self, achieved: np.ndarray, desired: np.ndarray, info: Any) -> np.ndarray:
        """From its arguments alone, for one goal or a batch."""
        return -1.0 * (np.linalg.norm(achieved - desired, axis=-1) > self.tolerance)

    def observe(self) -> dict:
        return {
            "observation": np.concatenate([self.position, self.velocity]),
            "achieved_goal": self.position,
            "desired_goal": self.goal,
        }

    def render(self) -> np.ndarray:
        places = np.stack(np.meshgrid(*[np.linspace(-1, 1, 200)] * 2), axis=-1)
        picture = np.full((200, 200, 3), 240, np.uint8)
        picture[np.linalg.norm(places - self.goal, axis=-1) < self.tolerance] = (220, 60, 50)
        picture[np.linalg.norm(places - self.position, axis=-1) < 0.05] = (30, 90, 200)
        return picture


gymnasium.register("Sled-v0", Sled, max_episode_steps=30)
