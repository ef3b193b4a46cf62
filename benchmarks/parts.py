"""Times our parts from inside. Run as `python -m benchmarks.parts JOB ...`."""

import contextlib
import json
import math
import os
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import her
from benchmarks.turns import take_turns
from her.envs.graphics import offscreen_backend

if TYPE_CHECKING:
    from her.trainer import Trainer

UNTIL_EXIT = contextlib.ExitStack()


def _fastest(work: Callable[[], object], number: int = 1) -> float:
    return min(timeit.repeat(work, number=number, repeat=3)) / number


def _trainer(folder: str, *overrides: str, cores: int = 2) -> Trainer:
    """With a round or more of episodes in its buffer."""
    from her.build import build_trainer
    from her.config import compose, to_settings
    from her.envs.catalogue import inspect_task
    from her.fit import fit
    from her.machine import choose_machine
    from her.runs.folder import RunFolder
    from her.simulators import Simulators
    from her.teaching import Teaching

    settings = to_settings(compose(["device=cpu", *overrides]))
    findings = inspect_task(settings.env)
    settings = fit(settings, findings)
    machine = choose_machine(settings, cores, None, bool(findings.spec.pictures))
    UNTIL_EXIT.enter_context(machine.learning())
    simulators = Simulators(settings.env, findings.spec, 1, 60)
    run = RunFolder(Path(folder))
    trainer = build_trainer(settings, findings, machine, simulators, run, None, Teaching())
    while trainer.steps < 500:
        trainer.learner.store(trainer.collector.next_round(trainer.learner.agent.policy()))
    return trainer


def hardware() -> dict[str, bool]:
    import torch

    from her.machine import has_native_bf16

    return {"bf16": has_native_bf16("cpu"), "gpu": torch.cuda.is_available()}


def updates(*overrides: str) -> None:
    learner = _trainer(".", *overrides).learner
    learner.steps = 10**9  # so that updates are always owed

    def work() -> int:
        before = learner.agent.updates
        learner.update()
        return learner.agent.updates - before

    take_turns(work)


def _product_flops(rows: Sequence[int], weight: Sequence[int], *_: object, **__: object) -> int:
    return 2 * math.prod(rows) * weight[0]


def learner(*overrides: str) -> dict[str, float]:
    """Updates a second, sampling included, and their share of the matrix-product peak."""
    import torch
    from torch.utils.flop_counter import FlopCounterMode

    counted = _trainer(".", *overrides, cores=1).learner  # the counter sees one thread alone
    learner = _trainer(".", *overrides).learner
    agent, counted.steps, learner.steps = learner.agent, 10**9, 10**9
    wide_layers = {torch.ops.mkldnn._linear_pointwise: _product_flops}  # unknown to the counter
    with FlopCounterMode(display=False, custom_mapping=wide_layers) as counter:
        counted.update()
    updates, seconds = counted.agent.updates, _fastest(learner.update, 5)
    square = torch.ones(1024, 1024, dtype=agent.bench.dtype)
    peak = 2 * 1024**3 / _fastest(lambda: square @ square, 5)
    return {
        "updates_per_second": updates / seconds,
        "gigaflops": counter.get_total_flops() / seconds / 1e9,
        "peak_gigaflops": peak / 1e9,
    }


def gpu_learner(*overrides: str) -> dict[str, float]:
    """Updates a second, and the share of that time in which the processor draws the rows."""
    learner = _trainer(".", *overrides, "device=cuda").learner
    agent, learner.steps = learner.agent, 10**9
    learner.update()
    updates, seconds = agent.updates, _fastest(learner.update, 5)
    rows = updates * agent.settings.batch_size
    sampling = _fastest(lambda: learner.replay.sample(rows), 5)
    agent.graphs = None
    return {
        "gpu": updates / seconds,
        "no_graphs": updates / _fastest(learner.update, 5),
        "sampling_share": sampling / seconds,
    }


def buffer(capacity: str) -> dict[str, float]:
    """Sampling and saving, with the buffer nearly empty and then full."""
    with tempfile.TemporaryDirectory() as folder:
        trainer = _trainer(folder, "env=push", f"replay.capacity={capacity}")
        replay, collector = trainer.learner.replay, trainer.collector
        episodes = collector.next_round(collector.policy)
        many = episodes.join([episodes] * (10_000 // episodes.steps))  # one checkpoint's worth

        def costs() -> tuple[float, float]:
            trainer.save()
            replay.add(many)
            started = time.monotonic()
            trainer.save()
            return time.monotonic() - started, _fastest(lambda: replay.sample(8192), 20)

        nearly_empty = costs()
        for _ in range(int(capacity) // many.steps + 1):
            replay.add(many)
            trainer.save()
        full = costs()
    names = "save_ms", "sample_ms", "full_save_ms", "full_sample_ms"
    return dict(zip(names, 1e3 * np.array([*nearly_empty, *full]), strict=True))


def predict_microseconds() -> float:
    from her.envs.gym import make_env

    policy = her.load_policy("pretrained:push")
    seen = make_env(policy.task).reset(seed=0)[0]
    return 1e6 * _fastest(lambda: policy(seen), 1000)


def calls(scratch: str) -> dict[str, list[float]]:
    """Milliseconds for each Python entry point, once its imports are done."""

    def trained(*overrides: str) -> Path:
        folder = f"hydra.run.dir={tempfile.mkdtemp(dir=scratch)}"
        with contextlib.redirect_stdout(sys.stderr):
            return her.train([*overrides, "eval.episodes=1", folder])

    def acting(run: Path | str, rows: int) -> float:
        policy = her.load_policy(run)
        seen = her.make_env(policy.task).reset(seed=0)[0]
        batch = {key: np.stack([values] * rows) for key, values in seen.items()}
        return _fastest(lambda: policy(batch), 20)

    def loading(width: int) -> float:
        run = trained("train.steps=1", f"agent.width={width}", "train.warmup_steps=100")
        return _fastest(lambda: her.load_policy(run))

    def training(steps: int) -> float:
        return timeit.timeit(lambda: trained("env=slide", f"train.steps={steps}"), number=1)

    camera, recurrent = (
        trained("train.steps=1", o) for o in ("env=reach_camera", "encoder.lstm=64")
    )
    seconds = {
        "`train`, Slide: 500 steps": [training(500), training(5000)],
        "`load_policy`: 64 units": [loading(64), loading(640)],
        "`policy`: 10 states": [acting("pretrained:push", rows) for rows in (10, 100)],
        "`policy`, LSTM: 10 states": [acting(recurrent, rows) for rows in (10, 100)],
        "`policy`, camera: 1 picture": [acting(camera, rows) for rows in (1, 10)],
    }
    return {name: [1e3 * value for value in pair] for name, pair in seconds.items()}


def frame_milliseconds(whose: str) -> float:
    os.environ.update(offscreen_backend())
    from her.envs.gym import make_env
    from her.video.cameras import FetchCamera

    env: Any = make_env(her.load_policy("pretrained:push").task, render_mode="rgb_array")
    env.reset(seed=0)
    if whose == "stock":
        return 1e3 * _fastest(env.render, 20)
    camera = FetchCamera(env, 480)
    return 1e3 * _fastest(lambda: camera(env), 20)


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
