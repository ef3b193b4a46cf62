"""Times all that users call, on a small input and on one ten times larger."""

import json
import shutil
from pathlib import Path

import yaml

from benchmarks.commands import Cost, her, python, train
from benchmarks.results import Result
from her.runs.reading import CONFIG, read_config

# Nothing was tuned on these tasks. Each is followed by the steps of its small run.
CHEETAH = "env=gym env.id=HalfCheetah-v5 +env.kwargs.max_episode_steps=100"
TRAININGS = {
    **{f"HalfCheetah, {a}": (f"{CHEETAH} agent={a}", 600) for a in ("ddpg", "td3", "sac", "tqc")},
    "Acrobot, dqn": ("env=gym env.id=Acrobot-v1 agent=dqn", 2000),
    "HalfCheetah, history of 4": (f"{CHEETAH} encoder.history=4", 600),
    "HalfCheetah, LSTM of 64": (f"{CHEETAH} encoder.lstm=64", 600),
    "Slide, camera": ("env=reach_camera env.id=FetchSlide-v4", 300),
    "Slide, camera, depth and history of 2": (
        "env=reach_camera env.id=FetchSlide-v4 env.camera.depth=true encoder.history=2",
        300,
    ),
}


def _paired(*costs: Cost) -> list[float]:
    return [*(cost.seconds for cost in costs), max(cost.megabytes for cost in costs)]


def training(scratch: Path) -> Result:
    def costs(number: int, overrides: str, steps: int) -> list[float]:
        settings = *overrides.split(), "eval.episodes=2", "train.warmup_steps=0"
        runs = {scratch / f"{number}-{count}": count for count in (steps, 10 * steps)}
        return _paired(*(train(run, *settings, f"train.steps={n}") for run, n in runs.items()))

    return {
        f"{name}: {steps:,} steps": costs(number, overrides, steps)
        for number, (name, (overrides, steps)) in enumerate(TRAININGS.items())
    }


def commands(scratch: Path) -> Result:
    policy, sizes = "pretrained:push", (1, 10)
    idle = "eval.episodes=1", "train.updates_per_step=0.01"
    train(run := scratch / "run", "train.steps=1000", "eval.every=25", *idle)
    shutil.rmtree(run / "stages")
    for size in sizes:
        camera = "env=reach_camera", f"train.steps={500 * size}", f"agent.width={64 * size}"
        train(scratch / f"camera{size}", *camera, *idle)
        for number in range(50 * size):
            copy = shutil.copytree(run, scratch / f"runs{size}" / str(number))
            config = read_config(run)
            config["seed"], config["agent"]["width"] = number % 5, 1 + number // 5
            (copy / CONFIG).write_text(yaml.safe_dump(config))

    def calls(size: int) -> dict[str, str]:
        camera, out = scratch / f"camera{size}", f"--out {scratch}/{size}"
        return {
            "`eval`: 100 episodes": f"eval {policy} --episodes {100 * size}",
            "`eval`, camera: 20 episodes": f"eval {scratch}/camera1 --episodes {20 * size}",
            "`replay`: 2 episodes": f"replay {policy} {out}.mp4 --episodes {2 * size}",
            "`collect`: 25 episodes": f"collect {policy} {out}a --episodes {25 * size}",
            "`collect`, camera: 10 episodes": (
                f"collect {policy} env=push_camera {out}b --episodes {10 * size}"
            ),
            "`report`: 50 runs": f"report {scratch}/runs{size} {out}.html",
            "`export`, camera: 64 units": f"export {camera} {out}.onnx",
            "`resume`, camera: 500 frames": f"resume {camera} train.steps={500 * size + 1}",
        }

    small, large = map(calls, sizes)
    figures = {
        name: _paired(her(*small[name].split()), her(*large[name].split())) for name in small
    }
    for call in ("--help", "train --help", "check env=push", f"export {policy} --out {run}.onnx"):
        figures[f"`{call.partition(' --out')[0]}`"] = _paired(her(*call.split()))
    figures["`train seed=-1`, a mistake"] = _paired(her("train", "seed=-1", status=1))
    return figures


def from_python(scratch: Path) -> Result:
    milliseconds: Result = json.loads(python("-m", "benchmarks.parts", "calls", scratch).output)
    return milliseconds
