import os
import shutil
import signal
import subprocess

import pytest
import yaml
from helpers import (
    HER,
    POINT,
    TOY,
    assert_same_run,
    command,
    launch,
    metrics,
    summary,
    survivors,
    train,
    wait_for,
)  # fmt: skip

from her.config import compose, to_settings
from her.launch import share_of_cores
from her.report.runs import Run
from her.runs.reading import find_runs, read_summary

SWEEP = ["train", "-m", *TOY, "hydra.sweep.dir=sweep"]
LONG = ["train.steps=3000", "eval.every=100"]
JOBLIB = ["hydra/launcher=joblib", "hydra.launcher.n_jobs=2"]


def jobs(tmp_path):
    return list(find_runs(tmp_path / "sweep"))


def statuses(tmp_path):
    return [read_summary(run)["status"] for run in jobs(tmp_path)]


def wait_until_learning(tmp_path):
    wait_for(lambda: any(p.stat().st_size for p in tmp_path.glob("sweep/*/metrics.jsonl")))


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    return train(tmp_path_factory.mktemp("alone"), *TOY, *LONG)


def test_failed_and_invalid_jobs_are_named_and_the_others_finish(tmp_path):
    quirks = "+env.kwargs.quirk=crash,ends", "+env.kwargs.after=150"
    done = command(*SWEEP, "train.steps=300", *quirks, "agent.discount=2,0.9", ok=False)
    assert statuses(tmp_path) == ["failed", "failed", "failed", "finished"]
    for part in ("agent.discount must be", "its process died", "finished"):
        assert part in done.stdout
    assert "3 of 4 jobs did not finish" in done.stderr


def test_parallel_jobs_equal_runs_made_alone(tmp_path):
    grid = "seed=0,1", "replay.strategy=future,final", "train.steps=300", "hydra.job.chdir=true"
    done = command(*SWEEP, *grid, *JOBLIB)
    assert done.stdout.count("finished") == 4
    same = train(tmp_path / "alone", *TOY, "train.steps=300", "seed=1", "replay.strategy=final")
    assert_same_run(jobs(tmp_path)[3], same)
    overrides = yaml.safe_load((jobs(tmp_path)[3] / ".hydra/overrides.yaml").read_text())
    assert "replay.strategy=final" in overrides


@pytest.mark.parametrize(
    ("launcher", "number"),
    [([], signal.SIGTERM), (JOBLIB, signal.SIGINT), ([], signal.SIGKILL)],
    ids=["terminated", "ctrl-c in parallel", "killed"],
)
def test_resume_finishes_a_sweep_that_was_cut_off(tmp_path, alone, launcher, number):
    process = launch(*SWEEP, *LONG, "seed=0,1,2", *launcher)
    wait_until_learning(tmp_path)
    os.killpg(process.pid, number)
    error = process.communicate(timeout=60)[1]
    wait_for(lambda: not survivors(process), 10)
    assert process.returncode != 0
    assert "Traceback" not in error
    assert statuses(tmp_path)[2] == "not started"
    if number != signal.SIGKILL:
        assert "interrupted" in statuses(tmp_path)
        assert "her resume" in error

    command("resume", "sweep", POINT)
    assert statuses(tmp_path) == ["finished"] * 3
    assert_same_run(jobs(tmp_path)[0], alone)
    before = [summary(run) for run in jobs(tmp_path)]
    assert command("resume", "sweep", POINT).stdout.count("finished") == 3
    assert [summary(run) for run in jobs(tmp_path)] == before


def test_a_warned_submitit_job_requeues_and_continues(tmp_path, alone):
    process = launch(*SWEEP, *LONG, "hydra/launcher=submitit_local", "hydra.launcher.timeout_min=1")
    wait_until_learning(tmp_path)
    (task,) = (p for p in survivors(process) if "submitit.core._submit" in p.cmdline())
    task.send_signal(signal.SIGUSR2)
    output, error = process.communicate(timeout=120)
    assert process.returncode == 0, output + error
    (run,) = jobs(tmp_path)
    assert "Resuming" in (run / "her.log").read_text()
    assert_same_run(run, alone)


def test_ray_runs_the_jobs(tmp_path):
    # Ray listens on every interface and looks for a cloud around it, so it gets a network
    # of its own, which has only loopback.
    isolated = ["unshare", "--net", "--map-root-user", "sh", "-c", 'ip link set lo up && "$@"', "-"]
    if not shutil.which("unshare") or subprocess.run([*isolated, "true"]).returncode:
        pytest.skip("needs a network namespace")
    ray = "hydra/launcher=ray_cluster", "hydra.launcher.ray.init.address=local"
    ray += ("+hydra.launcher.ray.init.include_dashboard=false",)
    done = subprocess.run(
        [*isolated, *HER, *SWEEP, "train.steps=200", "seed=0,1", *ray],
        capture_output=True, text=True, timeout=240,
    )  # fmt: skip
    assert done.returncode == 0, done.stdout + done.stderr
    assert statuses(tmp_path) == ["finished"] * 2


def test_a_search_scores_each_setting_on_several_seeds(tmp_path):
    search = "hydra/sweeper=search", "hydra.sweeper.n_trials=2", "search.seeds=2"
    command(*SWEEP, "train.steps=300", *search, *JOBLIB)
    runs = [Run.read(path) for path in jobs(tmp_path)]
    assert [run.seed for run in runs] == [0, 1, 0, 1]
    assert runs[0].config == runs[1].config != runs[2].config
    areas = [sum(line["eval/success"] for line in metrics(run.path)) / 3 for run in runs]
    results = yaml.safe_load((tmp_path / "sweep/optimization_results.yaml").read_text())
    assert results["best_value"] == pytest.approx(max(sum(areas[:2]), sum(areas[2:])) / 2)


@pytest.mark.parametrize(
    ("overrides", "count", "share"),
    [
        ([], 6, 8),
        (["hydra/launcher=joblib"], 2, 4),
        (["hydra/launcher=joblib"], 30, 1),
        (["hydra/launcher=joblib", "hydra.launcher.n_jobs=4"], 30, 2),
        (["hydra/launcher=slurm"], 30, 2),
        (["hydra/launcher=ray_cluster"], 30, 1),
        (["hydra/launcher=joblib", "train.threads=3"], 30, 3),
    ],
)
def test_jobs_share_eight_cores(monkeypatch, overrides, count, share):
    monkeypatch.setattr("joblib.cpu_count", lambda: 8)
    config = compose(overrides)
    assert share_of_cores(to_settings(config), config.hydra, count) == share
