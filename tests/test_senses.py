"""Cameras and memory, from training to deployment."""

import copy
import json

import numpy as np
import onnxruntime
import pytest
from helpers import POINT, SMALL, WATCHED, assert_same_run, command, metrics, train, weights
from PIL import Image

import her
from her.commands import export
from her.resume import resume_run

HIDDEN = "env.hidden=[observation.position]"
EVERYTHING = [
    *WATCHED, *SMALL, "encoder.history=2", "encoder.lstm=8", "encoder.sequence=4",
    "encoder.last_action=true", "encoder.last_reward=true", "encoder.pixel_change=1",
    "encoder.reward_prediction=1", "train.warmup_steps=20", "eval.every=40", "eval.episodes=2",
    "replay.capacity=50", "checkpoint.every=20", "replay.error_priority=0.5", "agent=sac",
]  # fmt: skip
QUICK = "train.threads=1", "eval.every=100000", "eval.episodes=40", "agent.batch_size=32"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return train(tmp_path_factory.mktemp("senses") / "run", *EVERYTHING, "train.steps=120")


def success(run):
    return metrics(run)[-1]["eval/success"]


def test_a_point_is_steered_from_pictures_alone(tmp_path):
    brief = "train.steps=1200", "train.warmup_steps=200", "train.updates_per_step=0.7"
    brief += "agent.action_penalty=0.3", "agent.discount=0.7", "agent.actor_every=1"
    assert success(train(tmp_path / "run", *WATCHED, HIDDEN, *QUICK, *brief)) >= 0.8


@pytest.mark.parametrize(
    ("memory", "solves"), [("lstm=16", True), ("history=6", True), ("history=5", False)]
)
def test_a_cue_is_remembered_if_memory_reaches_back_to_it(tmp_path, memory, solves):
    cue = "env=gym", "env.id=toys:Cue-v0", "agent=dqn", "encoder.sequence=8", "train.steps=1500"
    assert (success(train(tmp_path / "run", *cue, *QUICK, f"encoder.{memory}")) == 1) == solves


def test_dqn_learns_from_pictures_which_way_to_go(tmp_path):
    glance = "env=gym", "env.id=toys:Glance-v0", "agent=dqn", "train.steps=900"
    assert success(train(tmp_path / "run", *glance, *QUICK, "train.round_episodes=20")) == 1


def test_a_resumed_run_equals_an_unbroken_one_on_any_number_of_workers(tmp_path, run):
    broken = train(tmp_path / "broken", *EVERYTHING, "train.steps=80")
    resume_run(broken, ["train.steps=120"], cores=2)
    assert_same_run(run, broken)


def test_a_run_starts_from_another_ones_encoder(tmp_path, run):
    brief = f"train.start_from={run}/policy_latest.safetensors", "train.steps=60"
    again = train(tmp_path / "again", *EVERYTHING, *brief)
    assert weights(again) == weights(run)
    encoders = (her.load_policy(one / "policy_latest.safetensors").encoder for one in (run, again))
    np.testing.assert_equal(*(encoder.weights for encoder in encoders))
    with pytest.raises(her.HerError, match="use the same"):
        train(tmp_path / "other", *EVERYTHING, *brief, "encoder.history=3")


def test_python_eval_and_onnx_play_the_same_episodes(tmp_path, run):
    export.main(str(run), tmp_path / "policy.onnx")
    session, policy = onnxruntime.InferenceSession("policy.onnx"), her.load_policy(run)
    shapes = {entry.name: entry.shape[1:] for entry in session.get_inputs()}
    assert "achieved_goal" not in shapes
    env, returns = her.make_env(policy.task), []
    for seed in range(3):
        policy.reset()
        seen, reward, memory = env.reset(seed=seed)[0], None, np.zeros(shapes["memory"])
        returns.append(0)
        for _ in range(10):
            given = {f"observation.{key}": part for key, part in seen["observation"].items()}
            given |= {
                "desired_goal": env.unwrapped.goal,
                "memory": memory,
                "last_reward": reward or 0,
            }
            (exported,), (memory,) = session.run(None, {k: np.float32([given[k]]) for k in shapes})
            action = policy(seen, reward=reward)
            np.testing.assert_allclose(exported, action, atol=2e-3)
            seen, reward = env.step(action)[:2]
            returns[-1] += reward
    scored = command("eval", run, WATCHED[1], "--episodes", 3, "--json")
    assert json.loads(scored.stdout)["return_mean"] == pytest.approx(np.mean(returns))
    with pytest.raises(her.HerError, match="sees the last reward"):
        policy(seen)


def test_memory_matters_until_reset_and_serves_a_batch(tmp_path):
    brief = "env=gym", POINT, *SMALL, "encoder.lstm=8", "train.steps=20", "eval.episodes=0"
    policy = her.load_policy(train(tmp_path / "run", *brief))
    seen = her.make_env(policy.task).reset(seed=0)[0]
    first, second = policy(seen), policy(seen)
    assert (first != second).all()
    batch = {key: np.stack([part, -part]) for key, part in seen.items()}
    with pytest.raises(her.HerError, match="reset"):
        policy(batch)
    policy.reset()
    np.testing.assert_allclose([policy(batch)[0], policy(batch)[0]], [first, second], atol=1e-6)


def test_a_state_policy_teaches_a_camera_policy_that_never_reads_the_state(tmp_path):
    small = "env=reach_camera", "env.camera.size=32"
    command("collect", "pretrained:reach", *small, "--episodes", 4, "--out", "shown")
    teaching = [
        "demonstrations.dataset=shown", "demonstrations.clone_updates=50",
        "demonstrations.expert=pretrained:reach", "demonstrations.advice_weight=10",
        "demonstrations.expert_steps=500", "train.steps=1800", "train.episode_steps=10",
        "encoder.shift=0",
    ]  # fmt: skip
    with pytest.raises(her.HerError, match=r"it has .*camera .32, 32, 3.*, but .* .84, 84, 3"):
        train(tmp_path / "larger", "env=reach_camera", *teaching)
    run = train(tmp_path / "run", *small, *QUICK, *teaching, "eval.episodes=30")
    assert success(run) >= 0.45  # about 0.75, by seed and processor; untaught, about 0.1

    policy = her.load_policy(run)
    seen = her.make_env(policy.task).reset(seed=0)[0]
    scrambled = copy.deepcopy(seen)
    for key in ("achieved_goal", "observation"):
        np.random.default_rng(0).shuffle(scrambled[key])
    action = policy(seen)
    np.testing.assert_equal(policy(scrambled), action)
    np.testing.assert_equal(policy({key: seen[key] for key in ("camera", "desired_goal")}), action)
    np.testing.assert_equal(policy.act(policy.spec.flatten(scrambled))[0], action)
    assert (policy(seen | {"camera": seen["camera"][::-1]}) != action).any()

    command("replay", run, "--episodes", 1, "--size", 64, "--goal", 1.3, 0.7, 0.5, "--out", "a.gif")
    assert np.array(Image.open("a.gif").convert("L")).mean() > 30
