"""Failures that are explained in a line or two, without a traceback."""

import importlib.util


class HerError(Exception):
    """Bad input, or a run that cannot go on. The message names the cause."""


class Interrupted(KeyboardInterrupt):
    """A signal stopped the run, which saved a checkpoint first."""


def require(module: str, feature: str, extra: str) -> None:
    if importlib.util.find_spec(module) is None:
        raise HerError(f"{feature} needs {module}; in a clone, run: pip install '.[{extra}]'")
