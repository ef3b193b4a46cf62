"""One run, as a report sees it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from her.envs.base import Array
from her.errors import HerError
from her.runs.reading import Record, read_config, read_metrics, read_summary, setting_of

NO_RESULT = -1e9  # the objective of a run without any return to show


@dataclass
class Run:
    path: Path
    config: dict[str, Any]  # what it learns with, by dotted key
    seed: int | None
    summary: Record
    records: list[Record]

    @classmethod
    def read(cls, path: Path) -> Run:
        """A run that cannot be read is kept, as `damaged`."""
        run = cls(path, {}, None, {}, [])
        try:
            config = read_config(path)
            run.config, run.seed = setting_of(config), config.get("seed")
            run.summary, run.records = read_summary(path), read_metrics(path)
        except HerError as error:
            run.summary = {"status": "damaged", "error": str(error)}
        return run

    @property
    def status(self) -> str:
        return str(self.summary["status"])

    def series(self, key: str, against: str = "step") -> tuple[Array, Array]:
        points = [(record[against], record[key]) for record in self.records if key in record]
        x, y = np.array(points, float).reshape(-1, 2).T
        return x, y

    def last(self, key: str) -> float | None:
        values = self.series(key)[1]
        return float(values[-1]) if len(values) else None

    def until(self, target: float, unit: str) -> float:
        """The `step` or `seconds` at which success first reached `target`; infinite if never.

        Where further episodes checked an evaluation, theirs is the word that counts.
        """
        for record in self.records:
            if (
                min(record.get("eval/success", 0), record.get("eval/confirmed_success", 1))
                >= target
            ):
                return float(record[unit])
        return math.inf

    def area(self, budget: float, key: str = "eval/success") -> float:
        """The mean of a curve over `budget` steps. After a failure, success counts as 0."""
        steps, values = self.series(key)
        if not len(steps):
            return 0.0
        rest = 0.0 if self.status == "failed" and key == "eval/success" else values[-1]
        widths = np.diff(np.minimum(steps, budget), prepend=0, append=budget)
        return float(widths @ [*values, rest] / budget)

    def objective(self, kind: str, target: float, budget: int) -> float:
        """Higher is better. `steps` is minus the steps to `target`: twice the budget if never."""
        if self.last("eval/success") is None and self.last("eval/return") is not None:
            return self.area(budget, "eval/return") if self.status == "finished" else NO_RESULT
        if kind == "steps":
            return -min(self.until(target, "step"), 2 * budget)
        return self.area(budget) if self.records else NO_RESULT


def differing(configs: Sequence[dict[str, Any]]) -> list[str]:
    keys = dict.fromkeys(key for config in configs for key in config)
    return [key for key in keys if len({str(config.get(key)) for config in configs}) > 1]
