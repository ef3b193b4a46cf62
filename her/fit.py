"""Checks that the settings fit the task, and fills in those that depend on it."""

import dataclasses
from typing import Any

import psutil

from her.envs.checks import Findings
from her.envs.spec import Spec
from her.errors import HerError
from her.replay.store import row_count, row_type
from her.settings import (
    AgentSettings,
    EncoderSettings,
    ExplorationSettings,
    ReplaySettings,
    Settings,
    TrainSettings,
)

POOL_BYTES = 16  # for each row, beside the row itself
CAPACITY, PICTURE_BYTES = 1_000_000, 100_000 * 84 * 84 * 3  # by default, whichever is less


def episode_steps(settings: Settings, horizon: int) -> int:
    return min(settings.train.episode_steps or horizon, horizon)


def needs_encoder(settings: Settings, spec: Spec) -> bool:
    return spec.hides_state or settings.encoder.remembers


def foresees_rest(settings: Settings) -> bool:
    known = settings.env.knowledge
    return bool(settings.agent.inputs == "geometric" and known and known.coasts)


def require_memory(what: str, rows: int, spec: Spec) -> None:
    needed = rows * (row_type(spec).itemsize + spec.picture_size + POOL_BYTES)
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

    if findings.shows_goal and (
        settings.replay.strategy != "none" or settings.exploration.curriculum
    ):
        raise HerError(
            f"{task.id}'s pictures show its goal, so they cannot be paired with another one.\n"
            "Leave it out of them, or set replay.strategy=none; if it is not there,"
            " env.shows_goal=false."
        )

    # In this order: the inputs decide how long episodes are, and that what the buffer must hold.
    settings = dataclasses.replace(settings, agent=_fit_agent(settings, findings))
    settings = dataclasses.replace(settings, train=_fit_train(settings, findings))
    return dataclasses.replace(
        settings,
        encoder=_fit_encoder(settings, spec),
        exploration=_fit_exploration(settings),
        replay=_fit_replay(settings, findings),
        eval=_filled(settings.eval, every=max(2000, settings.eval.episodes * spec.horizon)),
    )


def _filled[Section: Any](section: Section, **usual: Any) -> Section:
    """With `usual` in place of null."""
    unset = {key: value for key, value in usual.items() if getattr(section, key) is None}
    return dataclasses.replace(section, **unset)


def _fit_train(settings: Settings, findings: Findings) -> TrainSettings:
    # Relabelling gets more out of each step. A dense reward tells when an episode has strayed.
    updates = 3.0 if findings.spec.goal_size else 1.5
    patience = 50 * findings.has_dense_goals
    train = _filled(settings.train, updates_per_step=updates, patience=patience)
    # A run that cannot foresee where a strike ends must wait to see it.
    return _filled(train, episode_steps=train.strike_steps) if foresees_rest(settings) else train


def _fit_agent(settings: Settings, findings: Findings) -> AgentSettings:
    agent, spec = settings.agent, findings.spec
    if needs_encoder(settings, spec):  # pictures and past frames cannot be turned or mirrored
        inputs = "relative" if agent.inputs == "geometric" else agent.inputs
        agent = dataclasses.replace(agent, inputs=inputs, mirror=False)
    # Look a third of an episode ahead: further only slows the values down. A dense reward points
    # the way by itself.
    furthest = 0.95 if findings.has_dense_goals else 0.99
    return _filled(agent, discount=min(max(1 - 3 / spec.horizon, 0.9), furthest))


def _fit_exploration(settings: Settings) -> ExplorationSettings:
    # A cloned actor finds the object by itself, and the guide would only spoil its grasp.
    is_cloned = settings.demonstrations.dataset and settings.demonstrations.clone_updates
    return _filled(settings.exploration, guide_share=0.0 if is_cloned else 0.5)


def _fit_replay(settings: Settings, findings: Findings) -> ReplaySettings:
    spec, longest = findings.spec, episode_steps(settings, findings.spec.horizon)
    usual = max(longest, min(CAPACITY, PICTURE_BYTES // max(1, spec.picture_size)))
    capacity = settings.replay.capacity or usual
    if capacity < longest:
        raise HerError(f"replay.capacity={capacity} is smaller than one episode of {longest} steps")
    require_memory(f"replay.capacity={capacity}", row_count(capacity, longest), spec)
    # Under a dense reward, only the goal exactly as achieved shows what arriving is worth.
    jitter = 0.0 if findings.has_dense_goals else 0.13
    # Longer returns count exploration's slips: that calms a push, but puts an agent off grasping.
    steps = 1.5 if spec.goal_size and not findings.has_dense_goals else 2.0
    steps = settings.replay.return_steps or steps
    if settings.encoder.lstm and settings.encoder.sequence < steps + 1:
        raise HerError(f"encoder.sequence must be at least 1 above replay.return_steps={steps:g}")
    replay = _filled(settings.replay, capacity=capacity, jitter=jitter, return_steps=steps)
    return _filled(replay, success_bonus=_success_bonus(findings))


def _success_bonus(findings: Findings) -> float:
    """Under a dense reward, resting beside the goal earns almost as much as arriving."""
    may_end_in_failure = findings.rules.terminated is not None  # compute_terminated does not say
    if may_end_in_failure or not findings.has_dense_goals:
        return 0.0
    return max(0.0, findings.reward_gap)


def _fit_encoder(settings: Settings, spec: Spec) -> EncoderSettings:
    encoder, task = settings.encoder, settings.env.id
    if encoder.pixel_change and not spec.pictures:
        raise HerError(f"encoder.pixel_change needs pictures, which {task} lacks")
    if encoder.reward_prediction and not (spec.pictures or encoder.lstm):
        raise HerError("encoder.reward_prediction has nothing to train without pictures or an LSTM")
    if encoder.privileged_critic and spec.discrete:
        raise HerError("encoder.privileged_critic needs a critic beside the actor; dqn has none")
    if encoder.privileged_critic and not spec.observation_size + spec.goal_size:
        raise HerError(f"encoder.privileged_critic needs a state, but {task} gives only pictures")
    has_hidden = spec.visible != spec.observation
    return _filled(encoder, privileged_critic=has_hidden and not spec.discrete)
