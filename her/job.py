"""One run, from its checks to its last line of output. Starting and resuming are the same."""

import contextlib
import logging
import shlex
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from her.envs.catalogue import inspect_task
from her.errors import HerError, Interrupted, require
from her.fit import fit
from her.networks.policy import Policy
from her.runs.curve import Curve
from her.runs.folder import RunFolder, Watcher
from her.runs.policies import load_network, note_version_drift
from her.runs.reading import read_summary
from her.runs.tensorboard import TensorBoard
from her.runs.terminal import Terminal, describe, log_to_file
from her.runs.wandb import Wandb
from her.settings import Settings, code_named_by
from her.signals import StopRequest
from her.simulators import Simulators
from her.teaching import Teaching
from her.video.recorder import Recorder

if TYPE_CHECKING:
    from her.trainer import Trainer

log = logging.getLogger(__name__)


def run_job(
    settings: Settings,
    path: Path,
    cores: int,
    stop: StopRequest,
    claim: Callable[[], None] = lambda: None,
    in_sweep: bool = False,
) -> None:
    """Trains in the locked folder `path`, from its checkpoint if it has one.

    Nothing is written until every check has passed; then `claim` is called.
    """
    folder = RunFolder(path, time.monotonic())
    if settings.logger.tensorboard:
        require("tensorboard", "logger=tensorboard", "tensorboard")
    findings = inspect_task(settings.env)
    settings = fit(settings, findings)
    saved = folder.checkpoint.read()
    start = None
    if settings.train.start_from:
        start = (
            Policy.from_dict(saved["trainer"]["collector"]["policy"])
            if saved
            else load_network(settings.train.start_from)
        )
    teaching = Teaching.gather(settings, findings, folder.checkpoint.folder)

    timeout = settings.train.simulator_timeout
    with Simulators(settings.env, findings.spec, cores, timeout) as simulators:
        # torch takes over a second to load, which the workers spend on their own start.
        from her.build import build_trainer
        from her.machine import choose_machine

        before, has_pictures = saved and saved["machine"], bool(findings.spec.pictures)
        machine = choose_machine(settings, cores, before, has_pictures)
        folder.machine = machine._asdict()
        trainer = build_trainer(settings, findings, machine, simulators, folder, start, teaching)
        if saved:
            state = folder.checkpoint.fill(saved, {"trainer": trainer.state_dict()})
            trainer.load_state_dict(state["trainer"])
            note_version_drift(read_summary(path).get("versions", {}))
        claim()
        teaching.keep(folder.checkpoint.folder)
        folder.rewind(saved)
        with log_to_file(path / "her.log"), machine.learning():
            log.info("%s %s in %s", "Resuming" if saved else "Training", _name(settings), path)
            _train(trainer, settings, stop, in_sweep)


def _train(trainer: Trainer, settings: Settings, stop: StopRequest, in_sweep: bool) -> None:
    folder = trainer.folder
    if best := trainer.evaluator.best_policy:
        folder.save_policy("best", Policy.from_dict(best))
    else:
        for which in ("best", "latest"):
            folder.save_policy(which, trainer.collector.policy)
    folder.advance(trainer.steps, trainer.learner.agent.updates)
    folder.summarise("running")
    folder.watchers = _watchers(settings, folder, bar=not in_sweep)
    try:
        trainer.run(stop)
    except KeyboardInterrupt:
        folder.close("interrupted")
        log.info(
            "Stopped at step %s. To continue: %s",
            f"{trainer.steps:,}",
            _command("resume", settings, folder),
        )
        raise Interrupted from None
    except Exception as error:
        log.error("Failed: %s", error, exc_info=True, extra={"file_only": True})
        with contextlib.suppress(HerError, OSError):  # the first error is the one to report
            trainer.evaluator.finish()
        with contextlib.suppress(HerError):
            folder.close("failed", str(error) or repr(error))
        raise
    folder.close("finished")
    result = f"{_name(settings)}: {describe(folder.records[-1])}"
    result += f"  after {trainer.steps:,} steps and {folder.seconds:.0f} s"
    log.info("%s", result, extra={"file_only": not in_sweep})
    if not in_sweep:
        print(
            result,
            f"Saved in {folder.path}",
            f"Next: {_command('eval', settings, folder)}",
            sep="\n",
        )


def _watchers(settings: Settings, folder: RunFolder, bar: bool) -> list[Watcher]:
    name = _name(settings)
    watchers: list[Watcher] = [Terminal(name, folder.steps, settings.train.steps, bar)]
    watchers.append(Curve(folder.path, name))
    if settings.eval.video_every or settings.logger.wandb:
        watchers.append(Recorder(folder.path, settings.eval.video_every, folder.steps))
    if settings.logger.tensorboard:
        watchers.append(TensorBoard(folder.path, folder.records))
    if settings.logger.wandb:
        watchers.append(Wandb(folder.path, settings))
    return watchers


def _name(settings: Settings) -> str:
    return f"{settings.env.id} {settings.agent.name} seed {settings.seed}"


def _command(verb: str, settings: Settings, folder: RunFolder) -> str:
    expert = settings.demonstrations.expert if verb == "resume" else None
    return shlex.join(["her", verb, str(folder.path), *code_named_by(settings.env.id, expert)])
