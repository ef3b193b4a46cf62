"""`her eval`: scores a policy on the unmodified environment."""

import csv
import io
import json
import math
import statistics
from pathlib import Path
from typing import Any

import numpy as np

from her.data import Episodes
from her.errors import HerError
from her.runs.files import check_output, write_atomically
from her.trial import open_policy, play_seeds

Z = statistics.NormalDist().inv_cdf(0.975)
type Row = dict[str, Any]


def main(
    policy: str,
    overrides: list[str],
    episodes: int,
    seed: int,
    as_json: bool,
    out: Path | None,
    picture: Path | None,
) -> None:
    check_output("--out", out, ".csv", ".json")
    check_output("--map", picture, ".png")
    loaded = open_policy(policy, overrides)
    if picture and loaded.spec.goal_size not in (2, 3):
        raise HerError(f"--map needs goals that are positions, which {loaded.task.id} lacks")
    seeds = range(seed, seed + episodes)
    played = (row for batch in play_seeds(loaded, seeds) for row in _rows(batch))
    rows = [{"seed": number, **row} for number, row in zip(seeds, played, strict=True)]

    result = {"task": loaded.task.id, "episodes": episodes, "seed": seed, **_summary(rows)}
    print(json.dumps(result) if as_json else _sentence(result))
    if out:
        write_atomically(out, json.dumps(rows) if out.suffix.lower() == ".json" else _csv(rows))
    if picture:
        from her.report.goal_map import draw_goal_map

        write_atomically(picture, draw_goal_map(rows, _sentence(result).partition(", return")[0]))


def wilson_interval(successes: int, trials: int) -> list[float]:
    """95%. Unlike the usual one, it stays honest near 0 and 1."""
    middle = (successes + Z**2 / 2) / (trials + Z**2)
    reach = Z * math.sqrt(successes * (trials - successes) / trials + Z**2 / 4) / (trials + Z**2)
    return [max(0.0, middle - reach), min(1.0, middle + reach)]


def _rows(episodes: Episodes) -> list[Row]:
    columns = {"return": episodes.returns, "steps": episodes.length}
    if not np.isnan(episodes.final_success).all():
        columns["success"] = (episodes.final_success == 1).astype(int)
        columns["success_any_step"] = (episodes.success == 1).any(axis=1).astype(int)
    start, (end, goal) = episodes.first.achieved_goal, episodes.last[1:3]
    if goal.size:
        columns["distance"] = np.linalg.norm(end - goal, axis=1)
    if goal.shape[1] <= 3:
        for name, points in (("goal", goal), ("start", start), ("end", end)):
            columns |= {f"{name}_{axis}": line for axis, line in zip("xyz", points.T, strict=False)}
    lines = (
        line.astype(float).round(6) if line.dtype.kind == "f" else line for line in columns.values()
    )
    return [
        dict(zip(columns, row, strict=True))
        for row in zip(*(line.tolist() for line in lines), strict=True)
    ]


def _summary(rows: list[Row]) -> Row:
    returns = np.array([row["return"] for row in rows])
    summary = {"success": None, "return_mean": returns.mean(), "return_std": returns.std()}
    if "success" in rows[0]:
        successes = sum(row["success"] for row in rows)
        summary["success"] = successes / len(rows)
        summary["success_interval"] = wilson_interval(successes, len(rows))
        summary["success_any_step"] = statistics.fmean(row["success_any_step"] for row in rows)
    return summary


def _sentence(result: Row) -> str:
    parts = [f"return {result['return_mean']:.1f} ± {result['return_std']:.1f}"]
    if result["success"] is not None:
        low, high = result["success_interval"]
        parts.insert(0, f"success {result['success']:.1%} (95% interval {low:.1%} to {high:.1%})")
    return f"{result['task']}, {result['episodes']:,} episodes: {', '.join(parts)}"


def _csv(rows: list[Row]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()
