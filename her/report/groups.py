"""Runs grouped by setting, with statistics over their seeds.

No run leaves an average. One that ended early keeps its last value, one without any evaluation
has a success of 0, and one that never reached the target takes infinitely long.
"""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from her.envs.base import Array
from her.report.runs import Run, differing

CURVES = ("eval/success", "eval/return", "loss/critic", "loss/actor")
HEADLINE_KEYS = ("env.name", "recipe", "agent.name")  # each brings many other keys with it
POINTS = 100
RESAMPLES = 500
type Row = dict[str, Any]


def compare(runs: Sequence[Run], target: float) -> list[Row]:
    """One row for each setting, ranked within its task."""
    grouped = defaultdict(list)
    for run in runs:
        grouped[json.dumps(run.config, sort_keys=True, default=str)].append(run)
    groups = list(grouped.values())
    labels = _labels([group[0].config for group in groups])
    rows = [_row(label, group, target) for label, group in zip(labels, groups, strict=True)]
    rows.sort(key=_merit)
    ranks: Counter[str] = Counter()
    for row in rows:
        ranks[row["task"]] += 1
        row["rank"] = ranks[row["task"]]
    return rows


def _merit(row: Row) -> tuple[str, float, float, float]:
    return (
        row["task"],
        row["steps_to_target"] or math.inf,
        -(row["success"] or 0),
        math.inf if row["return"] is None else -row["return"],
    )


def _labels(configs: list[dict[str, Any]]) -> list[str]:
    """Names each setting by its task, recipe and agent, and by what differs among those alike."""

    def family(config: dict[str, Any]) -> tuple[str, ...]:
        return tuple(str(config.get(key)) for key in HEADLINE_KEYS)

    families = defaultdict(list)
    for config in configs:
        families[family(config)].append(config)
    headline = [key for key in differing(configs) if key in HEADLINE_KEYS]
    shown = {name: headline + differing(members) for name, members in families.items()}
    return [
        " ".join(f"{key}={config.get(key)}" for key in shown[family(config)])
        or str(config.get("env.name"))
        for config in configs
    ]


def _row(label: str, runs: list[Run], target: float) -> Row:
    steps = [run.until(target, "step") for run in runs]
    minutes = [run.until(target, "seconds") / 60 for run in runs]
    successes, returns = (
        [run.last(f"eval/{key}") for run in runs] for key in ("success", "return")
    )
    has_success = any(success is not None for success in successes)
    success = _band(np.array([[value or 0.0] for value in successes]))
    return {
        "setting": label,
        "task": str(runs[0].config.get("env.id", "unknown")),
        "seeds": len(runs),
        "statuses": dict(Counter(run.status for run in runs)),
        "solved": sum(map(math.isfinite, steps)) if has_success else None,
        "steps_to_target": _finite(np.median(steps)),
        "minutes_to_target": _finite(np.median(minutes)),
        "success": success["mean"][0] if has_success else None,
        "success_interval": [success["low"][0], success["high"][0]] if has_success else None,
        "return": None if None in returns else float(np.mean(np.array(returns))),
        "runs": [
            {
                "path": str(run.path),
                "seed": run.seed,
                "status": run.status,
                "error": run.summary.get("error"),
                "steps": run.summary.get("steps", 0),
                "success": last,
                "steps_to_target": _finite(needed),
            }
            for run, last, needed in zip(runs, successes, steps, strict=True)
        ],
        "curves": {key: curve for key in CURVES if (curve := _curve(runs, key))},
    }


def _curve(runs: list[Run], key: str) -> Row | None:
    series = [run.series(key) for run in runs]
    grid = np.unique(np.concatenate([steps for steps, _ in series]))
    if not len(grid):
        return None
    grid = grid[np.unique(np.linspace(0, len(grid) - 1, POINTS).round().astype(int))]
    # A loss or a return has no natural stand-in; `runs` says how many the curve is made of.
    lines = [
        np.interp(grid, steps, values) if len(steps) else np.zeros(len(grid))
        for steps, values in series
        if len(steps) or key == "eval/success"
    ]
    return {"step": grid.tolist(), "runs": len(lines), **_band(np.array(lines))}


def _band(values: Array) -> dict[str, list[float]]:
    """The mean over [seeds, points], and its 95% percentile bootstrap interval."""
    seeds = len(values)
    low = high = values[0]
    if seeds > 1:
        picks = np.random.default_rng(0).multinomial(seeds, np.full(seeds, 1 / seeds), RESAMPLES)
        low, high = np.percentile(picks @ values / seeds, [2.5, 97.5], axis=0)
    band = {"mean": values.mean(axis=0), "low": low, "high": high}
    return {name: line.round(6).tolist() for name, line in band.items()}


def _finite(value: Any) -> float | None:
    return float(value) if math.isfinite(value) else None
