"""Small environments, each with one quirk that real ones have."""

import os
import time

import gymnasium
import numpy as np
from gymnasium import spaces


def box(*shape):
    return spaces.Box(-np.inf, np.inf, shape, np.float64)


class Point(gymnasium.Env):
    """A point that moves by its action. `quirk` names a departure from the plain task."""

    def __init__(self, quirk="", after=0):
        self.quirk, self.after, self.taken = quirk, after, 0
        self.action_space = spaces.Box(-1, 1, (2,))
        parts = {"observation": box(2), "achieved_goal": box(2), "desired_goal": box(2)}
        if quirk == "unbounded":
            self.action_space = box(2)
        if quirk == "lopsided":
            self.action_space = spaces.Box(np.float32([0, -30]), np.float32([2, 10]))
        if quirk == "nested":
            arm = spaces.Tuple([box(2), spaces.Box(0, 9, (1, 2), np.int64)])
            parts["observation"] = spaces.Dict(arm=arm, gear=spaces.Discrete(3, start=1))
        if quirk == "missing_key":
            del parts["achieved_goal"]
        self.observation_space = spaces.Dict(parts)
        self.position = np.zeros(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=None if self.quirk == "unseeded" else seed)
        self.position[:], self.goal = self.np_random.uniform(-1, 1, (2, 2))
        self.effort = 0.0
        return self.observe(), {}

    def step(self, action):
        assert self.action_space.contains(action)
        self.taken += 1
        is_late = self.taken > self.after
        if is_late and self.quirk == "crash":
            os._exit(7)
        if is_late and self.quirk == "hang":
            time.sleep(1000)
        if is_late and self.quirk == "raise":
            raise RuntimeError("the arm fell off")
        low, high = self.action_space.low, self.action_space.high
        self.position += 0.2 * ((action - low) / (high - low) * 2 - 1)  # in place, on purpose
        info = {
            "effort": float(np.abs(action).sum()),
            "is_success": self.met(self.position, self.goal),
        }
        reward = self.compute_reward(self.position, self.goal, info)
        crashed = self.quirk == "cliff" and bool(abs(self.position[0]) > 1.1)
        reward -= 5 * crashed + (0.5 if is_late and self.quirk == "extra_term" else 0)
        if is_late and self.quirk == "not_a_number":
            self.position[0] = np.nan
        ended = crashed or (self.quirk in ("ends", "cliff") and bool(info["is_success"]))
        return self.observe(), float(reward), ended, False, info

    def met(self, achieved, desired):
        return np.linalg.norm(achieved - desired, axis=-1) < 0.2

    def compute_reward(self, achieved, desired, info):
        if self.quirk == "ignores_arguments":
            achieved, desired = self.position, self.goal
        if self.quirk == "wrong_in_batches":
            return np.full(achieved.shape[:-1], float(np.linalg.norm(achieved - desired) < 0.2) - 1)
        if self.quirk == "one_row":
            return float(self.met(achieved, desired).item()) - 1
        if self.quirk == "asymmetric":
            return -1.0 * (achieved < desired).any(axis=-1)
        reward = self.met(achieved, desired) - 1.0
        return reward - 0.1 * info["effort"] if self.quirk == "reads_info" else reward

    def observe(self):
        seen = self.position
        if self.quirk == "nested":
            seen = {"arm": (self.position, np.array([[3, 4]])), "gear": 2}
        parts = {"observation": seen, "achieved_goal": self.position, "desired_goal": self.goal}
        return {key: parts[key] for key in self.observation_space}


class Watched(Point):
    """The point in a colour picture, channels first, and in a picture of depths."""

    def __init__(self, marked=False, render_mode=None):
        super().__init__()
        self.marked = marked
        seen = {
            "colour": spaces.Box(0, 255, (3, 16, 20), np.uint8),
            "depth": spaces.Box(0, np.inf, (18, 18), np.float32),
            "battery": box(1),
            "position": box(2),
        }
        self.observation_space["observation"] = spaces.Dict(seen)

    def observe(self):
        def blob(centre, height, width):
            y, x = np.meshgrid(*(np.linspace(-2, 2, n) for n in (height, width)), indexing="ij")
            return np.exp(-4 * ((x - centre[0]) ** 2 + (y - centre[1]) ** 2))

        colour = np.zeros((3, 16, 20), np.uint8)
        colour[0] = 255 * blob(self.position, 16, 20)
        colour[1] = 255 * blob(self.goal, 16, 20) * self.marked
        depth = np.float32(900 - 400 * blob(self.position, 18, 18))  # millimetres
        depth[0, 0] = np.inf
        seen = {"colour": colour, "depth": depth, "battery": np.ones(1), "position": self.position}
        return {"observation": seen, "achieved_goal": self.position, "desired_goal": self.goal}


class Cue(gymnasium.Env):
    """The first observation says which action the sixth step rewards."""

    observation_space, action_space = box(2), spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.cue, self.taken = self.np_random.integers(2), 0
        return np.array([2.0 * self.cue - 1, 0]), {}

    def step(self, action):
        self.taken += 1
        right = self.taken == 6 and action == self.cue
        return np.array([0, self.taken]), float(right), self.taken == 6, False, {"success": right}


class Glance(gymnasium.Env):
    """One step: name the half of the picture that holds the spot."""

    observation_space, action_space = spaces.Box(0, 255, (16, 16), np.uint8), spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.side, row = self.np_random.integers([2, 12])
        self.picture = np.zeros((16, 16), np.uint8)
        self.picture[row : row + 4, 2 + 8 * self.side :][:, :4] = 255
        return self.picture, {}

    def step(self, action):
        right = action == self.side
        return self.picture, float(right), True, False, {"success": right}


gymnasium.register("Glance-v0", Glance, max_episode_steps=1)
gymnasium.register("Watched-v0", Watched, max_episode_steps=10)
gymnasium.register("Cue-v0", Cue, max_episode_steps=10)
gymnasium.register("Point-v0", Point, max_episode_steps=10)
gymnasium.register("Endless-v0", Point)


def head_for_the_goal(observation):
    return np.clip(5 * (observation["desired_goal"] - observation["achieved_goal"]), -1, 1)


def lean_with_the_pole(observation):
    return int(observation @ [0.1, 0.5, 10, 2] > 0)
