"""Scoring, exporting and loading trained policies."""

import csv
import json
import shutil
import subprocess
import sys

import gymnasium
import numpy as np
import onnxruntime
import pytest
from helpers import SMALL, TOY, command, stock_success, train
from PIL import Image
from scipy.stats import binomtest

import her
from her.commands import export
from her.commands.eval import wilson_interval
from her.runs.policies import find_policy

BUNDLED = {"reach": 0.99, "push": 0.99, "pick_and_place": 0.99, "slide": 0.95}


@pytest.mark.parametrize(("name", "wanted"), BUNDLED.items())
def test_a_bundled_policy_is_small_and_succeeds_on_the_stock_environment(name, wanted):
    policy = her.load_policy(f"pretrained:{name}")
    assert stock_success(policy, policy.task.id, 100, seed=50_000) >= wanted
    assert find_policy(f"pretrained:{name}").stat().st_size < 1e6


def test_eval_agrees_with_gymnasium_alone_and_writes_each_episode(tmp_path):
    files = "--out", "episodes.csv", "--map", "map.png"
    done = command("eval", "pretrained:slide", "--episodes", 40, "--seed", 7, "--json", *files)
    result, policy = json.loads(done.stdout), her.load_policy("pretrained:slide")
    rows = list(csv.DictReader((tmp_path / "episodes.csv").read_text().splitlines()))
    assert [int(row["seed"]) for row in rows] == list(range(7, 47))
    assert result["success"] == stock_success(policy, "FetchSlide-v4", 40, seed=7)
    assert result["success"] == np.mean([float(row["distance"]) < 0.05 for row in rows])
    assert result["return_std"] == pytest.approx(np.std([float(row["return"]) for row in rows]))
    assert Image.open(tmp_path / "map.png").width > 500


def test_eval_scores_a_changed_task(tmp_path):
    hurried = "+env.kwargs.max_episode_steps=2", "--out", "episodes.json"
    assert "success" in command("eval", "pretrained:push", "--episodes", 10, *hurried).stdout
    rows = json.loads((tmp_path / "episodes.json").read_text())
    assert {row["steps"] for row in rows} == {2}
    assert sum(row["success"] for row in rows) < 5


@pytest.mark.parametrize(("successes", "trials"), [(0, 10), (93, 100), (100, 100), (1, 1)])
def test_the_interval_is_wilsons(successes, trials):
    expected = binomtest(successes, trials).proportion_ci(method="wilson")
    assert wilson_interval(successes, trials) == pytest.approx(list(expected), abs=1e-9)


def test_a_moved_policy_acts_without_torch_or_a_simulator(tmp_path):
    path = shutil.copy(find_policy("pretrained:reach"), tmp_path / "my policy=1.safetensors")
    program = """
import sys, her
seen = {"observation": [0] * 10, "achieved_goal": [0, 0, 0], "desired_goal": [0.2, 0, 0]}
action = her.load_policy(sys.argv[1])(seen)
print(action[0] > 0.5, {"torch", "mujoco", "gymnasium"} & {*sys.modules})
"""
    done = subprocess.run([sys.executable, "-c", program, path], capture_output=True, text=True)
    assert done.stdout == "True set()\n", done.stderr


def test_a_policy_names_an_observation_that_is_not_its_own():
    policy = her.load_policy("pretrained:push")
    with pytest.raises(her.HerError, match="not an observation of FetchPush"):
        policy({"observation": np.zeros(25)})
    with pytest.raises(her.HerError, match=r"expected \(25,\)"):
        policy(dict.fromkeys(["observation", "achieved_goal", "desired_goal"], np.zeros(3)))


@pytest.mark.parametrize("name", ["push", "slide"])
def test_onnxruntime_alone_drives_the_stock_environment(tmp_path, name):
    command("export", f"pretrained:{name}", "--out", "policy.onnx")
    assert [path.name for path in tmp_path.iterdir()] == ["policy.onnx"]
    session = onnxruntime.InferenceSession("policy.onnx")
    policy = her.load_policy(f"pretrained:{name}")

    def act(observation):
        (action,) = session.run(["action"], {k: np.float32([v]) for k, v in observation.items()})[0]
        assert action == pytest.approx(policy(observation), abs=1e-3)
        return action

    assert stock_success(act, policy.task.id, 10) >= 0.8


@pytest.mark.parametrize(
    "overrides",
    [
        [*TOY, "agent=td3", "+env.kwargs.quirk=lopsided"],
        [*TOY, "agent=tqc", "+env.kwargs.quirk=nested"],
        ["env=gym", "env.id=Pendulum-v1", "agent=sac"],
        ["env=gym", "env.id=CartPole-v1", "agent=dqn"],
        ["env=push", "recipe=general"],
        ["env=slide", "env.knowledge.turns=true"],
    ],
    ids=lambda overrides: overrides[-1],
)
def test_an_export_matches_the_policy_on_a_batch(tmp_path, overrides):
    brief = "train.steps=150", "train.warmup_steps=0", "eval.episodes=0"
    policy = her.load_policy(train(tmp_path / "run", *overrides, *SMALL, *brief))
    export.main(str(tmp_path / "run"), tmp_path / "policy.onnx")
    env = gymnasium.make(policy.task.id, **policy.task.kwargs)
    starts = gymnasium.vector.utils.concatenate(
        env.observation_space,
        [json.loads(json.dumps(env.reset(seed=s)[0], default=np.ndarray.tolist)) for s in range(7)],
        gymnasium.vector.utils.create_empty_array(env.observation_space, 7),
    )
    session = onnxruntime.InferenceSession("policy.onnx")

    def named(name):
        part = starts
        for key in name.split(".") if isinstance(starts, dict) else []:
            part = part[int(key) if key.isdigit() else key]
        return np.float32(part)

    (actions,) = session.run(
        None, {entry.name: named(entry.name) for entry in session.get_inputs()}
    )
    np.testing.assert_allclose(actions, policy(starts), atol=1e-3)
    assert all(env.action_space.contains(action) for action in actions)
