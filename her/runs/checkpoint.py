"""Checkpoints whose cost does not grow with the replay buffer.

`state.safetensors` holds all but the rings of replay rows. Each save adds one file with their new
rows before it replaces the state, so the state on disk only ever names files that are whole.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from her.runs.files import load_tree, save_tree
from her.state import Ring

type State = dict[str, Any]
type Spans = dict[str, list[int]]  # for each ring, a file's first row and the one after its last


class Checkpoint:
    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder, folder / "state.safetensors"
        self.files: dict[str, Spans] = {}
        self.saves = 0

    def save(self, state: State) -> None:
        self.folder.mkdir(exist_ok=True)
        rings = dict(_rings(state))
        spans, rows = {}, {}
        for name, ring in rings.items():
            stored = max((file[name][1] for file in self.files.values() if name in file), default=0)
            if ring.written > stored:
                spans[name] = [max(stored, ring.oldest), ring.written]
                new = ring[np.arange(*spans[name])]
                rows[name] = {key: new[key] for key in new.dtype.names} if new.dtype.names else new
        files = {
            file: held
            for file, held in self.files.items()
            if any(stop > rings[name].oldest for name, (_, stop) in held.items())
        }
        if spans:
            file = f"rows-{self.saves:06}.safetensors"
            save_tree(self.folder / file, "rows", rows)
            files[file] = spans
        contents = {"state": _with_rings(state, {}), "files": files, "saves": self.saves + 1}
        save_tree(self.path, "checkpoint", contents)
        self.files, self.saves = files, self.saves + 1
        for path in self.folder.glob("rows-*"):
            if path.name not in files:
                path.unlink()

    def read(self) -> State | None:
        """The saved state without its rings, if there is one."""
        if not self.path.exists():
            return None
        contents = load_tree(self.path, "checkpoint")
        self.files, self.saves = contents["files"], contents["saves"]
        state: State = contents["state"]
        return state

    def fill(self, saved: State, fresh: State) -> State:
        """`saved`, completed with the empty rings of `fresh` after reading their rows back."""
        rings = dict(_rings(fresh))
        for file, spans in self.files.items():
            for name, rows in load_tree(self.folder / Path(file).name, "rows").items():
                (start, stop), ring = spans[name], rings[name]
                table = np.zeros(stop - start, ring.table.dtype)
                for key, column in rows.items() if isinstance(rows, dict) else [(..., rows)]:
                    table[key] = column
                ring.written = start
                ring.append(table)
        return _with_rings(saved, rings)


def _rings(state: State, prefix: str = "") -> Iterator[tuple[str, Ring]]:
    for key, part in state.items():
        if isinstance(part, Ring):
            yield prefix + key, part
        elif isinstance(part, dict):
            yield from _rings(part, f"{prefix}{key}.")


def _with_rings(state: State, rings: dict[str, Ring], prefix: str = "") -> State:
    """A copy with `rings` in their places, and None in the places of any others."""

    def part(name: str, value: Any) -> Any:
        if isinstance(value, Ring) or name in rings:
            return rings.get(name)
        return _with_rings(value, rings, f"{name}.") if isinstance(value, dict) else value

    return {key: part(f"{prefix}{key}", value) for key, value in state.items()}
