"""Where a sliding object comes to rest: how it is learned, and what replay makes of it."""

import numpy as np
import pytest
from helpers import SMALL, fresh, prepared, train
from hypothesis import given
from hypothesis import strategies as st

import her
from her.build import build_coasting, build_replay
from her.collector import settled
from her.envs.catalogue import make_envs
from her.replay.store import row_type
from her.rollout import Takes, play
from her.runs.datasets import write_dataset

SETTINGS, FINDINGS = prepared("env=slide")
SPEC, STEPS = FINDINGS.spec, 12
BRIEF = "env=slide", *SMALL, "train.steps=1", "train.round_episodes=1", "eval.episodes=0"


def strikes(seeds, steps=None):
    policy = her.load_policy("pretrained:slide")
    return play(make_envs(SETTINGS.env, SPEC), SPEC, policy, seeds, Takes(steps))


def untaught():
    return build_coasting(SETTINGS)


def errors(coasting, episodes):
    """In metres, of what is foreseen for pucks that have far to go and are not touched again."""
    observation, position = episodes.observation[:, 14:], episodes.achieved_goal[:, 14:]
    is_free = (np.linalg.norm(position - observation[..., :3], axis=2) > 0.06).all(axis=1)
    is_free &= np.linalg.norm(position[:, -1] - position[:, 0], axis=1) > 0.15
    assert is_free.sum() >= 8
    foreseen = coasting.rest(observation[:, 0], position[:, 0])
    return np.linalg.norm(foreseen - position[:, -1], axis=1)[is_free]


@pytest.fixture(scope="module")
def whole():
    return strikes(range(100, 140))


@pytest.fixture(scope="module")
def replay():
    changes = "jitter=0", "nearby_share=0", "task_goal_share=0", "hindsight_share=1"
    settings = prepared("env=slide", *(f"replay.{c}" for c in changes), "replay.strategy=final")[0]
    replay = build_replay(settings, FINDINGS)
    replay.store.foresee(untaught())
    replay.add(strikes(range(40), steps=20))
    return replay


def slide(velocity, braking, gap=1.0, fall=0.0):
    """The rows of one episode under plain dry friction, with the gripper `gap` above."""
    rows, speed = np.zeros(STEPS + 1, row_type(SPEC)), np.linalg.norm(velocity)
    rows["since"] = np.arange(STEPS + 1)
    rows["until"] = STEPS - rows["since"]
    time = np.minimum(rows["since"], speed / braking)[:, None]
    rows["achieved_goal"][:, :2] = velocity * (time - braking / speed * time**2 / 2)
    rows["achieved_goal"][-1, 2] = -fall
    rows["observation"][:, :3] = rows["achieved_goal"] + [0, 0, gap]
    rows["observation"][:, 14:16] = velocity * (1 - braking / speed * time)
    return rows


@given(st.floats(0.001, 0.01), st.integers(0, 99))
def test_any_friction_is_learned_from_free_slides_alone(braking, seed):
    coasting, (first, *others) = untaught(), np.random.default_rng(seed).normal(0, 0.02, (31, 2))
    spoilt = [slide(v, braking / 3, gap=0.04) for v in others]
    spoilt += [slide(v, braking / 3, fall=0.1) for v in others]
    coasting.learn(np.concatenate(spoilt))
    assert not coasting.weights.any()
    for velocity in others:
        coasting.learn(slide(velocity, braking))
    start = slide(first, braking)[:1]
    way = first * np.linalg.norm(first) / (2 * braking)
    foreseen = coasting.rest(start["observation"], start["achieved_goal"])[0]
    assert np.linalg.norm(foreseen - [*way, 0]) < 0.02 * np.linalg.norm(way)


def test_short_episodes_teach_where_the_simulator_stops_the_puck(replay, whole):
    assert np.median(errors(replay.store.coasting, whole)) < 0.015


def test_a_strike_is_rewarded_for_its_place_of_rest_before_the_puck_is_there(replay):
    batch, coasting = replay.sample(2000), replay.store.coasting
    after, is_rewarded = batch.after, batch.reward == 0
    miss = coasting.rest(after.observation, after.achieved_goal) - after.desired_goal
    assert (is_rewarded == (np.linalg.norm(miss, axis=1) <= 0.05)).all()
    way_left = np.linalg.norm(after.achieved_goal - after.desired_goal, axis=1)
    assert np.median(way_left[is_rewarded]) > 0.15


def test_an_episode_that_is_cut_short_counts_as_it_would_have_ended(replay, whole):
    cut = strikes(range(100, 140), steps=16)
    judged = settled(cut, replay.store.coasting, FINDINGS.rules.reward)
    assert (cut.final_success == whole.final_success).mean() < 0.5
    assert (judged.final_success == whole.final_success).mean() >= 0.85


def test_a_run_learns_it_from_demonstrations_and_its_policy_carries_it(tmp_path, whole):
    write_dataset(tmp_path / "shown", SETTINGS.env, SPEC, [strikes(range(40))], 0)
    shown = f"demonstrations.dataset={tmp_path}/shown", "demonstrations.clone_updates=1"
    policy = her.load_policy(train(tmp_path / "run", *BRIEF, *shown))
    assert np.median(errors(policy.view.coasting, whole)) < 0.015


def test_a_frozen_policy_keeps_what_it_knew():
    agent, replay = fresh("env=slide")
    seen, policy = replay.sample(8).before, agent.policy()
    seen.observation[:, 14] = 0.03
    before = policy.act(seen)
    agent.coasting.learn(slide(np.array([0.03, 0.0]), 0.002))
    assert (policy.act(seen) == before).all()
    assert (agent.policy().act(seen) != before).any()


@pytest.mark.parametrize(
    ("change", "steps"),
    [
        ("seed=0", 16),
        ("train.episode_steps=30", 30),
        ("agent.inputs=relative", None),
        ("encoder.history=2", None),
        ("env.knowledge.coasts=[]", None),
    ],
)
def test_only_a_run_that_foresees_the_rest_ends_its_episodes_at_the_strike(change, steps):
    assert prepared("env=slide", change)[0].train.episode_steps == steps
