"""What several test files share."""

import dataclasses
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import gymnasium
import numpy as np
import psutil

import her
from her.build import build_agent, build_coasting, build_replay
from her.config import compose, to_settings
from her.data import Episodes
from her.envs.base import Task
from her.envs.catalogue import inspect_task, make_envs
from her.fit import fit
from her.machine import choose_machine
from her.networks.inputs import View
from her.rollout import Takes, play
from her.runs.files import load_tree

ROOT = Path(__file__).parents[1]
HER = [sys.executable, "-m", "her"]
POINT = "env.id=toys:Point-v0"
WATCHED = ["env=gym", "env.id=toys:Watched-v0"]
SMALL = ["agent.width=16", "agent.batch_size=16", "train.updates_per_step=0.5", "train.threads=1"]
TOY = ["env=gym", POINT, *SMALL, "train.warmup_steps=40", "eval.every=100", "eval.episodes=3"]


def command(*arguments, ok=True, **options):
    done = subprocess.run(
        [*HER, *map(str, arguments)], capture_output=True, text=True, stdin=subprocess.DEVNULL,
        timeout=300, **options,
    )  # fmt: skip
    assert (done.returncode == 0) == ok, done.stdout + done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


def launch(*arguments, **options):
    return subprocess.Popen(
        [*HER, *map(str, arguments)], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
        stdin=subprocess.DEVNULL, start_new_session=True, **options,
    )  # fmt: skip


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)


def survivors(process):
    """The live processes of the session that `launch` started."""
    found = []
    for other in psutil.process_iter():
        try:
            if os.getsid(other.pid) == process.pid and other.status() != psutil.STATUS_ZOMBIE:
                found.append(other)
        except OSError, psutil.Error:
            continue
    return found


def train(folder, *overrides):
    return her.train([*overrides, f"hydra.run.dir='{folder}'"])


def summary(run):
    return json.loads((run / "summary.json").read_text())


def metrics(run):
    path = run / "metrics.jsonl"
    lines = path.read_text().split("\n")[:-1] if path.exists() else []
    return [json.loads(line, parse_constant=lambda text: 1 / 0) for line in lines]


def timeless(run):
    return [
        {key: value for key, value in line.items() if not key.startswith(("seconds", "time/"))}
        for line in metrics(run)
    ]


def weights(run):
    return b"".join(w.tobytes() for w in her.load_policy(run / "policy_latest.safetensors").weights)


def assert_same_run(one, other):
    assert timeless(one) == timeless(other)
    for name in ("policy_latest.safetensors", "policy_best.safetensors"):
        assert (one / name).read_bytes() == (other / name).read_bytes()
    states = (load_tree(run / "checkpoint/state.safetensors", "checkpoint") for run in (one, other))
    np.testing.assert_equal(*(state["state"]["trainer"]["learner"] for state in states))


def prepared(*overrides):
    settings = to_settings(compose(overrides))
    findings = inspect_task(settings.env)
    return fit(settings, findings), findings


def fresh(*overrides, device="cpu", threads=1):
    """A small agent and its replay buffer, a few updates old."""
    settings, findings = prepared(*SMALL, *overrides)
    machine = choose_machine(dataclasses.replace(settings, device=device), 1)
    machine = machine._replace(learner_threads=threads)
    view = View(settings.agent.inputs, coasting=build_coasting(settings))
    agent = build_agent(settings, findings.spec, view, machine)
    replay = build_replay(settings, findings)
    replay.add(random_episodes(settings.env, findings.spec, 3))
    for _ in range(9):  # so that targets differ from the trained networks
        agent.learn(replay.sample(16))
    return agent, replay


def point(quirk=""):
    return Task("point", "toys:Point-v0", {"quirk": quirk})


class RandomActions:
    def __init__(self, spec):
        self.spec = spec

    def begin(self, seeds, steps):
        shape = steps, self.spec.action_size
        draws = np.stack([np.random.default_rng(seed).uniform(-1, 1, shape) for seed in seeds], 1)
        actions = iter(
            np.floor((draws + 1) / 2 * self.spec.choices) if self.spec.discrete else draws
        )
        return lambda seen, last: next(actions)


def random_episodes(task, spec, count, steps=None) -> Episodes:
    takes = Takes(steps, keep_pictures=True)
    return play(make_envs(task, spec), spec, RandomActions(spec), range(count), takes)


def stock_success(policy, task_id, episodes, seed=0):
    """Scores with Gymnasium alone, at the last step."""
    env, successes = gymnasium.make(f"gymnasium_robotics:{task_id}"), []
    for number in range(seed, seed + episodes):
        observation, ended = env.reset(seed=number)[0], False
        while not ended:
            observation, _, terminated, truncated, info = env.step(policy(observation))
            ended = terminated or truncated
        successes.append(float(info["is_success"]))
    return float(np.mean(successes))
