import json
import shutil

import gymnasium
import minari
import numpy as np
import pytest
from helpers import (
    POINT,
    SMALL,
    TOY,
    assert_same_run,
    command,
    metrics,
    point,
    random_episodes,
    stock_success,
    train,
    weights,
)  # fmt: skip

import her
from her.data import Episodes
from her.envs.base import Task
from her.envs.catalogue import inspect_task, make_envs
from her.networks.behaviour import Function
from her.resume import resume_run
from her.rollout import play
from her.runs.datasets import read_dataset, write_dataset

EXPERT = "demonstrations.expert=toys:head_for_the_goal"


def record(path, task, expert):
    spec = inspect_task(task).spec
    played = play(make_envs(task, spec), spec, Function(task, spec, expert), range(20))
    write_dataset(path, task, spec, [played], 0)
    return f"demonstrations.dataset={path}"


@pytest.fixture
def shown(tmp_path):
    return record(tmp_path / "shown", point(), "toys:head_for_the_goal")


@pytest.mark.parametrize("name", ["reach", "push", "pick_and_place"])
def test_a_scripted_controller_solves_its_task(name):
    policy = her.load_policy(f"scripted:{name}")
    assert stock_success(policy, policy.task.id, 20) >= 0.9


def test_minari_reads_what_collect_wrote_and_its_actions_replay(tmp_path, monkeypatch):
    out = "--episodes", 3, "--out", "fetch/picks-v0"
    assert "3 successful" in command("collect", "scripted:pick_and_place", *out).stdout
    assert "exists" in command("collect", "scripted:push", *out, ok=False).stderr
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    dataset = minari.load_dataset("fetch/picks-v0")
    assert (dataset.total_episodes, dataset.total_steps) == (3, 150)
    env, episode = dataset.recover_environment(), dataset[2]
    seen = [env.reset(seed=1_000_000_002)[0], *(env.step(action)[0] for action in episode.actions)]
    for key, values in episode.observations.items():
        np.testing.assert_allclose(values, [step[key] for step in seen], atol=1e-6)


@pytest.mark.parametrize(
    "task",
    [
        *map(point, ["nested", "lopsided", "reads_info", "cliff"]),
        Task("pole", "CartPole-v1"),
        Task("watched", "toys:Watched-v0", hidden=["observation.battery"]),
    ],
    ids=lambda task: task.kwargs.get("quirk", task.id),
)
def test_episodes_come_back_from_a_dataset_as_they_went_in(tmp_path, monkeypatch, task):
    spec = inspect_task(task).spec
    played = random_episodes(task, spec, 6)
    write_dataset(tmp_path / "own-v0", task, spec, [played], 0)
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    monkeypatch.chdir(tmp_path.parent)
    size, episodes = read_dataset("own-v0", task, spec)
    assert size == played.steps + 6
    for read, written in zip(episodes, played.split(), strict=True):
        for name, one, other in zip(Episodes._fields, read, written, strict=True):
            if name != "picture" or one.size or other.size:  # empty ones differ in shape
                np.testing.assert_allclose(one, other, atol=1e-6, err_msg=name)


@pytest.mark.parametrize("agent", ["ddpg", "sac"])
def test_cloning_solves_a_task_before_the_first_step(tmp_path, shown, agent):
    brief = *TOY, shown, f"agent={agent}", "train.steps=1", "eval.episodes=30", "agent.width=32"
    cloned, plain = (
        metrics(train(tmp_path / str(n), *brief, f"demonstrations.clone_updates={n}"))[0]
        for n in (1500, 0)
    )
    assert cloned["eval/success"] > 0.8 > 0.3 > plain["eval/success"]


def test_dqn_clones_too(tmp_path):
    shown = record(tmp_path / "shown", Task("pole", "CartPole-v1"), "toys:lean_with_the_pole")
    brief = "env=gym", "env.id=CartPole-v1", "agent=dqn", "train.steps=1", "train.threads=1"
    run = train(tmp_path / "run", *brief, shown, "demonstrations.clone_updates=600")
    assert metrics(run)[0]["eval/return"] > 200, "an untrained policy lasts about ten steps"


def test_each_option_has_an_effect_and_demonstrations_outlast_a_small_buffer(tmp_path, shown):
    brief = *TOY, shown, "train.steps=160", "replay.capacity=20", "demonstrations.clone_updates=0"
    options = "seed=0", "demonstrations.share=0.5", "demonstrations.clone_weight=0"
    assert len({weights(train(tmp_path / str(n), *brief, o)) for n, o in enumerate(options)}) == 3


def test_a_taught_run_resumes_exactly_after_its_sources_are_gone(tmp_path, shown, toy_run):
    expert = shutil.copy(toy_run / "policy_best.safetensors", tmp_path)
    taught = *TOY, shown, f"demonstrations.expert={expert}", "demonstrations.clone_updates=50"
    taught += ("replay.error_priority=0.5",)
    whole = train(tmp_path / "whole", *taught, "train.steps=300")
    short = train(tmp_path / "short", *taught, "train.steps=140")
    shutil.rmtree(tmp_path / "shown")
    (tmp_path / "policy_best.safetensors").unlink()
    resume_run(short, ["train.steps=300"], cores=1)
    assert_same_run(short, whole)


def test_an_expert_leads_at_first_and_then_lets_go(tmp_path):
    decay = "demonstrations.expert_share=1", "demonstrations.expert_steps=400", "train.steps=500"
    run = train(tmp_path / "run", *TOY, EXPERT, *decay, "train.threads=2")
    assert [line["explore/expert_share"] for line in metrics(run)] == [0.75, 0.5, 0.25, 0, 0]
    assert metrics(run)[0]["train/success"] > 0.6, "without it, almost none succeed"
    assert f"add {EXPERT}" in command("resume", run, POINT, ok=False).stderr


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("env=push", r"has observation \(2,\).* but FetchPush-v4 has observation \(25,\)"),
        (f"env=gym {POINT} +env.kwargs.quirk=lopsided", r"actions from \[0.0, -30.0\]"),
        (f"env=gym {POINT} +env.kwargs.quirk=asymmetric", "where compute_reward gives"),
        (f"env=gym {POINT} +env.kwargs.quirk=reads_info", "lack 'effort'"),
        ("demonstrations.dataset=nowhere", "no Minari dataset in nowhere"),
        ("demonstrations.dataset=null demonstrations.expert=scripted:push", "expert.* differ"),
        ("demonstrations.dataset=null demonstrations.expert=toys:nobody", "toys:nobody failed"),
    ],
)
def test_a_mismatch_is_explained(tmp_path, shown, overrides, message):
    with pytest.raises(her.HerError, match=message):
        train(tmp_path / "run", shown, *SMALL, *overrides.split())
    assert not (tmp_path / "run").exists()


def test_a_dataset_never_makes_the_environment_that_it_names(tmp_path, shown, monkeypatch):
    path = tmp_path / "shown/data/metadata.json"
    metadata = json.loads(path.read_text())
    del metadata["action_space"]
    path.write_text(json.dumps(metadata))
    spec = inspect_task(point()).spec
    monkeypatch.delattr(gymnasium, "make")
    with pytest.raises(her.HerError, match="does not state"):
        read_dataset("shown", point(), spec)
