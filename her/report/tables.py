"""The cells of a report's tables, and their form on a terminal."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from her.report.runs import Run, differing

type Cells = dict[str, str]


def shown(value: float | None, form: str, missing: str = "-") -> str:
    return missing if value is None else format(value, form)


def ranking(rows: Sequence[dict[str, Any]]) -> list[Cells]:
    def cells(row: dict[str, Any]) -> Cells:
        has_success = row["solved"] is not None
        never, interval = "never" if has_success else "-", row["success_interval"]
        spread = f" ({interval[0]:.0%}-{interval[1]:.0%})" if interval and row["seeds"] > 1 else ""
        return {
            "rank": str(row["rank"]),
            "setting": row["setting"],
            "runs": ", ".join(f"{count} {status}" for status, count in row["statuses"].items()),
            "solved": f"{row['solved']} of {row['seeds']}" if has_success else "-",
            "steps": shown(row["steps_to_target"], ",.0f", never),
            "minutes": shown(row["minutes_to_target"], ".1f", never),
            "success": shown(row["success"], ".0%") + spread,
            "return": shown(row["return"], ".1f"),
        }

    return [cells(row) for row in rows]


def print_table(rows: Sequence[Cells]) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 1000  # one line for each row, for grep
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for heading in rows[0]:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(
            *("".join(c if c.isprintable() else " " for c in cell) for cell in row.values())
        )
    console.print(table)


def print_jobs(runs: Sequence[Run], sweep: Path) -> None:
    keys = differing([run.config for run in runs])
    print_table(
        [
            {
                "job": str(run.path.relative_to(sweep)),
                **{key: str(run.config.get(key)) for key in (keys if len(keys) <= 5 else [])},
                "status": run.status,
                "steps": f"{run.summary.get('steps', 0):,}",
                "success": shown(run.last("eval/success"), ".0%"),
                "return": shown(run.last("eval/return"), ".1f"),
                "seconds": shown(run.summary.get("seconds"), ".0f"),
                "error": run.summary.get("error") or "",
            }
            for run in runs
        ]
    )
