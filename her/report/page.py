"""A report as one HTML page that needs no network."""

from collections.abc import Sequence
from importlib import resources
from typing import Any

import jinja2
from plotly.offline import get_plotlyjs

from her.report.tables import ranking, shown


def render(rows: Sequence[dict[str, Any]], target: float, refresh: int | None = None) -> str:
    source = resources.files("her.report").joinpath("page.html").read_text("utf-8")
    template = jinja2.Environment(autoescape=True).from_string(source)
    curves = [{"setting": row["setting"], "seeds": row["seeds"], **row["curves"]} for row in rows]
    return template.render(
        rows=rows,
        ranking=ranking(rows),
        curves=curves,
        target=target,
        refresh=refresh,
        plotly=get_plotlyjs(),
        shown=shown,
    )
