import dataclasses
import errno
import json
import os
import pty
import subprocess
import sys

import numpy as np
import pytest
import yaml
from helpers import (
    HER,
    POINT,
    ROOT,
    SMALL,
    TOY,
    WATCHED,
    assert_same_run,
    command,
    launch,
    metrics,
    prepared,
    stock_success,
    summary,
    survivors,
    train,
    wait_for,
    weights,
)  # fmt: skip

import her
from her.runs.reading import setting_of


def test_reach_is_learned_and_the_run_folder_is_whole(tmp_path):
    done = subprocess.run([sys.executable, ROOT / "train_her.py"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    (run,) = tmp_path.glob("outputs/*/*_reach_ddpg_seed0_*")
    assert stock_success(her.load_policy(run), "FetchReach-v4", 100) >= 0.95
    assert summary(run).items() >= {"status": "finished", "format": 1}.items()
    assert summary(run)["steps"] <= 1000
    assert summary(run)["versions"]["mujoco"]
    for line in metrics(run):
        assert line.keys() >= {
            "step",
            "updates",
            "seconds",
            "eval/success",
            "eval/q",
            "train/success",
        }
    assert (run / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert "success" in (run / "her.log").read_text()
    assert {path.stem for path in (run / ".hydra").iterdir()} == {"config", "hydra", "overrides"}
    assert f"her eval {run}" in done.stdout
    assert "\x1b" not in done.stderr
    assert "Adroit" not in done.stderr


def test_a_terminal_gets_a_progress_bar():
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "140"}
    process = subprocess.Popen(
        [*HER, "train", *TOY, "train.steps=2000"], stderr=theirs, env=environment
    )
    os.close(theirs)
    shown = b""
    with pytest.raises(OSError, match=str(errno.EIO)):  # noqa: PT012  (how a terminal closes)
        while True:
            shown += os.read(ours, 4096)
    assert process.wait() == 0
    for part in (b"2000/2000", b"steps/s", b"success", b"0:00:0"):
        assert part in shown


def test_workers_evaluation_and_checkpoints_do_not_change_what_is_learned(tmp_path):
    push = ["env=push", *SMALL, "train.steps=500", "eval.episodes=3", "eval.every=250"]
    one = train(tmp_path / "one", *push)
    assert_same_run(one, train(tmp_path / "three", *push, "train.threads=3"))
    unwatched = train(tmp_path / "unwatched", *push, "eval.episodes=0", "checkpoint.every=100")
    assert weights(unwatched) == weights(one)
    assert weights(train(tmp_path / "other", *push, "seed=1")) != weights(one)


LEARNING_OPTIONS = """
    train.round_episodes=3 train.episode_steps=5 train.warmup_steps=0 train.updates_per_step=1
    agent.inputs=plain agent.depth=2 agent.layer_norm=false agent.smooth_critic=false
    agent.batch_size=8 agent.discount=0.5 agent.learning_rate=0.01 agent.settle_updates=10
    agent.pessimistic_start=false agent.target_every=1 agent.target_rate=0.5 agent.actor_every=1
    agent.action_penalty=1 agent.target_actor=true agent.target_noise=0.3 agent.critics=2
    agent.average_policy=false agent.quantiles=3 exploration.noise=0.5 exploration.curriculum=0.5
    replay.capacity=50 replay.strategy=final replay.return_steps=3 replay.moved_share=0
    replay.rewarded_share=0.5 replay.error_priority=0.6
    encoder.history=2 encoder.last_action=true encoder.last_reward=true encoder.lstm=4
""".split()  # noqa: SIM905


def test_every_option_has_an_effect(tmp_path, monkeypatch):
    monkeypatch.setattr("her.runs.curve.Curve.close", lambda *_: None)
    runs = [[], *([option] for option in LEARNING_OPTIONS)]
    results = [
        weights(train(tmp_path / str(n), *TOY, "train.steps=160", *o)) for n, o in enumerate(runs)
    ]
    assert [
        run for run, result in zip(runs, results, strict=True) if results.count(result) > 1
    ] == []


def test_every_option_for_objects_has_an_effect(tmp_path):
    options = ["seed=0", "agent.mirror=false", "exploration.guide_share=0"]
    options += ["exploration.guide_steps=60", "exploration.guide_distance=0.2"]
    push = ["env=push", *SMALL, "train.steps=150", "train.warmup_steps=0", "eval.episodes=0"]
    assert len({weights(train(tmp_path / str(n), *push, o)) for n, o in enumerate(options)}) == 5


def test_every_option_for_pictures_has_an_effect(tmp_path):
    options = "history=1 features=8 shift=0.2 learning_rate=0.01 privileged_critic=true"
    options = [f"encoder.{option}" for option in options.split()]
    brief = [*WATCHED, *SMALL, "train.steps=20", "train.warmup_steps=0", "eval.episodes=0"]
    brief.append("env.shows_goal=false")
    assert len({weights(train(tmp_path / str(n), *brief, o)) for n, o in enumerate(options)}) == 5


def test_updates_follow_the_steps_and_the_warm_up(toy_run):
    assert [(line["step"], line["updates"]) for line in metrics(toy_run)] == [
        (step, (step - 40) // 2) for step in range(100, 601, 100)
    ]


def test_the_steps_that_found_the_gripper_are_counted(tmp_path):
    run = train(tmp_path, "env=push", "recipe=general", *SMALL, "train.steps=1", "eval.episodes=1")
    assert summary(run)["steps"] == 200, "100 to find it, and one round"


def test_the_best_policy_is_that_of_the_best_evaluation(toy_run):
    best = max(metrics(toy_run), key=lambda line: (line["eval/success"], line["step"]))
    assert her.load_policy(toy_run).origin["steps"] == best["step"]


def test_tuned_is_general_on_an_unknown_task(tmp_path, toy_run):
    assert weights(train(tmp_path, *TOY, "train.steps=600", "recipe=general")) == weights(toy_run)


def test_general_is_one_setting_for_all_tasks():
    def learning(env):
        setting = setting_of(dataclasses.asdict(prepared(f"env={env}", "recipe=general")[0]))
        return {
            k: v for k, v in setting.items() if not k.startswith(("env", "eval", "train.steps"))
        }

    assert learning("reach") == learning("push") == learning("pick_and_place") == learning("slide")


@pytest.mark.parametrize("agent", ["ddpg", "td3", "sac", "tqc"])
def test_each_agent_learns_a_goal_task_and_stops_once_confirmed(tmp_path, agent):
    overrides = ["env=gym", POINT, "+env.kwargs.quirk=ends", f"agent={agent}", "train.threads=1"]
    run = train(tmp_path, *overrides, "train.steps=5000", "eval.every=250", "train.stop_at=0.9")
    assert metrics(run)[-1]["eval/confirmed_success"] >= 0.9
    assert summary(run)["steps"] == metrics(run)[-1]["step"] < 5000


def test_dqn_flips_bits_with_hindsight_and_not_without(tmp_path):
    bits = ["env=bitflip", "env.bits=14", "agent=dqn", "train.steps=12000", "eval.episodes=100"]
    assert summary(train(tmp_path / "with", *bits))["success"] > 0.9
    assert summary(train(tmp_path / "without", *bits, "replay.strategy=none"))["success"] < 0.1


def test_a_task_without_goals_learns(tmp_path):
    pendulum = ["env=gym", "env.id=Pendulum-v1", "train.threads=1", "train.steps=6000"]
    run = train(tmp_path, *pendulum, "eval.every=6000")
    assert metrics(run)[-1]["eval/return"] > -400, "random actions get about -1,200"
    assert summary(run)["success"] is None


def test_a_diverging_run_fails_and_leaves_the_last_good_policy(tmp_path):
    with pytest.raises(her.HerError, match="NaN"):
        train(tmp_path, *TOY, "train.warmup_steps=200", "agent.learning_rate=1e30")
    assert summary(tmp_path)["status"] == "failed"
    assert metrics(tmp_path)[-1]["step"] == 200
    assert np.isfinite(np.frombuffer(weights(tmp_path), np.float32)).all()


@pytest.mark.parametrize(
    ("quirk", "message"),
    [
        ("crash", "worker running toys:Point-v0 died"),
        ("hang", "no answer in 5 s"),
        ("raise", "the arm fell off"),
        ("not_a_number", "NaN"),
        ("extra_term", "where compute_reward gives"),
    ],
)
def test_a_fault_in_mid_run_ends_it_and_leaves_no_process(tmp_path, quirk, message):
    late = f"+env.kwargs.quirk={quirk}", "+env.kwargs.after=150", "train.simulator_timeout=5"
    process = launch("train", *TOY, *late, "train.threads=2", "hydra.run.dir=run")
    error = process.communicate(timeout=120)[1]
    assert process.returncode == 1
    assert message in error
    assert "Traceback" not in error
    assert summary(tmp_path / "run")["status"] == "failed"
    wait_for(lambda: not survivors(process), 10)


def test_fine_tuning_starts_from_the_saved_weights(tmp_path, toy_run):
    start = f"train.start_from='{toy_run}/policy_latest.safetensors'"
    assert weights(train(tmp_path / "held", *TOY, start, "seed=5", "train.steps=100")) == weights(
        toy_run
    )
    later = train(tmp_path / "later", *TOY, start, "train.updates_per_step=40", "train.steps=100")
    assert weights(later) != weights(toy_run)
    with pytest.raises(her.HerError, match=r"train\.start_from.*agent\.width"):
        train(tmp_path / "wider", *TOY, start, "agent.width=32")


def test_the_example_of_the_guide_trains_from_its_own_folder(tmp_path):
    example, run = ROOT / "docs/example", tmp_path / "run"
    own = "--config-dir", "conf", "env=sled"
    assert "ready to train" in command("check", *own, cwd=example).stdout
    command(
        "train", *own, "recipe=brief", f"hydra.run.dir={run}", "hydra.job.chdir=true", cwd=example
    )
    assert "add env.id=sled:Sled-v0" in command("eval", run, ok=False, cwd=example).stderr
    scored = command("eval", run, "env.id=sled:Sled-v0", "--json", cwd=example)
    assert json.loads(scored.stdout)["success"] >= 0.8
    command(
        "replay", run, "env.id=sled:Sled-v0", "--tile", 2, "--out", tmp_path / "a.gif", cwd=example
    )
    assert yaml.safe_load((run / ".hydra/config.yaml").read_text())["recipe"] == "brief"
