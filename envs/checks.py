"""Finds out what a Gymnasium environment is, and whether it can be trained on."""

import contextlib
import copy
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from her.envs.base import Rules, Task
from her.envs.effector import Effector, find_effector
from her.envs.gym import Env, make_env, stack, success_of
from her.envs.marker import shows_goal
from her.envs.outcome import Outcome
from her.envs.rules import Probe, find_rules
from her.envs.spaces import hide, space_faults, spec_of_spaces
from her.envs.spec import Spec
from her.errors import HerError

PROBE_STEPS = 100
LONGEST_UNDECLARED_EPISODE = 5_000


class Findings(NamedTuple):
    spec: Spec
    rules: Rules
    has_success: bool
    effector: Effector | None = None
    has_dense_goals: bool = False  # whether the reward grades the distance to the goal
    shows_goal: bool = False  # in its pictures
    reward_gap: float = 0.0  # how much more a met goal earns than the usual step of random play


def examine(task: Task) -> Findings:
    """Raises `HerError` with each fault found and its remedy, one to a line."""
    env = make_env(task)
    spec = describe(task, env)
    with _blaming(task):
        probe = _probe(env, spec)
    _refuse(task, _behaviour_faults(env, spec, probe))
    with _blaming(task):
        rules = find_rules(env, spec, probe)
        goals, steps = probe.before.desired_goal, probe.steps(spec)
        Outcome(rules).remainder(goals, steps)
        gap = float(np.median(rules.reward(goals, goals, steps.info) - steps.reward))
    effector = None if spec.discrete else find_effector(probe.before, probe.action, probe.after)
    is_dense = bool(spec.goal_size) and len(np.unique(probe.reward)) > PROBE_STEPS / 10
    is_marked = task.shows_goal
    if is_marked is None and spec.pictures and spec.goal_size and not task.camera:
        is_marked = shows_goal(env, spec)
    has_success = not np.isnan(probe.success).all()
    return Findings(spec, rules, has_success, effector, is_dense, bool(is_marked), gap)


def describe(task: Task, env: Env) -> Spec:
    _refuse(task, space_faults(task, env))
    with _blaming(task):
        spec = spec_of_spaces(task, env.observation_space, env.action_space)
        hide(task, spec)
        spec.horizon = (env.spec and env.spec.max_episode_steps) or _own_time_limit(env, spec)
        if not spec.horizon:
            raise HerError("it has no time limit; set one with +env.kwargs.max_episode_steps=N")
    return spec


@contextlib.contextmanager
def _blaming(task: Task) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        cause = error if isinstance(error, HerError) else f"reset() or step() raised {error!r}"
        raise HerError(f"{task.id}: {cause}") from error


def _refuse(task: Task, faults: Iterator[str]) -> None:
    if lines := [f"{task.id}: {fault}" for fault in faults]:
        raise HerError("\n".join(lines))


def _own_time_limit(env: Env, spec: Spec) -> int:
    """When an environment truncates by itself, or 0. Idling is the least likely to crash."""
    idle = spec.scale(np.zeros((1, spec.action_size), np.float32))[0]
    env.reset(seed=0)
    steps = 0
    for _ in range(LONGEST_UNDECLARED_EPISODE):
        terminated, truncated = env.step(idle)[2:4]
        steps += 1
        if truncated:
            return steps
        if terminated:
            env.reset()
            steps = 0
    return 0


def _probe(env: Env, spec: Spec) -> Probe:
    """A few steps of random actions."""
    shape = PROBE_STEPS, spec.action_size
    actions = np.random.default_rng(0).uniform(-1, 1, shape).astype(np.float32)
    if spec.discrete:
        actions = np.floor((actions + 1) / 2 * spec.choices)
    rows = []
    ended = True
    for step, action in enumerate(spec.scale(actions)):
        if ended:
            before = spec.flatten(env.reset(seed=step)[0])
        seen, reward, terminated, truncated, info = env.step(action)
        after = spec.flatten(seen)
        rows.append((before, after, reward, terminated, success_of(info), copy.copy(info)))
        before, ended = after, terminated or truncated
    befores, afters, *columns, infos = zip(*rows, strict=True)
    rewards, endings, successes = map(np.array, columns)
    return Probe(stack(befores), actions, stack(afters), rewards, endings, successes, list(infos))


def _behaviour_faults(env: Env, spec: Spec, probe: Probe) -> Iterator[str]:
    named = {**probe.after._asdict(), "reward": probe.reward}
    if broken := [name for name, values in named.items() if not np.isfinite(values).all()]:
        yield f"step() returned NaN or infinity in {' and '.join(broken)}"
        return
    again = spec.flatten(env.reset(seed=0)[0])
    # A graphics card may round a few pixels otherwise.
    pairs = zip(again[:3], probe.before, strict=False)
    if not all(np.allclose(a[0], b[0], atol=1e-6) for a, b in pairs) or (
        (again.picture != probe.before.picture[:1]).sum() > spec.picture_size / 1000
    ):
        yield (
            "reset(seed=0) gave two different episodes; call super().reset(seed=seed)"
            " and draw only from self.np_random"
        )
