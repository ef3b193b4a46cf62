import time

import numpy as np
import pytest
import torch
from helpers import POINT, TOY, assert_same_run, fresh, train

from her import machine
from her.agents.lanes import TwoLanes
from her.resume import resume_run

POINT_TASK = ("env=gym", POINT)
KINDS = ["agent=td3", "agent=td3 agent.actor_every=1 agent.precision=bf16", "agent.actor_every=1"]


@pytest.fixture(autouse=True)
def keep_threads():
    before = torch.get_num_threads()
    yield
    torch.set_num_threads(before)


def delayed(work):
    def slow(*arguments):
        time.sleep(0.01)
        return work(*arguments)

    return slow


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("head_start", [0, 14])
def test_lanes_learn_what_one_does_if_it_takes_both_steps_last(kind, head_start):
    options = *POINT_TASK, *kind.split(), "agent.target_every=100"
    (lanes, _), (alone, replay) = fresh(*options, threads=4), fresh(*options)
    lanes.load_state_dict(alone.state_dict())
    lanes.actor_waits = alone.actor_waits = head_start
    alone.critic.waits, update = True, alone.update

    def critic_last(rows, pace):
        outputs = update(rows, pace)
        alone.critic.step(pace)
        return outputs

    alone.update = critic_last
    for updates in (8, 1, 5):  # batches begin and end on either kind of update
        batch = replay.sample(16 * updates)
        torch.set_num_threads(2)  # as in each lane, so that sums are rounded alike
        np.testing.assert_equal(alone.learn(batch), lanes.learn(batch))
    np.testing.assert_equal(alone.state_dict(), lanes.state_dict())


@pytest.mark.parametrize("kind", [*KINDS, "agent=ddpg"])
def test_it_does_not_matter_which_lane_is_slower(kind):
    options = *POINT_TASK, *kind.split(), "agent.target_every=1"
    (one, replay), (other, _) = (fresh(*options, threads=2) for _ in range(2))
    one.actor.improve, one._look_ahead = delayed(one.actor.improve), delayed(one._look_ahead)
    other.targets, other.train_critic = delayed(other.targets), delayed(other.train_critic)
    batch = replay.sample(16 * 8)
    np.testing.assert_equal(one.learn(batch), other.learn(batch))
    np.testing.assert_equal(one.state_dict(), other.state_dict())


def test_an_error_in_the_side_lane_is_raised_and_the_threads_come_back():
    agent, replay = fresh(*POINT_TASK, "agent=td3", threads=2)
    agent.actor.improve = lambda *_: 1 / 0
    with pytest.raises(ZeroDivisionError):
        agent.learn(replay.sample(32))
    assert torch.get_num_threads() == 2


def test_a_run_in_lanes_resumes_exactly(tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "SECOND_THREAD_PAYS", 1)
    options = *TOY, "agent=td3", "device=cpu", "train.threads=2"
    short = train(tmp_path / "short", *options, "train.steps=250")
    resume_run(short, ["train.steps=500"], cores=1)
    assert_same_run(short, train(tmp_path / "whole", *options, "train.steps=500"))


@pytest.mark.parametrize(
    ("overrides", "threads", "has_lanes"),
    [
        ("agent=ddpg", 2, True),
        ("agent=td3", 4, True),
        ("agent=td3", 1, False),
        ("agent=td3", 3, False),
        ("agent=td3 agent.actor_every=3", 2, False),
        ("agent=td3 agent.critics=3", 2, False),
        ("agent=td3 demonstrations.expert=toys:expert", 2, False),
        ("agent=td3 demonstrations.dataset=shown-v0", 2, False),
        ("agent=sac", 2, False),  # its actor draws noise too
    ],
)
def test_only_balanced_work_goes_in_lanes(overrides, threads, has_lanes):
    agent = fresh(*POINT_TASK, *overrides.split(), threads=threads)[0]
    assert isinstance(agent, TwoLanes) == has_lanes
