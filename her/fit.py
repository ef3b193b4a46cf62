"""Checks that the settings fit the task, and fills in those that depend on it."""

import dataclasses

import psutil

from her.envs.checks import Findings
from her.envs.spec import Spec
from her.errors import HerError
from her.replay.store import row_count, row_type
from her.settings import Settings

POOL_BYTES = 16  # for each row, beside the row itself


def episode_steps(settings: Settings, horizon: int) -> int:
    return min(settings.train.episode_steps or horizon, horizon)


def require_memory(what: str, rows: int, spec: Spec) -> None:
    needed = rows * (row_type(spec).itemsize + POOL_BYTES)
    if needed > (memory := psutil.virtual_memory().total):
        raise HerError(
            f"{what} needs {needed / 1e9:,.1f} GB, and this machine has {memory / 1e9:,.1f} GB"
        )


def fit(settings: Settings, findings: Findings) -> Settings:
    spec, agent, task = findings.spec, settings.agent, settings.env
    if spec.discrete != (agent.name == "dqn"):
        kind, fitting = ("discrete", "dqn") if spec.discrete else ("continuous", "ddpg")
        raise HerError(
            f"agent={agent.name} cannot take {task.id}'s {kind} actions; use agent={fitting}"
        )
    if settings.train.stop_at and not findings.has_success:
        raise HerError(f"train.stop_at needs is_success or success in info; {task.id} has neither")
    if settings.exploration.curriculum and (spec.discrete or not spec.goal_size):
        raise HerError(f"exploration.curriculum needs continuous goals, which {task.id} lacks")
    if task.knowledge and spec.discrete:
        raise HerError(f"env.knowledge needs continuous actions, which {task.id} lacks")

    capacity, longest = settings.replay.capacity, episode_steps(settings, spec.horizon)
    if capacity < longest:
        raise HerError(f"replay.capacity={capacity} is smaller than one episode of {longest} steps")
    require_memory(f"replay.capacity={capacity}", row_count(capacity, longest), spec)
    # Look a third of an episode ahead: further only slows the values down. A dense reward points
    # the way by itself.
    suited = min(max(1 - 3 / spec.horizon, 0.9), 0.95 if findings.has_dense_goals else 0.99)
    discount = suited if agent.discount is None else agent.discount
    every = settings.eval.every or max(2000, settings.eval.episodes * spec.horizon)
    return dataclasses.replace(
        settings,
        agent=dataclasses.replace(agent, discount=discount),
        eval=dataclasses.replace(settings.eval, every=every),
    )
