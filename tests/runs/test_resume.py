import json
import os
import random
import resource
import shutil
import signal
import time

import numpy as np
import pytest
import safetensors.numpy
from helpers import (
    POINT,
    SMALL,
    TOY,
    assert_same_run,
    command,
    launch,
    metrics,
    summary,
    survivors,
    timeless,
    train,
    wait_for,
)  # fmt: skip
from hypothesis import given
from hypothesis import strategies as st

import her
from her.resume import resume_run
from her.runs.checkpoint import Checkpoint
from her.runs.files import load_tree, save_tree
from her.state import Ring

LONG = [*TOY, "train.steps=3000", "checkpoint.every=20", "replay.capacity=300"]
EXTRAS = ["replay.error_priority=0.5", "exploration.curriculum=0.5", "replay.capacity=150"]


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return train(tmp_path_factory.mktemp("unbroken"), *LONG)


@pytest.mark.parametrize(
    "overrides",
    [
        [*TOY, *EXTRAS, "+env.kwargs.quirk=cliff"],
        [*TOY, "agent=td3", "agent.precision=bf16"],
        [*TOY, "agent=tqc"],
        [
            "env=bitflip",
            "env.bits=4",
            "agent=dqn",
            *SMALL,
            "eval.every=100",
            "train.warmup_steps=9",
        ],
        ["env=push", *SMALL, "eval.every=200", "eval.episodes=1", "train.warmup_steps=100"],
        ["env=slide", *SMALL, "eval.every=320", "eval.episodes=1", "train.warmup_steps=0"],
    ],
    ids=["ddpg", "td3", "tqc", "dqn", "push", "slide"],
)
def test_a_moved_and_extended_run_equals_an_unbroken_one(tmp_path, overrides):
    short = train(tmp_path / "short", *overrides, "train.steps=250", "checkpoint.every=60")
    moved = short.rename(tmp_path / "moved a=b")
    resume_run(moved, ["train.steps=500"], cores=1)
    assert_same_run(moved, train(tmp_path / "whole", *overrides, "train.steps=500"))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGUSR2])
def test_a_signal_saves_and_says_how_to_go_on(tmp_path, unbroken, number):
    run = tmp_path / "run"
    process = launch(
        "train", *LONG, "train.threads=2", "checkpoint.every=9999", f"hydra.run.dir={run}"
    )
    wait_for(lambda: len(metrics(run)) >= 3)
    os.killpg(process.pid, number)
    error = process.communicate(timeout=60)[1]
    assert process.returncode == 130
    assert "Traceback" not in error
    assert "leaked" not in error
    assert summary(run)["status"] == "interrupted"
    assert 0 < summary(run)["steps"] < 3000
    command(*error.partition("To continue: her ")[2].split())
    assert_same_run(run, unbroken)


def test_sigkill_at_any_moment_loses_nothing(tmp_path, unbroken):
    run, rng = tmp_path / "run", random.Random(0)
    process = launch("train", *LONG, "train.threads=2", f"hydra.run.dir={run}")
    for kill in range(6):
        wait_for(lambda: len(metrics(run)) >= 3 * (kill + 1))  # noqa: B023
        if kill % 2:
            wait_for(lambda: list(run.glob("checkpoint/.*.partial")))  # in the middle of a save
        else:
            time.sleep(rng.uniform(0, 0.05))
        process.kill()
        process.communicate()
        wait_for(lambda: not survivors(process), 10)  # noqa: B023
        assert load_tree(run / "checkpoint/state.safetensors", "checkpoint")
        for which in ("best", "latest"):
            assert her.load_policy(run / f"policy_{which}.safetensors").weights
        process = launch("resume", run, POINT)
    assert process.wait(120) == 0, process.stderr.read()
    assert_same_run(run, unbroken)


def test_a_full_disk_fails_clearly_and_the_run_resumes(tmp_path, unbroken):
    run = train(tmp_path / "run", *LONG, "train.steps=300")

    def small_disk():  # writes past this size fail, as they do when space runs out
        resource.setrlimit(resource.RLIMIT_FSIZE, (15_000, 15_000))

    done = command("resume", run, POINT, "train.steps=3000", ok=False, preexec_fn=small_disk)
    assert "cannot write" in done.stderr
    assert summary(run)["status"] == "failed"
    resume_run(run, [], cores=1)
    assert_same_run(run, unbroken)


def test_a_live_run_keeps_out_a_second_writer(tmp_path):
    run = tmp_path / "run"
    process = launch("train", *TOY, "train.steps=10000000", f"hydra.run.dir={run}")
    try:
        wait_for(lambda: metrics(run))
        assert "in use" in command("resume", run, POINT, ok=False).stderr
        assert "in use" in command("train", f"hydra.run.dir={run}", ok=False).stderr
        assert process.poll() is None
    finally:
        process.kill()


def test_resume_refuses_other_changes_and_unnamed_modules(toy_run):
    before = metrics(toy_run)
    assert (
        "agent.width cannot change" in command("resume", toy_run, "agent.width=3", ok=False).stderr
    )
    assert f"add {POINT}" in command("resume", toy_run, ok=False).stderr
    assert "has finished" in command("resume", toy_run, POINT).stderr
    assert metrics(toy_run) == before


def test_another_processor_resumes_and_says_that_it_is_not_exact(tmp_path, toy_run):
    run = shutil.copytree(toy_run, tmp_path / "run")
    contents = load_tree(run / "checkpoint/state.safetensors", "checkpoint")
    contents["state"]["machine"]["processor"] = "abacus"
    save_tree(run / "checkpoint/state.safetensors", "checkpoint", contents)
    assert "not bit for bit" in command("resume", run, POINT, "train.steps=700").stderr
    assert timeless(run)[:-1] == timeless(toy_run)


@pytest.mark.parametrize(
    "name", ["checkpoint/state.safetensors", "checkpoint/rows-000000.safetensors"]
)
@pytest.mark.parametrize(
    "damage", [lambda b: b[:-9], lambda b: b[:-1] + bytes([b[-1] ^ 1]), lambda b: b""]
)
def test_a_damaged_checkpoint_is_named_and_the_run_is_left_alone(tmp_path, toy_run, name, damage):
    run = shutil.copytree(toy_run, tmp_path / "run")
    (run / name).write_bytes(damage((run / name).read_bytes()))
    with pytest.raises(her.HerError, match=f"{name} is damaged"):
        resume_run(run, ["train.steps=700"], cores=1)
    assert metrics(run) == metrics(toy_run)


def test_newer_and_foreign_files_are_named(tmp_path):
    path, arrays = tmp_path / "file.safetensors", {"a": np.zeros(1)}
    safetensors.numpy.save_file(arrays, path, {"her": json.dumps({"kind": "policy", "format": 99})})
    with pytest.raises(her.HerError, match=r"format 99.*upgrade"):
        her.load_policy(path)
    safetensors.numpy.save_file(arrays, path)
    with pytest.raises(her.HerError, match="not a her-robotics policy"):
        her.load_policy(path)


@given(st.lists(st.integers(0, 30), min_size=1, max_size=8))
def test_checkpoints_write_each_row_once_and_keep_no_dead_files(tmp_path_factory, counts):
    folder, ring = tmp_path_factory.mktemp("checkpoint"), Ring(20, np.int64)
    for count in counts:
        checkpoint = Checkpoint(folder)
        checkpoint.read()
        ring.append(np.arange(ring.written, ring.written + count))
        checkpoint.save({"ring": ring})
    loaded = checkpoint.fill(checkpoint.read(), {"ring": Ring(20, np.int64)})["ring"]
    assert (loaded.written, loaded.table.tolist()) == (ring.written, ring.table.tolist())
    files = [load_tree(path, "rows")["ring"] for path in sorted(folder.glob("rows-*"))]
    assert all(rows[-1] >= ring.oldest for rows in files)
    assert sum(map(len, files)) == len({row for rows in files for row in rows})
