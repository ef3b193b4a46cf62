"""Turns Ctrl-C, SIGTERM and Slurm's warning into a request to stop at a safe point."""

import signal
import threading
from collections.abc import Sequence
from pathlib import Path
from types import FrameType
from typing import Any, Self

STOP_SIGNALS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2


class StopRequest:
    """True once a signal came, or `flag` exists. A second Ctrl-C stops at once.

    A signal also creates `flag`, which is how the request reaches other processes and machines.
    """

    def __init__(self, flag: Path | None = None, signals: Sequence[int] = STOP_SIGNALS) -> None:
        self.flag, self.signals = flag, signals
        self.received: list[int] = []
        self.previous: dict[int, Any] = {}

    def __bool__(self) -> bool:
        return bool(self.received) or (self.flag is not None and self.flag.exists())

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            # A signal that is ignored, as under nohup, stays so.
            heeded = [n for n in self.signals if signal.getsignal(n) is not signal.SIG_IGN]
            self.previous = {number: signal.signal(number, self.note) for number in heeded}
        return self

    def __exit__(self, *error: object) -> None:
        for number, handler in self.previous.items():
            signal.signal(number, handler)
        # Whoever listened before hears of it now: that is how submitit requeues a job.
        for number in set(self.received):
            handler = self.previous[number]
            if callable(handler) and handler is not signal.default_int_handler:
                signal.raise_signal(number)

    def note(self, number: int, frame: FrameType | None) -> None:
        if number == signal.SIGINT and number in self.received:
            raise KeyboardInterrupt
        self.received.append(number)
        self.pass_on()

    def pass_on(self) -> None:
        if self.flag:
            self.flag.touch()
