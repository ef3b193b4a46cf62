"""A sweep's jobs: written down before any starts, each run in a process of its own."""

import contextlib
import functools
import logging
import os
import shlex
import signal
import statistics
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, wait
from pathlib import Path
from typing import Any

import joblib
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.experimental.callback import Callback
from omegaconf import DictConfig, open_dict

from her.config import resolved, to_settings
from her.errors import HerError
from her.launch import share_of_cores, write_config
from her.report.runs import Run
from her.report.tables import print_jobs
from her.runs.reading import find_runs, is_run, read_config
from her.runs.terminal import log_to_terminal
from her.settings import code_named_by
from her.signals import STOP_SIGNALS, StopRequest
from her.workers import settle_in, start_workers

log = logging.getLogger(__name__)
STOP_FLAG = ".stop"
ending = contextlib.ExitStack()  # Hydra calls no callback when a launcher raises; this always runs


class SweepCallback(Callback):
    """Serves new sweeps, and `her resume`, whose config holds only a `job` number."""

    def on_multirun_start(self, config: DictConfig, **kwargs: Any) -> None:
        folder, launcher = Path(config.hydra.sweep.dir).absolute(), config.hydra.launcher
        # Hydra turns any ordinary exception from a callback into a warning.
        if is_run(folder) or (folder / "multirun.yaml").exists():
            raise SystemExit(
                f"hydra.sweep.dir: {folder} is in use; choose another, or `her resume` it"
            )
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise SystemExit(f"hydra.sweep.dir: cannot make {folder}: {error.strerror}") from None
        if "job" not in config:
            _plan(config, folder)
            ending.enter_context(closing_table(folder))
        # A cluster's jobs outlive the terminal that submitted them.
        signals = [signal.SIGINT, signal.SIGTERM] if _is_slurm(launcher) else STOP_SIGNALS
        ending.enter_context(StopRequest(folder / STOP_FLAG, signals))
        # An idle joblib worker that died of Ctrl-C would take the busy ones with it, unsaved.
        sheltered = functools.partial(
            joblib.parallel.LokyBackend, initializer=settle_in, initargs=(os.getpid(),)
        )
        joblib.register_parallel_backend("loky", sheltered)


def _plan(config: DictConfig, folder: Path) -> None:
    """Writes each job's config, so that `her resume` knows of jobs that never started."""
    sweeper = config.hydra.sweeper
    if not sweeper._target_.endswith("BasicSweeper"):
        return  # a search chooses its jobs as it goes
    loader = GlobalHydra.instance().config_loader()
    swept = [f"{key}={values}" for key, values in (sweeper.params or {}).items()]
    overrides = OverridesParser.create(loader).parse_overrides(
        [*swept, *config.hydra.overrides.task]
    )
    jobs = []
    # Hydra reports a job that cannot be composed, before it starts any.
    with contextlib.suppress(Exception):
        for number, choice in enumerate(BasicSweeper.split_arguments(overrides, None)[0]):
            job = loader.load_sweep_config(config, choice)
            with open_dict(job):
                job.hydra.job.num = number
            jobs.append((resolved(job), folder / str(job.hydra.sweep.subdir), job.hydra))
    for job_config, path, hydra in jobs:
        with contextlib.suppress(HerError):  # the job will find the same, and say so
            _claim(job_config, path, hydra)


def _claim(config: dict[str, Any], path: Path, hydra: DictConfig) -> list[Path]:
    """A job's run folders, one for each seed. A requeued job finds its own there."""
    seeds = range(config["seed"], config["seed"] + max(1, config["search"]["seeds"]))
    runs = {path / f"seed{seed}" if len(seeds) > 1 else path: seed for seed in seeds}
    for run, seed in runs.items():
        if not is_run(run):
            write_config(config | {"seed": seed}, run, hydra)
        elif read_config(run) != config | {"seed": seed}:
            raise HerError(f"hydra.sweep.subdir: {run} already holds another run")
    return list(runs)


def sweep_job(config: DictConfig, hydra: DictConfig) -> float:
    """Returns the objective for a sweeper to maximise. A failed run scores as one that never
    succeeded, so that it neither ends the sweep nor drops out of the mean.
    """
    values = resolved(config)
    runs = _claim(values, Path(hydra.runtime.output_dir), hydra)
    jobs = hydra.sweeper.get("n_jobs") or len(list(Path(hydra.sweep.dir).glob("[!.]*/")))
    for run in runs:
        supervise(run, hydra, jobs)
    search, budget = values["search"], values["train"]["steps"]
    scores = [
        Run.read(run).objective(search["objective"], search["target"], budget) for run in runs
    ]
    return statistics.fmean(scores)


def supervise(run: Path, hydra: DictConfig, jobs: int, overrides: Sequence[str] = ()) -> None:
    """Trains `run` in a new process, so that even a crash of its simulator ends only this job."""
    from her.resume import mark_failed, resume_run

    log_to_terminal()
    sweep_stop = StopRequest(Path(hydra.sweep.dir) / STOP_FLAG)
    if sweep_stop:
        return
    (run / STOP_FLAG).unlink(missing_ok=True)
    with StopRequest(run / STOP_FLAG) as stop, start_workers(1) as worker:
        try:
            cores = share_of_cores(to_settings(read_config(run), overrides), hydra, jobs)
            job = worker.submit(resume_run, run, overrides, cores, run / STOP_FLAG)
            while not wait([job], timeout=0.2).done:
                if sweep_stop:
                    stop.pass_on()
            job.result()
        except Exception as error:
            cause = "its process died" if isinstance(error, BrokenExecutor) else str(error)
            log.error("%s failed: %s", run.name, cause or repr(error))
            mark_failed(run, cause or repr(error))
        finally:
            worker.stop()
            (run / STOP_FLAG).unlink(missing_ok=True)
    if stop.received and _is_slurm(hydra.launcher):
        raise SystemExit(1)  # with no result, the sweep waits for Slurm to start this job again


def _is_slurm(launcher: DictConfig) -> bool:
    return "partition" in launcher


@contextlib.contextmanager
def closing_table(folder: Path) -> Iterator[None]:
    """Ends a sweep with a table of its jobs, and with an error unless all have finished."""
    try:
        yield
    finally:
        runs = [Run.read(path) for path in find_runs(folder)]
        if runs:
            print_jobs(runs, folder)
    if unfinished := [run for run in runs if run.status != "finished"]:
        sources = (
            (r.config.get("env.id", ""), r.config.get("demonstrations.expert")) for r in runs
        )
        imports = sorted({named for source in sources for named in code_named_by(*source)})
        raise HerError(
            f"{len(unfinished)} of {len(runs)} jobs did not finish."
            f" To continue: {shlex.join(['her', 'resume', str(folder), *imports])}"
        )
    print(f"Next: her report {shlex.quote(str(folder))} --out report.html")
