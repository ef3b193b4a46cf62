"""Goal-conditioned robot manipulation with hindsight experience replay."""

import importlib
from typing import TYPE_CHECKING, Any

from her.errors import HerError

if TYPE_CHECKING:
    from her.envs.gym import make_env
    from her.launch import train
    from her.runs.policies import load_policy

__all__ = ["HerError", "load_policy", "make_env", "train"]
_HOMES = {"train": "her.launch", "load_policy": "her.runs.policies", "make_env": "her.envs.gym"}


def __getattr__(name: str) -> Any:
    """Imports on first use, so that the command line answers at once."""
    if name not in _HOMES:
        raise AttributeError(f"module 'her' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)
