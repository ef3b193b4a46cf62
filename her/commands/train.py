"""`her train`: the Hydra application."""

import os
from pathlib import Path

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from her.commands.hydra_app import run_hydra
from her.launch import start


def job(config: DictConfig) -> float | None:
    hydra = HydraConfig.get()
    os.chdir(hydra.runtime.cwd)  # relative paths and the user's modules are where they typed them
    start(config, hydra, Path(hydra.runtime.output_dir))  # type: ignore[arg-type]
    return None


def main(arguments: list[str]) -> None:
    run_hydra(job, "config", arguments)
