"""Continues one run in its own folder."""

import contextlib
import dataclasses
import logging
from collections.abc import Sequence
from pathlib import Path

import joblib

from her.config import to_settings
from her.errors import HerError, Interrupted
from her.launch import write_config
from her.runs.folder import RunFolder, locked
from her.runs.reading import read_config, read_metrics, read_summary
from her.runs.terminal import log_to_terminal
from her.settings import Settings
from her.signals import StopRequest

log = logging.getLogger(__name__)
CHANGEABLE = (
    "train.steps",
    "train.stop_at",
    "train.threads",
    "train.simulator_timeout",
    "checkpoint.every",
    "eval.video_every",
    "device",
)


def is_done(run: Path, settings: Settings) -> bool:
    summary, stop_at = read_summary(run), settings.train.stop_at
    if summary["status"] != "finished":
        return False
    confirmed = max((r.get("eval/confirmed_success", 0) for r in read_metrics(run)[-1:]), default=0)
    return bool(summary["steps"] >= settings.train.steps or (stop_at and confirmed >= stop_at))


def resume_run(
    run: Path, overrides: Sequence[str], cores: int | None = None, flag: Path | None = None
) -> None:
    """`flag`, a sweep's way to stop this job, also marks it as one of a sweep."""
    from her.job import run_job

    log_to_terminal()
    with StopRequest(flag) as stop, locked(run):
        settings = to_settings(read_config(run), overrides)
        if is_done(run, settings):
            log.info("%s has finished; train.steps=N and train.stop_at=null extend it.", run)
            return

        def claim() -> None:
            if overrides:
                write_config(dataclasses.asdict(settings), run)

        cores = cores or settings.train.threads or joblib.cpu_count()
        with contextlib.suppress(*([Interrupted] if flag else [])):
            run_job(settings, run, cores, stop, claim, in_sweep=flag is not None)


def mark_failed(run: Path, cause: str) -> None:
    """For a run that could not say so itself. A live one is left alone."""
    with contextlib.suppress(HerError), locked(run):
        summary, folder = read_summary(run), RunFolder(run)
        if summary["status"] != "finished":
            folder.recall(summary)
            folder.summarise("failed", cause)
