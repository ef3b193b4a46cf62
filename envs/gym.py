"""Any Gymnasium environment as a batch of episodes."""

import contextlib
import importlib
import io
import os
import sys
from collections.abc import Callable, Sequence
from typing import Any

import gymnasium
import numpy as np

from her.envs.base import Array, Observation, Step, Task
from her.envs.spec import Spec
from her.errors import HerError

type Env = gymnasium.Env[Any, Any]
SUCCESS_KEYS = ("is_success", "success")


def find_own_modules() -> None:
    """As `python -m` would: users keep their modules in the current folder."""
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())


def make_env(task: Task, **kwargs: Any) -> Env:
    """The unmodified environment, exactly as `gymnasium.make` gives it, behind any camera."""
    if ":" in task.id:
        find_own_modules()
    # The import prints a notice about the unrelated Adroit tasks.
    with contextlib.redirect_stderr(io.StringIO()):
        importlib.import_module("gymnasium_robotics")
    try:
        env = gymnasium.make(task.id, disable_env_checker=True, **{**task.kwargs, **kwargs})
    except Exception as error:
        key = f"env.id={task.id}" + (f" with env.kwargs={task.kwargs}" if task.kwargs else "")
        cause = str(error).partition(" was raised from the environment creator")[0]
        raise HerError(f"cannot make {key}: {cause}") from error
    if not task.camera:
        return env
    if not is_fetch(env):
        raise HerError(f"env.camera is for the Fetch tasks; {task.id} must draw its own pictures")
    from her.envs.camera import WithCamera

    return WithCamera(env, **vars(task.camera))


def is_fetch(env: Env) -> bool:
    return any(kind.__name__ == "MujocoFetchEnv" for kind in type(env.unwrapped).__mro__)


def success_of(info: dict[str, Any]) -> float:
    return next((float(info[key]) for key in SUCCESS_KEYS if key in info), np.nan)


def stack(observations: Sequence[Observation]) -> Observation:
    return Observation(*map(np.concatenate, zip(*observations, strict=True)))


class GymEnvs:
    """One environment for each running episode, made when first needed."""

    width = 5  # a Fetch simulator takes 15 MB, and wider batches act no faster

    def __init__(self, task: Task, spec: Spec, arrange: Callable[[Env], Any] | None = None) -> None:
        """`arrange` changes an environment after each reset, and returns its observation."""
        self.task, self.spec, self.arrange = task, spec, arrange
        self.envs: list[Env] = []

    def reset(self, seeds: Sequence[int]) -> Observation:
        self.envs += [make_env(self.task) for _ in seeds[len(self.envs) :]]
        starts = [env.reset(seed=seed)[0] for env, seed in zip(self.envs, seeds, strict=False)]
        if self.arrange:
            starts = [self.arrange(env) for env in self.envs[: len(seeds)]]
        return stack([self.spec.flatten(start) for start in starts])

    def step(self, episodes: Array, actions: Array) -> Step:
        rows = []
        for episode, action in zip(episodes, self.spec.scale(actions), strict=True):
            seen, reward, terminated, truncated, info = self.envs[episode].step(action)
            read = self.spec.flatten_info(info)
            rows.append(
                (self.spec.flatten(seen), reward, terminated, truncated, success_of(info), read)
            )
        observations, *columns = zip(*rows, strict=True)
        return Step(stack(observations), *map(np.array, columns))
