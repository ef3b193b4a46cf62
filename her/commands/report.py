"""`her report`: compares every run under some folders."""

import json
import sys
import time
from pathlib import Path

from her.errors import HerError
from her.report.groups import compare
from her.report.runs import Run
from her.report.tables import print_table, ranking
from her.runs.files import check_output, write_atomically
from her.runs.reading import find_runs

REFRESH_SECONDS = 5


def main(folders: list[Path], out: Path | None, as_json: bool, target: float, watch: bool) -> None:
    if not 0 < target <= 1:
        raise HerError(f"--target is a share above 0 and at most 1, not {target}")
    out = out or (Path("report.html") if watch else None)
    check_output("--out", out, ".html")
    shown = None
    while True:
        paths = {path.resolve(): path for folder in folders for path in find_runs(folder)}
        if not paths and not watch:
            raise HerError(f"no runs under {', '.join(map(str, folders))}")
        rows = compare([Run.read(path) for path in paths.values()], target)
        if rows and rows != shown:
            shown = rows
            if out:
                from her.report.page import render

                write_atomically(out, render(rows, target, REFRESH_SECONDS if watch else None))
                print(f"Wrote {out}", file=sys.stderr)
            if as_json:
                print(json.dumps({"target": target, "groups": rows}), flush=True)
            else:
                print_table(ranking(rows))
        if not watch:
            return
        time.sleep(REFRESH_SECONDS)
