"""The one function that plays episodes."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from her.data import Episodes
from her.envs.base import Act, Array, Envs, Last, Observation
from her.envs.spec import Spec
from her.errors import HerError


class Controller(Protocol):
    def begin(self, seeds: Sequence[int], steps: int) -> Act:
        """What acts in these episodes. It is called once a step, with a row for each."""
        ...


class Takes(NamedTuple):
    """How episodes are cut and kept."""

    steps: int | None = None  # the most in an episode, if fewer than the task's own limit
    patience: int | None = None  # an episode also ends this many steps after its best reward
    keep_pictures: bool = False


WHOLE = Takes()


def play(
    envs: Envs, spec: Spec, controller: Controller, seeds: Sequence[int], takes: Takes = WHOLE
) -> Episodes:
    """One episode for each seed. None depends on the others."""
    batches = (seeds[start : start + envs.width] for start in range(0, len(seeds), envs.width))
    return Episodes.join([_play_batch(envs, spec, controller, b, takes) for b in batches])


def _play_batch(
    envs: Envs, spec: Spec, controller: Controller, seeds: Sequence[int], takes: Takes
) -> Episodes:
    steps = min(takes.steps or spec.horizon, spec.horizon)

    def zeros(*shape: int) -> Array:
        return np.zeros((len(seeds), *shape), np.float32)

    seen = [zeros(steps + 1, size) for size in (spec.observation_size, *[spec.goal_size] * 2)]
    action, info = zeros(steps, spec.action_size), zeros(steps, spec.info_size)
    reward, terminated, success = zeros(steps), zeros(steps).astype(bool), zeros(steps)
    length = zeros().astype(np.int64)

    picture = np.zeros((len(seeds), spec.picture_size), np.uint8)
    films: list[list[Array]] = [[] for _ in seeds]
    running, last = np.arange(len(seeds)), Last.none(len(seeds), spec.action_size)

    def note(t: int, new: Observation) -> None:
        for values, rows in zip(seen, new[:3], strict=True):
            values[running, t] = rows
        picture[running] = new.picture
        for episode in running if takes.keep_pictures and picture.size else ():
            films[episode].append(picture[episode].copy())

    act = controller.begin(seeds, steps)
    note(0, envs.reset(seeds))
    for t in range(steps):
        now = Observation._make([*(values[:, t] for values in seen), picture])
        action[running, t] = act(now, last)[running]
        step = envs.step(running, action[running, t])
        if not np.isfinite(np.concatenate([*step.observation[:3], step.reward], axis=None)).all():
            raise HerError("the environment returned NaN or infinity in an observation or reward")
        note(t + 1, step.observation)
        reward[running, t], terminated[running, t] = step.reward, step.terminated
        success[running, t], info[running, t] = step.success, step.info
        length[running] += 1
        last = Last(action[:, t], reward[:, t], np.ones_like(last.happened))
        running = running[~np.logical_or(step.terminated, step.truncated)]
        if takes.patience:
            running = running[t - reward[running, : t + 1].argmax(axis=1) < takes.patience]
        if not len(running):
            break
    kept = np.array([frame for film in films for frame in film] or picture[:0])
    return Episodes._make([*seen, action, reward, terminated, success, info, length, kept])
