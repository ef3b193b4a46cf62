"""Failures that are explained in a line or two, without a traceback."""

import importlib.util


class HerError(Exception):
    """Bad input, or a run that cannot go on. The message names the cause."""


class Interrupted(KeyboardInterrupt):
    """A signal stopped the run, which saved a checkpoint first."""


def lacking(extra: str, feature: str) -> str:
    return f"{feature} needs the {extra} extra; in a clone, run: pip install '.[{extra}]'"


def require(module: str, feature: str, extra: str) -> None:
    if importlib.util.find_spec(module) is None:
        raise HerError(lacking(extra, feature))
