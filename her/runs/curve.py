"""Draws a run's learning curve."""

import io
from pathlib import Path

from her.networks.policy import Policy
from her.runs.files import write_atomically
from her.runs.reading import Record, read_metrics


class Curve:
    def __init__(self, run: Path, title: str) -> None:
        self.run, self.title = run, title

    def advance(self, steps: int) -> None: ...

    def record(self, record: Record, policy: Policy) -> None: ...

    def close(self, summary: Record) -> None:
        from matplotlib.figure import Figure

        records = read_metrics(self.run)
        measure = "success" if any("train/success" in record for record in records) else "return"
        figure = Figure(figsize=(6.4, 3.6))
        figure.subplots_adjust(left=0.13, right=0.96, bottom=0.14)
        axes = figure.subplots()
        for part, label in (("eval", "evaluation"), ("train", "training, with exploration")):
            rows = [record for record in records if f"{part}/{measure}" in record]
            values = [row[f"{part}/{measure}"] for row in rows]
            axes.plot([row["step"] for row in rows], values, ".-", label=label)
        axes.set_title(self.title, parse_math=False)
        axes.set(xlabel="environment steps", ylabel=measure, xlim=(0, None))
        if measure == "success":
            axes.set_ylim(-0.02, 1.02)
        axes.grid(alpha=0.3)
        axes.legend()
        picture = io.BytesIO()
        figure.savefig(picture, dpi=120)
        write_atomically(self.run / "curve.png", picture.getvalue())
