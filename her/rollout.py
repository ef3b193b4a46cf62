"""The one function that plays episodes."""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from her.data import Episodes
from her.envs.base import Array, Envs, Observation
from her.envs.spec import Spec
from her.errors import HerError


class Controller(Protocol):
    def begin(self, seeds: Sequence[int], steps: int) -> Callable[[Observation], Array]:
        """What acts in these episodes. It is called once a step, with a row for each."""
        ...


def play(
    envs: Envs, spec: Spec, controller: Controller, seeds: Sequence[int], steps: int | None = None
) -> Episodes:
    """One episode for each seed, cut off after `steps`. None depends on the others."""
    steps = min(steps or spec.horizon, spec.horizon)
    batches = (seeds[start : start + envs.width] for start in range(0, len(seeds), envs.width))
    return Episodes.join([_play_batch(envs, spec, controller, b, steps) for b in batches])


def _play_batch(
    envs: Envs, spec: Spec, controller: Controller, seeds: Sequence[int], steps: int
) -> Episodes:
    def zeros(*shape: int) -> Array:
        return np.zeros((len(seeds), *shape), np.float32)

    seen = [zeros(steps + 1, size) for size in (spec.observation_size, *[spec.goal_size] * 2)]
    action, info = zeros(steps, spec.action_size), zeros(steps, spec.info_size)
    reward, terminated, success = zeros(steps), zeros(steps).astype(bool), zeros(steps)
    length = zeros().astype(np.int64)

    act = controller.begin(seeds, steps)
    for values, start in zip(seen, envs.reset(seeds), strict=True):
        values[:, 0] = start
    running = np.arange(len(seeds))
    for t in range(steps):
        action[running, t] = act(Observation(*(values[:, t] for values in seen)))[running]
        step = envs.step(running, action[running, t])
        if not np.isfinite(np.concatenate([*step.observation, step.reward], axis=None)).all():
            raise HerError("the environment returned NaN or infinity in an observation or reward")
        for values, new in zip(seen, step.observation, strict=True):
            values[running, t + 1] = new
        reward[running, t], terminated[running, t] = step.reward, step.terminated
        success[running, t], info[running, t] = step.success, step.info
        length[running] += 1
        running = running[~np.logical_or(step.terminated, step.truncated)]
        if not len(running):
            break
    return Episodes(seen[0], seen[1], seen[2], action, reward, terminated, success, info, length)
