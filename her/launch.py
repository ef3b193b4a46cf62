"""Starts runs from a composed config, alone or as the jobs of a sweep."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import joblib
import yaml
from omegaconf import DictConfig, OmegaConf

from her.config import compose, explained, to_settings
from her.errors import HerError
from her.runs.files import write_atomically
from her.runs.reading import CONFIG, is_live, is_run
from her.runs.terminal import log_to_terminal
from her.settings import Settings
from her.signals import StopRequest


def train(overrides: Sequence[str] = (), config_dir: str | Path | None = None) -> Path:
    """Trains as `her train` does with these overrides, and returns the run folder."""
    if isinstance(overrides, str):
        raise HerError(f"overrides must be a list, such as {overrides.split()}")
    config = compose(overrides, config_dir)
    with explained():
        path = Path(config.hydra.run.dir).absolute()
    start(config, config.hydra, path)
    return path


def start(config: DictConfig, hydra: DictConfig, path: Path) -> None:
    """Trains in `path`, which must not hold a run. A refused run leaves nothing behind."""
    log_to_terminal()
    with _removed_if_unused(path), StopRequest() as stop:
        settings = to_settings(config)
        if settings.search.seeds > 1:
            raise HerError("search.seeds is for sweeps; add -m")
        from her.job import run_job
        from her.runs.folder import locked

        with locked(path):
            if is_run(path) or (path / "multirun.yaml").exists():
                raise HerError(
                    f"hydra.run.dir: {path} already holds a run; choose another, or `her resume` it"
                )
            cores = share_of_cores(settings, hydra)
            run_job(
                settings, path, cores, stop, lambda: write_config(asdict(settings), path, hydra)
            )


def write_config(config: dict[str, Any], path: Path, hydra: DictConfig | None = None) -> None:
    """Hydra's usual record, with resolved values. The config comes last: it marks a run."""
    record = (path / CONFIG).parent
    record.mkdir(parents=True, exist_ok=True)
    if hydra:
        write_atomically(record / "hydra.yaml", OmegaConf.to_yaml({"hydra": hydra}))
        write_atomically(record / "overrides.yaml", OmegaConf.to_yaml(hydra.overrides.task))
    write_atomically(path / CONFIG, yaml.safe_dump(config, sort_keys=False))


def share_of_cores(settings: Settings, hydra: DictConfig, jobs: int = 0) -> int:
    """`train.threads`, or what the launcher leaves to each of a sweep's `jobs`."""
    if settings.train.threads:
        return settings.train.threads
    cores: int = joblib.cpu_count()
    launcher = hydra.launcher if jobs else DictConfig({})
    if "ray" in launcher:
        return min(cores, max(1, int(launcher.ray.remote.get("num_cpus", 1))))
    if granted := launcher.get("cpus_per_task"):
        return min(cores, int(granted))
    # submitit's local mode starts every job at once; joblib counts back from -1, all cores.
    at_once = (
        jobs
        if launcher.get("_target_", "").endswith("LocalLauncher")
        else launcher.get("n_jobs", 1)
    )
    at_once = min(jobs, cores + 1 + at_once if at_once < 0 else at_once)
    return max(1, cores // max(1, at_once))


@contextlib.contextmanager
def _removed_if_unused(path: Path) -> Iterator[None]:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise HerError(f"hydra.run.dir: cannot make {path}: {error.strerror}") from error
    try:
        yield
    finally:
        with contextlib.suppress(OSError):
            if os.listdir(path) == [".lock"] and not is_live(path):
                (path / ".lock").unlink()
            path.rmdir()
