"""Runs a function as a Hydra application whose errors are ours to word."""

import functools
import os
import sys
from collections.abc import Callable
from typing import Any

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig

from her import sweep
from her.config import CONFIGS, explained, register
from her.errors import HerError

# The code that a config may have Hydra run.
CALLBACKS = ["her.sweep.SweepCallback", "hydra.experimental.callbacks.*", "hydra_plugins.*"]


def run_hydra(job: Callable[[DictConfig], Any], config: str, arguments: list[str]) -> None:
    @functools.wraps(job)
    def worded(config: DictConfig) -> Any:
        try:
            return job(config)
        except HerError as error:
            if HydraConfig.get().mode == RunMode.MULTIRUN:
                raise
            raise _Refusal(error) from None

    register()
    os.environ["HYDRA_FULL_ERROR"] = "1"  # makes Hydra raise, rather than print and exit
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    sys.argv[1:] = arguments
    try:
        with sweep.ending, explained():
            hydra.main(f"pkg://{CONFIGS}", config, execution_whitelist=CALLBACKS)(worded)()
    except _Refusal as refusal:
        raise refusal.args[0] from refusal.args[0].__cause__
    except OSError as error:
        if error.filename is None:
            raise
        raise HerError(f"hydra.run.dir: cannot write {error.filename}: {error.strerror}") from error


class _Refusal(BaseException):
    """Carries an error past Hydra, which would put a line of its own before it."""
