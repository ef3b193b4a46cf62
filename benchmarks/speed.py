"""Times the product beside Stable-Baselines3. It needs two idle cores, and Linux."""

import json
import tempfile
from collections.abc import Callable, Sequence
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import results
from benchmarks.commands import her, python, train
from benchmarks.entry_points import commands, from_python, training
from benchmarks.learning import FIRST_EPISODE
from benchmarks.results import Result
from benchmarks.turns import median_rates
from her.runs.reading import read_metrics

# The peer's sizes and schedule: it also moves its targets and its actor on every update.
LARGE = "agent.width=256 agent.depth=3 agent.batch_size=256 agent.layer_norm=false"
LIKE_THE_PEER = f"{LARGE} agent.smooth_critic=false agent.target_every=1 train.updates_per_step=1"
AGENTS = "ddpg", "td3", "sac", "tqc", "dqn"
GPU_SIZES = {
    "push": "env=push",
    "paper": "env=push recipe=paper",
    "paper, 1,024 units and rows": "env=push recipe=paper agent.width=1024 agent.batch_size=1024",
}
GPU_RUNS = "env=reach", "env=push", "env=reach_camera train.steps=5000"


def _job(module: str, *arguments: str) -> Any:
    return json.loads(python("-m", f"benchmarks.{module}", *arguments).output.splitlines()[-1])


def steps_per_second(scratch: Path) -> Result:
    def ours(precision: str) -> float:
        same = f"env=push recipe=paper {LIKE_THE_PEER} eval.episodes=0"
        length = "train.steps=2000", "eval.every=200", f"agent.precision={precision}"
        train(scratch / precision, *same.split(), *length)
        first, *_, last = read_metrics(scratch / precision)
        return float((last["step"] - first["step"]) / (last["seconds"] - first["seconds"]))

    peer = _job("peer", "steps_per_second", "1500")
    return {"ours": ours("auto"), "ours_fp32": ours("fp32"), "peer": peer}


def updates_per_second(agent: str, precisions: dict[str, str], scratch: Path) -> Result:
    task = "CartPole-v1" if agent == "dqn" else "Pendulum-v1"
    same = f"env=gym env.id={task} agent={agent} {LIKE_THE_PEER}".split()
    every = {"td3": 2, "dqn": 10_000}.get(agent, 1)  # the peer's own exceptions
    same += [f"agent.actor_every={every}", f"agent.target_every={every}"]
    ours = {
        name: ["benchmarks.parts", "updates", *same, f"agent.precision={precision}"]
        for name, precision in precisions.items()
    }
    return median_rates(ours | {"peer": ["benchmarks.peer", "updates", agent, task]})


def share_of_peak(scratch: Path) -> Result:
    sizes = {"push": "env=push", "slide": "env=slide", "paper": "env=push recipe=paper"}
    return {name: _job("parts", "learner", *overrides.split()) for name, overrides in sizes.items()}


def gpu_updates(sizes: str, scratch: Path) -> Result:
    overrides = GPU_SIZES[sizes].split()
    on_processor = _job("parts", "learner", *overrides)["updates_per_second"]
    return {"cpu": on_processor, **_job("parts", "gpu_learner", *overrides)}


def gpu_run(overrides: str, scratch: Path) -> Result:
    def on(device: str) -> Result:
        run = scratch / device
        cost = train(run, *overrides.split(), f"device={device}", "seed=10", cores=[0, 1])
        score = her("eval", run / "policy_latest.safetensors", "--seed", FIRST_EPISODE, "--json")
        return {"seconds": cost.seconds, "success": json.loads(score.output)["success"]}

    return {device: on(device) for device in ("cpu", "cuda")}


def reach(scratch: Path) -> Result:
    peer = python("-m", "benchmarks.peer", "zoo_reach")
    ours = train(scratch / "run", "seed=10")
    return {"ours": ours.seconds, "peer": peer.seconds, "peer_steps": int(peer.output)}


def pendulum(agent: str, scratch: Path) -> Result:
    peer = python("-m", "benchmarks.peer", "pendulum", agent)
    task = "env=gym", "env.id=Pendulum-v1", f"agent={agent}", "train.steps=4000", "seed=10"
    ours = train(scratch / "run", *task)
    return {"ours": ours.seconds, "peer": peer.seconds, "peer_steps": int(peer.output)}


def buffer(capacity: int, scratch: Path) -> Result:
    cost = python("-m", "benchmarks.parts", "buffer", capacity)
    return {**json.loads(cost.output), "megabytes": cost.megabytes}


def predict(scratch: Path) -> Result:
    return {
        "ours": _job("parts", "predict_microseconds"),
        "peer": _job("peer", "predict_microseconds"),
    }


def render(scratch: Path) -> Result:
    return {whose: _job("parts", "frame_milliseconds", whose) for whose in ("ours", "stock")}


def video(scratch: Path) -> Result:
    push = "env=push", "train.steps=5000"
    plain, filmed = (
        train(scratch / str(every), *push, f"eval.video_every={every}") for every in ("null", 2000)
    )
    return {"plain": plain.seconds, "filmed": filmed.seconds}


def sweep(scratch: Path) -> Result:
    two = "train", "-m", "env=push", "train.steps=5000", "seed=10,11"
    serial = her(*two, f"hydra.sweep.dir={scratch}/serial", cores=[0])
    parallel = her(
        *two, f"hydra.sweep.dir={scratch}/parallel", "hydra/launcher=joblib", cores=[0, 1]
    )
    return {"one_core": serial.seconds, "two_cores": parallel.seconds}


MEASURES: dict[str, Callable[[Path], Result]] = {
    **{m.__name__: m for m in (steps_per_second, share_of_peak, reach, predict, render)},
    **{m.__name__: m for m in (video, sweep, commands, training, from_python)},
    **{f"pendulum.{a}": partial(pendulum, a) for a in ("ddpg", "td3", "sac", "tqc")},
    **{f"buffer.{rows}": partial(buffer, rows) for rows in (1_000_000, 10_000_000)},
}


def particular_measures() -> dict[str, Callable[[Path], Result]]:
    """Those that need this kind of machine."""
    hardware = _job("parts", "hardware")
    if hardware["bf16"]:
        name, precisions = "updates", {"ours": "auto", "ours_fp32": "fp32"}
    else:
        name, precisions = "without_bf16", {"ours": "auto"}
    measures: dict[str, Callable[[Path], Result]] = {
        f"{name}.{agent}": partial(updates_per_second, agent, precisions) for agent in AGENTS
    }
    if hardware["gpu"]:
        measures |= {f"gpu_updates.{sizes}": partial(gpu_updates, sizes) for sizes in GPU_SIZES}
        measures |= {f"gpu_run.{run}": partial(gpu_run, run) for run in GPU_RUNS}
    return measures


def main(patterns: Sequence[str]) -> None:
    done = {result["measure"] for result in results.read("speed")}
    for name, measure in (MEASURES | particular_measures()).items():
        if name not in done and any(fnmatch(name, pattern) for pattern in patterns):
            with tempfile.TemporaryDirectory() as scratch:
                figures = json.dumps(measure(Path(scratch)))
            rounded = json.loads(figures, parse_float=lambda text: round(float(text), 2))
            results.append("speed", {"measure": name, **rounded})
