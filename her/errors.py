"""Failures that are explained in a line or two, without a traceback."""


class HerError(Exception):
    """Bad input, or a run that cannot go on. The message names the cause."""


class Interrupted(KeyboardInterrupt):
    """A signal stopped the run, which saved a checkpoint first."""
