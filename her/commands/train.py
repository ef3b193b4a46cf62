"""`her train`: the Hydra application."""

import os
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig

from her.commands.hydra_app import run_hydra
from her.launch import start
from her.sweep import sweep_job


def job(config: DictConfig) -> float | None:
    hydra: Any = HydraConfig.get()
    os.chdir(hydra.runtime.cwd)  # relative paths and the user's modules are where they typed them
    if hydra.mode == RunMode.MULTIRUN:
        return sweep_job(config, hydra)
    start(config, hydra, Path(hydra.runtime.output_dir))
    return None


def main(arguments: list[str]) -> None:
    run_hydra(job, "config", arguments)
