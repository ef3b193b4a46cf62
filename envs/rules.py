"""Turns an environment's `compute_reward` and `compute_terminated` into rules that are right."""

import contextlib
import logging
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from her.envs.base import Array, GoalRule, Observation, Rules, Step
from her.envs.gym import Env
from her.envs.leaves import Leaf, unflatten
from her.envs.spec import Spec
from her.errors import HerError

log = logging.getLogger(__name__)
type Method = Callable[[Any, Any, Any], Any]


class Probe(NamedTuple):
    """Real transitions to test rules against."""

    before: Observation
    action: Array
    after: Observation
    reward: Array
    terminated: Array
    success: Array
    infos: list[dict[str, Any]]

    def steps(self, spec: Spec) -> Step:
        info = np.array([spec.flatten_info(info) for info in self.infos])
        truncated = np.zeros_like(self.terminated)
        return Step(self.after, self.reward, self.terminated, truncated, self.success, info)


class _WatchedInfo(dict[str, Any]):
    """An `info` that notes which of its entries are read."""

    def __init__(self, info: dict[str, Any], read: dict[str, Any]) -> None:
        super().__init__(info)
        self.read = read

    def __getitem__(self, key: str) -> Any:
        self.read[key] = super().__getitem__(key)
        return self.read[key]

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self else default


def never(achieved: Array, desired: Array, info: Array) -> Array:
    return np.zeros(len(achieved), np.float32)


def find_rules(env: Env, spec: Spec, probe: Probe) -> Rules:
    """The fastest form of each rule that agrees with the row-by-row form. Fills `spec.info`."""
    if spec.goal_shape is None:
        return Rules(never, never)
    space = env.observation_space["desired_goal"]  # type: ignore[index]

    def shaped(goals: Array) -> Array:
        return goals.reshape(-1, *space.shape).astype(space.dtype)

    def batched(method: Method, achieved: Array, desired: Array, info: Array) -> Array:
        return np.asarray(method(shaped(achieved), shaped(desired), {}))

    def by_row(method: Method, achieved: Array, desired: Array, info: Array) -> Array:
        infos = [unflatten(spec.info, row) for row in info]
        results = map(method, shaped(achieved), shaped(desired), infos, strict=True)
        return np.array(list(results)).reshape(-1)

    names = [n for n in ("compute_reward", "compute_terminated") if env.has_wrapper_attr(n)]
    methods = [env.get_wrapper_attr(name) for name in names]
    achieved, desired = probe.after.achieved_goal, probe.before.desired_goal
    spec.info = _info_read(methods, shaped(achieved), shaped(desired), probe.infos)
    info = probe.steps(spec).info

    # Random episodes may never earn a reward, so try met, nearby and distant goals as well.
    distant = achieved + 10 * (1 + np.abs(desired - achieved).max())
    nearby = achieved + (desired - achieved) * np.linspace(0, 1, len(achieved))[:, None] ** 3
    goals = np.concatenate([achieved, distant, nearby, desired, achieved[::-1]], dtype=np.float32)
    trial = np.tile(achieved, (5, 1)), goals, np.tile(info, (5, 1))

    def fastest(name: str, method: Method, *shortcuts: GoalRule) -> tuple[GoalRule, Array]:
        truth = by_row(method, *trial)
        for rule in () if spec.info else (partial(batched, method), *shortcuts):
            with contextlib.suppress(Exception):  # many methods take only one row
                answer = rule(*trial)
                if answer.shape == truth.shape and np.allclose(answer, truth, 1e-4, 1e-5):
                    return rule, truth
        log.info("%s is called row by row, which is slower: a batch gives other values.", name)
        return partial(by_row, method), truth

    reward, rewards = fastest(names[0], methods[0])
    by_goal = rewards.reshape(5, -1)
    if (by_goal == by_goal[0]).all():
        raise HerError(
            "compute_reward gives a met goal and a distant one the same reward;"
            " compute it from its arguments, not from the environment's own state"
        )
    if len(methods) == 1:
        return Rules(reward, None)

    def when_met(achieved: Array, desired: Array, info: Array) -> Array:
        met: Array = reward(achieved, desired, info) >= by_goal[0].min()
        return met

    return Rules(reward, fastest(names[1], methods[1], never, when_met)[0])


def _info_read(
    methods: list[Method], achieved: Array, desired: Array, infos: list[dict[str, Any]]
) -> list[Leaf]:
    read: dict[str, Any] = {}
    for method in methods:
        for goals, goal, info in zip(achieved, desired, infos, strict=True):
            try:
                method(goals, goal, _WatchedInfo(info, read))
            except Exception as error:
                raise HerError(f"{method.__name__} failed on one transition: {error!r}") from error
    for key, value in read.items():
        if np.asarray(value).dtype.kind not in "biuf" or not all(key in info for info in infos):
            raise HerError(f"the reward reads info[{key!r}]; make it a number on every step")
    return [Leaf([key], list(np.shape(value))) for key, value in read.items()]
