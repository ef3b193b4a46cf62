"""Draws where a policy's goals succeed and fail."""

import io
from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure


def draw_goal_map(rows: Sequence[dict[str, Any]], title: str) -> bytes:
    """A PNG of goals and starts from above, and of goals from the side if their height varies."""
    views = [("goal", "x", "y", "goals from above"), ("start", "x", "y", "starts from above")]
    heights = [row.get("goal_z", 0) for row in rows]
    if max(heights) - min(heights) > 0.01:
        views.insert(1, ("goal", "x", "z", "goals from the side"))
    figure = Figure(figsize=(4.5 * len(views), 4.8), layout="constrained")
    figure.suptitle(title, parse_math=False)
    for axes, (point, across, up, heading) in zip(
        figure.subplots(1, len(views)), views, strict=True
    ):
        for success, name, style in (
            (1, "succeeded", {"marker": ".", "color": "tab:blue", "alpha": 0.4}),
            (0, "failed", {"marker": "x", "color": "tab:red"}),
            (None, "success not reported", {"marker": ".", "color": "grey"}),
        ):
            if chosen := [row for row in rows if row.get("success") == success]:
                x, y = ([row[f"{point}_{axis}"] for row in chosen] for axis in (across, up))
                axes.scatter(x, y, label=f"{name} ({len(chosen):,})", **style)
        axes.set(title=heading, xlabel=across, ylabel=up)
        axes.set_aspect("equal", "datalim")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=110)
    return picture.getvalue()
