"""Runs a function as a Hydra application whose errors are ours to word."""

import os
import sys
from collections.abc import Callable
from typing import Any

import hydra
from omegaconf import DictConfig

from her.config import CONFIGS, explained, register


def run_hydra(job: Callable[[DictConfig], Any], config: str, arguments: list[str]) -> None:
    register()
    os.environ["HYDRA_FULL_ERROR"] = "1"  # makes Hydra raise, rather than print and exit
    sys.argv[1:] = arguments
    with explained():
        hydra.main(f"pkg://{CONFIGS}", config, version_base="1.3")(job)()
