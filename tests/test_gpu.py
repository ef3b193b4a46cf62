"""Skipped without a GPU."""

import numpy as np
import pytest
import torch
from helpers import POINT, TOY, WATCHED, assert_same_run, fresh, stock_success, train

import her
from her.agents.core import Imitation
from her.resume import resume_run

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
TASKS = {name: ("env=gym", POINT, f"agent={name}") for name in ("ddpg", "td3", "sac", "tqc")}
TASKS["dqn"] = "env=bitflip", "agent=dqn"


def errors_as_all_changes(agent, replay):
    """Through a waiting actor, cloning, a falling pace and growing rewards."""
    agent.actor_waits, agent.imitation = agent.updates + 4, Imitation(agent.updates + 12, 0.5)
    errors = []
    for scale in range(1, 7):
        batch = replay.sample(64)
        rewards = {"reward": 30 * scale * batch.reward, "reward_range": (-scale, 0)}
        batch = batch._replace(**rewards, exemplary=np.arange(64) % 2 == 0)
        errors.append(agent.learn(batch)[0])
    return np.concatenate([*errors, *agent.policy().weights], axis=None)


@pytest.mark.parametrize("name", TASKS)
def test_replayed_graphs_compute_what_plain_updates_do(name):
    overrides = *TASKS[name], "agent.settle_updates=10"
    recorded, plain = fresh(*overrides, device="cuda"), fresh(*overrides, device="cuda")
    plain[0].graphs = None
    outcomes = errors_as_all_changes(*recorded), errors_as_all_changes(*plain)
    assert len(recorded[0].graphs.recorded) > 1
    np.testing.assert_allclose(*outcomes, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("name", ["ddpg", "dqn"])
def test_a_gpu_computes_what_the_processor_does(name):
    pair = [fresh(*TASKS[name], device=device) for device in ("cpu", "cuda")]
    (on_cpu, replay), (on_gpu, _) = pair
    on_gpu.load_state_dict(on_cpu.state_dict())
    batch = replay.sample(160)
    np.testing.assert_allclose(on_gpu.learn(batch)[0], on_cpu.learn(batch)[0], atol=1e-3)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("precision", ["fp32", "bf16"])
@pytest.mark.parametrize(
    "extra",
    [
        ["agent=td3", "agent.layer_norm=true"],
        ["agent=tqc"],
        [*WATCHED, "agent=sac", "encoder.lstm=8", "encoder.history=2", "encoder.pixel_change=1"],
    ],
)
def test_a_resumed_run_equals_an_unbroken_one(tmp_path, extra, precision):
    same = *TOY, *extra, "device=cuda", f"agent.precision={precision}"
    unbroken = train(tmp_path / "unbroken", *same, "train.steps=200")
    broken = train(tmp_path / "broken", *same, "train.steps=100")
    resume_run(broken, ["train.steps=200"], cores=1)
    assert_same_run(unbroken, broken)


def test_a_gpu_learns_reach(tmp_path):
    policy = her.load_policy(train(tmp_path, "device=cuda"))
    assert stock_success(policy, "FetchReach-v4", 50) >= 0.95
