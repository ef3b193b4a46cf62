"""Finds out what a Gymnasium environment is, and whether it can be trained on."""

import contextlib
import copy
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from her.envs.base import Rules, Task
from her.envs.effector import Effector, find_effector
from her.envs.gym import Env, make_env, stack, success_of
from her.envs.outcome import Outcome
from her.envs.rules import Probe, find_rules
from her.envs.spec import GOAL_KEYS, Leaf, Spec
from her.errors import HerError

PROBE_STEPS = 100
LARGEST_OBSERVATION = 10_000
LONGEST_UNDECLARED_EPISODE = 5_000


class Findings(NamedTuple):
    spec: Spec
    rules: Rules
    has_success: bool
    effector: Effector | None = None
    has_dense_goals: bool = False  # whether the reward grades the distance to the goal


def examine(task: Task) -> Findings:
    """Raises `HerError` with each fault found and its remedy, one to a line."""
    env = make_env(task)
    spec = describe(task, env)
    with _blaming(task):
        probe = _probe(env, spec)
    _refuse(task, _behaviour_faults(env, spec, probe))
    with _blaming(task):
        rules = find_rules(env, spec, probe)
        Outcome(rules).remainder(probe.before.desired_goal, probe.steps(spec))
    effector = None if spec.discrete else find_effector(probe.before, probe.action, probe.after)
    is_dense = bool(spec.goal_size) and len(np.unique(probe.reward)) > PROBE_STEPS / 10
    return Findings(spec, rules, not np.isnan(probe.success).all(), effector, is_dense)


def describe(task: Task, env: Env) -> Spec:
    _refuse(task, _space_faults(env))
    with _blaming(task):
        spec = spec_of_spaces(env.observation_space, env.action_space)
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


def spec_of_spaces(space: spaces.Space[Any], actions: spaces.Space[Any]) -> Spec:
    """With a horizon of 0."""
    goal_shape = None
    leaves = list(_leaves(space, []))
    if isinstance(space, spaces.Dict) and "desired_goal" in space.spaces:
        goal_shape = list(space["desired_goal"].shape or ())
        # A task may observe nothing but its achieved goal.
        others = [leaf for leaf in leaves if leaf.path[0] not in GOAL_KEYS]
        leaves = others or [Leaf(["achieved_goal"], goal_shape)]
    if isinstance(actions, spaces.Discrete):
        first = int(actions.start)
        return Spec(leaves, goal_shape, 0, [first], [first + int(actions.n) - 1], True)
    if not isinstance(actions, spaces.Box):
        raise HerError(f"actions of {actions} are not supported; use a Box or a Discrete space")
    return Spec(leaves, goal_shape, 0, actions.low.tolist(), actions.high.tolist())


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


def _leaves(space: spaces.Space[Any], path: list[str | int]) -> Iterator[Leaf]:
    if isinstance(space, spaces.Dict):
        for key, inner in space.spaces.items():
            yield from _leaves(inner, [*path, key])
    elif isinstance(space, spaces.Tuple):
        for index, inner in enumerate(space.spaces):
            yield from _leaves(inner, [*path, index])
    elif isinstance(space, spaces.Discrete):
        yield Leaf(path, [], [int(space.start) + value for value in range(space.n)])
    elif isinstance(space, spaces.Box | spaces.MultiBinary | spaces.MultiDiscrete):
        yield Leaf(path, [int(length) for length in space.shape])
    else:
        raise HerError(f"observations of {space} are not supported; wrap them into a Box")


def _space_faults(env: Env) -> Iterator[str]:
    space, actions = env.observation_space, env.action_space
    if (size := sum(leaf.size for leaf in _leaves(space, []))) > LARGEST_OBSERVATION:
        yield f"an observation has {size:,} values; the limit is {LARGEST_OBSERVATION:,}"
    keys = set(space.spaces) if isinstance(space, spaces.Dict) else set()
    has_reward_rule = env.has_wrapper_attr("compute_reward")
    if keys & set(GOAL_KEYS) or (keys and has_reward_rule):
        assert isinstance(space, spaces.Dict)
        if missing := [key for key in GOAL_KEYS if key not in keys]:
            yield f"the observation lacks {' and '.join(missing)}; add it to the Dict space"
        elif len(shapes := {space[key].shape for key in GOAL_KEYS}) > 1 or None in shapes:
            yield "achieved_goal and desired_goal must be arrays of one shape"
        if not has_reward_rule:
            yield "goals cannot be relabelled; add compute_reward(achieved, desired, info)"
    if isinstance(actions, spaces.Box) and not actions.is_bounded():
        yield "its actions are unbounded; give the Box a finite low and high"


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
    if not all(
        np.allclose(a[0], b[0], atol=1e-6) for a, b in zip(again, probe.before, strict=True)
    ):
        yield (
            "reset(seed=0) gave two different episodes; call super().reset(seed=seed)"
            " and draw only from self.np_random"
        )
