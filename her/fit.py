"""Checks that the settings fit the task, and fills in those that depend on it."""

import dataclasses

import psutil

from her.envs.checks import Findings
from her.envs.spec import Spec
from her.errors import HerError
from her.replay.store import row_count, row_type
from her.settings import EncoderSettings, Settings

JITTER = 0.13
POOL_BYTES = 16  # for each row, beside the row itself
CAPACITY, PICTURE_BYTES = 1_000_000, 100_000 * 84 * 84 * 3  # by default, whichever is less


def episode_steps(settings: Settings, horizon: int) -> int:
    return min(settings.train.episode_steps or horizon, horizon)


def needs_encoder(settings: Settings, spec: Spec) -> bool:
    return spec.hides_state or settings.encoder.remembers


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

    longest = episode_steps(settings, spec.horizon)
    usual = max(longest, min(CAPACITY, PICTURE_BYTES // max(1, spec.picture_size)))
    capacity = settings.replay.capacity or usual
    if capacity < longest:
        raise HerError(f"replay.capacity={capacity} is smaller than one episode of {longest} steps")
    require_memory(f"replay.capacity={capacity}", row_count(capacity, longest), spec)
    # Look a third of an episode ahead: further only slows the values down. A dense reward points
    # the way by itself.
    suited = min(max(1 - 3 / spec.horizon, 0.9), 0.95 if findings.has_dense_goals else 0.99)
    discount = suited if agent.discount is None else agent.discount
    # Under a dense reward, only the goal exactly as achieved shows what arriving is worth.
    replay, usual_jitter = settings.replay, 0.0 if findings.has_dense_goals else JITTER
    jitter = usual_jitter if replay.jitter is None else replay.jitter
    every = settings.eval.every or max(2000, settings.eval.episodes * spec.horizon)
    if needs_encoder(settings, spec):  # pictures and past frames cannot be turned or mirrored
        inputs = "relative" if agent.inputs == "geometric" else agent.inputs
        agent = dataclasses.replace(agent, inputs=inputs, mirror=False)
    return dataclasses.replace(
        settings,
        agent=dataclasses.replace(agent, discount=discount),
        encoder=_fit_encoder(settings, spec),
        replay=dataclasses.replace(replay, capacity=capacity, jitter=jitter),
        eval=dataclasses.replace(settings.eval, every=every),
    )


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
    if encoder.privileged_critic is not None:
        return encoder
    has_hidden = spec.visible != spec.observation
    return dataclasses.replace(encoder, privileged_critic=has_hidden and not spec.discrete)
