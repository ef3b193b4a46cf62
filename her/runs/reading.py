"""Reads run folders, including ones that are live or were cut off."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from filelock import FileLock, Timeout

from her.errors import HerError
from her.runs.files import check_format

type Record = dict[str, Any]
CONFIG = Path(".hydra", "config.yaml")
INCIDENTAL = (
    "seed",
    "device",
    "logger",
    "search",
    "checkpoint",
    "eval.video_every",
    "train.threads",
    "train.simulator_timeout",
)
# Settings that the first stored runs lack, with the values under which they go on unchanged.
ADDED: dict[str, Record] = {
    "env": {"camera": None, "pictures": False, "hidden": [], "shows_goal": None},
    "encoder": {
        "history": 1, "last_action": False, "last_reward": False, "lstm": 0, "sequence": 16,
        "features": 64, "shift": 0.025, "learning_rate": 0.001, "privileged_critic": None,
        "pixel_change": 0.0, "reward_prediction": 0.0,
    },
    "train": {"patience": 0, "strike_steps": None},
    "replay": {"success_bonus": 0.0},
    "demonstrations": {"advice_weight": 0.0},
}  # fmt: skip


def is_run(folder: Path) -> bool:
    return (folder / CONFIG).is_file()


def find_runs(folder: Path) -> Iterator[Path]:
    if not folder.is_dir():
        raise HerError(f"{folder} is not a folder")
    for parent, children, _ in os.walk(folder):
        children.sort(key=lambda name: (len(name.partition("_")[0]), name))  # job 2 before job 10
        if is_run(Path(parent)):
            children.clear()
            yield Path(parent)


def read_config(run: Path) -> Record:
    try:
        config = yaml.load((run / CONFIG).read_bytes(), yaml.CSafeLoader)
        return _completed(dict(config))
    except (yaml.YAMLError, TypeError, ValueError) as error:
        raise HerError(f"{run / CONFIG} is damaged: {' '.join(str(error).split())}") from error


def _completed(config: Record) -> Record:
    return config | {name: added | config.get(name, {}) for name, added in ADDED.items()}


def read_metrics(run: Path) -> list[Record]:
    path = run / "metrics.jsonl"
    # What follows the last line break is a line still being written.
    lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
    try:
        return [json.loads(line) for line in lines if line.strip()]
    except ValueError as error:
        raise HerError(f"{path} is damaged: {error}") from error


def read_summary(run: Path) -> Record:
    """Adds two statuses that no run can write for itself: `not started` and `killed`."""
    path = run / "summary.json"
    if not path.exists():
        return {"status": "not started"}
    try:
        summary: Record = json.loads(path.read_bytes())
        check_format(path, summary["format"])
        is_killed = summary["status"] == "running" and not is_live(run)
    except (ValueError, KeyError, TypeError) as error:
        raise HerError(f"{path} is damaged: {error}") from error
    return summary | {"status": "killed"} if is_killed else summary


def is_live(run: Path) -> bool:
    try:
        with FileLock(run / ".lock", timeout=0):
            return False
    except Timeout, OSError:  # in a folder that we may only read, believe the summary
        return True


def setting_of(config: Record) -> Record:
    """By dotted key, all that makes two runs more than seeds of one experiment."""
    return {key: value for key, value in _flat(config).items() if not key.startswith(INCIDENTAL)}


def _flat(config: Any, prefix: str = "") -> Record:
    if not isinstance(config, dict):
        return {prefix[:-1]: config}
    return {k: v for key, part in config.items() for k, v in _flat(part, f"{prefix}{key}.").items()}
