"""Results as they come: one JSON line each, with the commit that made it."""

import json
import subprocess
from functools import cache
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
type Result = dict[str, Any]


def _path(kind: str) -> Path:
    return ROOT / "benchmarks" / "results" / f"{kind}.jsonl"


def read(kind: str) -> list[Result]:
    path = _path(kind)
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def append(kind: str, result: Result) -> None:
    line = json.dumps(result | {"commit": commit()}, separators=(",", ":"))
    _path(kind).parent.mkdir(exist_ok=True)
    with _path(kind).open("a") as file:
        file.write(line + "\n")
    print(line, flush=True)


@cache
def commit() -> str:
    """The last one that changed the product, with a + if it has changed since."""

    def git(*arguments: str) -> str:
        command = ["git", *arguments, "--", "her", "envs", "conf"]
        return subprocess.check_output(command, cwd=ROOT, text=True).strip()

    return git("log", "-1", "--format=%h") + "+" * bool(git("status", "--porcelain"))
