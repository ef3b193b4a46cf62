"""A run's folder, which one process at a time may write."""

import json
import logging
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

from filelock import FileLock, Timeout

from her.errors import HerError
from her.networks.policy import Policy
from her.runs.checkpoint import Checkpoint, State
from her.runs.files import FORMAT, write_atomically
from her.runs.policies import save_policy, versions
from her.runs.reading import Record, read_metrics

log = logging.getLogger(__name__)


class Watcher(Protocol):
    """A view of the run. None can stop or alter it: one that fails is dropped."""

    def advance(self, steps: int) -> None: ...

    def record(self, record: Record, policy: Policy) -> None: ...

    def close(self, summary: Record) -> None: ...


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """The system frees this lock when its holder dies, however that happens."""
    lock = FileLock(path / ".lock")
    try:
        (path / ".lock").touch()  # the lock would take an unwritable folder for a busy one
        lock.acquire(timeout=0.2)
    except Timeout:
        raise HerError(f"{path} is in use by a live run") from None
    except OSError as error:
        raise HerError(f"hydra.run.dir: cannot write in {path}: {error.strerror}") from error
    try:
        yield
    finally:
        lock.release()


class RunFolder:
    def __init__(self, path: Path, started: float | None = None) -> None:
        self.path, self.metrics = path, path / "metrics.jsonl"
        self.checkpoint = Checkpoint(path / "checkpoint")
        self.watchers: list[Watcher] = []
        self.machine: dict[str, Any] = {}
        self.records: list[Record] = []
        self.steps = self.updates = 0
        self.started = started or time.monotonic()

    @property
    def seconds(self) -> float:
        return round(time.monotonic() - self.started, 3)

    def stamp(self, steps: int, updates: int) -> Record:
        self.steps, self.updates = steps, updates
        record: Record = {"step": steps, "updates": updates, "seconds": self.seconds}
        return record | {"time/steps_per_second": round(steps / record["seconds"], 1)}

    def advance(self, steps: int, updates: int) -> None:
        self.steps, self.updates = steps, updates
        self._tell("advance", steps)

    def record(self, record: Record, policy: Policy) -> None:
        with self.metrics.open("a") as file:
            file.write(json.dumps(record, allow_nan=False) + "\n")
            file.flush()
            os.fsync(file.fileno())
        self.records.append(record)
        if (count := len(self.records)) & (count - 1) == 0:  # the 1st, 2nd, 4th, 8th...
            (self.path / "stages").mkdir(exist_ok=True)
            save_policy(self.path / "stages" / f"{record['step']:09}.safetensors", policy)
        self.summarise("running")
        self._tell("record", record, policy)

    def save_policy(self, which: str, policy: Policy) -> None:
        save_policy(self.path / f"policy_{which}.safetensors", policy)

    def save_checkpoint(self, trainer: State) -> None:
        own = {"lines": len(self.records), "seconds": self.seconds, "machine": self.machine}
        self.checkpoint.save({"trainer": trainer, **own})

    def rewind(self, saved: State | None) -> None:
        """Forgets the metrics after the checkpoint: the run will write them again."""
        lines = saved["lines"] if saved else 0
        self.records = read_metrics(self.path)[:lines]
        if len(self.records) < lines:
            raise HerError(f"{self.metrics} is damaged: the checkpoint expects {lines} lines")
        write_atomically(self.metrics, "".join(json.dumps(r) + "\n" for r in self.records))
        self.started -= saved["seconds"] if saved else 0

    def recall(self, summary: Record) -> None:
        """Takes over what a run that is gone last said of itself."""
        self.steps, self.updates = summary.get("steps", 0), summary.get("updates", 0)
        self.records, self.machine = read_metrics(self.path), summary.get("machine", {})
        self.started -= summary.get("seconds", 0)

    def summarise(self, status: str, error: str | None = None) -> Record:
        last = self.records[-1] if self.records else {}
        summary = {
            "status": status,
            "steps": self.steps,
            "updates": self.updates,
            "seconds": self.seconds,
            "success": last.get("eval/success"),
            "return": last.get("eval/return"),
            "error": error,
            "format": FORMAT,
            "versions": versions(),
            "machine": self.machine,
        }
        write_atomically(self.path / "summary.json", json.dumps(summary, indent=2) + "\n")
        return summary

    def close(self, status: str, error: str | None = None) -> None:
        summary = {"status": status}
        try:
            summary = self.summarise(status, error)
        finally:
            self._tell("close", summary)

    def _tell(self, event: str, *details: Any) -> None:
        for watcher in list(self.watchers):
            try:
                getattr(watcher, event)(*details)
            except Exception as error:
                self.watchers.remove(watcher)
                log.warning("%s failed; training goes on: %s", type(watcher).__name__, error)
