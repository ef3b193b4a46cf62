import dataclasses

import numpy as np
import pytest
import torch
from helpers import POINT, RandomActions, point, prepared, random_episodes

from her.agents.curriculum import Curriculum
from her.agents.exploration import Explorer
from her.agents.workbench import Workbench
from her.envs.base import Observation
from her.envs.catalogue import make_envs
from her.networks.inputs import View
from her.networks.policy import Policy
from her.reaching import Reaching
from her.rollout import Takes, play

SETTINGS, FINDINGS = prepared("env=gym", POINT, "recipe=paper", "exploration.random_share=0")


def linear_policy(task, spec, view, weight):
    size = len(weight)
    return Policy(
        task, spec, view, np.zeros(size), np.ones(size), [weight], [np.zeros(weight.shape[1])]
    )


def actions(step=0, warming_up=False, **changes):
    """[steps, episodes, 2] of a policy that would stand still."""
    idle = linear_policy(point(), FINDINGS.spec, View("offset"), np.zeros((2, 2)))
    explorer = Explorer(
        idle, dataclasses.replace(SETTINGS.exploration, **changes), step, warming_up
    )
    act, seen = explorer.begin(range(300), 40), Observation(*np.zeros((3, 300, 2)))
    return np.stack([act(seen, None) for _ in range(40)])


def correlation(drawn):
    return np.corrcoef(drawn[:-1].ravel(), drawn[1:].ravel())[0, 1]


@pytest.mark.parametrize(
    ("changes", "spread", "carried"),
    [
        ({}, 0.2, 0),
        ({"noise_kind": "ornstein_uhlenbeck"}, 0.2, 0.85),
        ({"hold_steps": 4}, 0.2, 30 / 39),
        ({"final_noise": 0.0, "decay_steps": 100, "step": 75}, 0.05, 0),
        ({"final_noise": 0.1, "decay_steps": 100, "step": 900}, 0.1, 0),
        ({"warming_up": True}, 1 / np.sqrt(3), 0),
    ],
)
def test_noise_has_its_spread_and_its_memory(changes, spread, carried):
    drawn = actions(**changes)
    assert drawn.std() == pytest.approx(spread, rel=0.05)
    assert correlation(drawn) == pytest.approx(carried, abs=0.03)


def test_random_actions_follow_their_schedule():
    drawn = actions(50, noise=0, random_share=0.6, final_random_share=0.2, decay_steps=100)
    assert (drawn != 0).mean() == pytest.approx(0.4, abs=0.02)


def test_the_learned_guide_brings_the_gripper_to_the_block():
    settings, findings = prepared("env=pick_and_place", "recipe=general")
    task, spec = settings.env, findings.spec
    bench = Workbench(settings.agent, torch.device("cpu"), torch.float32, np.random.default_rng(0))
    reaching = Reaching(task, spec, findings.effector, bench)
    assert reaching.guide() is None
    reaching.observe(random_episodes(task, spec, 8))
    idle = linear_policy(task, spec, View("offset"), np.zeros((3, 4)))

    def closest(share):
        exploration = dataclasses.replace(SETTINGS.exploration, guide_share=share)
        explorer = Explorer(idle, exploration, 0, guide=reaching.guide())
        played = play(make_envs(task, spec), spec, explorer, range(100, 110), Takes(20))
        return np.linalg.norm(played.observation[..., 6:9], axis=2).min(axis=1)

    guided = closest(1.0)
    assert np.median(guided) < 0.04
    assert guided.max() < 0.09 < closest(0.0).min(), "some land on top of the block"


def test_the_curriculum_moves_goals_out_with_success_and_back_with_failure():
    spec, curriculum = FINDINGS.spec, Curriculum(0.5, FINDINGS.rules.reward)

    def practise(gain):
        policy = linear_policy(point(), spec, View("offset"), gain * np.eye(2))
        explorer = Explorer(policy, dataclasses.replace(SETTINGS.exploration, noise=0), 0)
        explorer.goal_reach = curriculum.reach
        played = play(make_envs(point(), spec), spec, explorer, range(20))
        curriculum.observe(played)
        return played

    played = practise(5)
    start, (end, goal) = played.first.achieved_goal, played.last[1:3]
    assert end == pytest.approx(start + 0.2 * (goal - start), abs=0.01)
    assert curriculum.reach == pytest.approx(0.4)
    practise(-5)
    assert curriculum.reach == pytest.approx(0.2)


def test_an_episode_without_progress_is_cut_and_dense_goals_ask_for_that():
    settings, findings = prepared("env=gym", "env.id=FetchReachDense-v4")
    spec, envs = findings.spec, make_envs(settings.env, findings.spec)
    assert (settings.train.patience, settings.replay.jitter, SETTINGS.train.patience) == (50, 0, 0)
    whole, cut = (play(envs, spec, RandomActions(spec), range(5), Takes(None, p)) for p in (0, 4))
    for rewards, length in zip(whole.reward, cut.length, strict=True):
        assert length == next(t for t in range(5, 51) if max(rewards[: t - 4]) >= max(rewards[:t]))
