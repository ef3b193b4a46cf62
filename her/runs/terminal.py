"""Progress for people: a bar on a terminal, plain lines in a pipe and in `her.log`."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rich import progress
from rich.console import Console

from her.networks.policy import Policy
from her.runs.reading import Record

log = logging.getLogger("her")
console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


class _ConsoleHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if not getattr(record, "file_only", False):
            console.print(record.getMessage())


def log_to_terminal() -> None:
    if not any(isinstance(handler, _ConsoleHandler) for handler in log.handlers):
        log.addHandler(_ConsoleHandler())
        log.setLevel(logging.INFO)
        log.propagate = False


@contextmanager
def log_to_file(path: Path) -> Iterator[None]:
    handler = logging.FileHandler(path, encoding="utf-8")
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
        handler.close()


def describe(record: Record) -> str:
    shown = {
        "eval/success": "success {:4.0%}",
        "eval/confirmed_success": "confirmed {:4.0%}",
        "eval/return": "return {:7.1f}",
        "eval/q": "Q {:6.1f}",
        "train/success": "training success {:4.0%}",
    }
    return "  ".join(form.format(record[key]) for key, form in shown.items() if key in record)


class Terminal:
    def __init__(self, name: str, steps: int, budget: int, bar: bool) -> None:
        self.name, self.shows_bar = name, bar and console.is_terminal
        self.bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TextColumn("{task.fields[result]}  {task.fields[speed]:,.0f} steps/s"),
            progress.TimeRemainingColumn(),
            console=console,
            refresh_per_second=4,
            disable=not self.shows_bar,
        )
        self.task = self.bar.add_task(name, total=budget, completed=steps, result="", speed=0)
        self.bar.start()

    def advance(self, steps: int) -> None:
        self.bar.update(self.task, completed=steps, speed=self.bar.tasks[0].speed or 0)

    def record(self, record: Record, policy: Policy) -> None:
        line = f"step {record['step']:>7,}  {record['seconds']:6.1f} s  {describe(record)}"
        log.info("%s  %s", self.name, line, extra={"file_only": self.shows_bar})
        headline = "eval/success" if "eval/success" in record else "eval/return"
        self.bar.update(self.task, result=describe({k: record[k] for k in record if k == headline}))

    def close(self, summary: Record) -> None:
        if self.shows_bar:
            self.advance(summary.get("steps", 0))
            self.bar.stop()
