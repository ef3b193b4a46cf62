"""The `her` command: its arguments, and how it ends."""

import argparse
import importlib
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from her.errors import HerError

POLICY = "a run folder, a policy file, or a name such as pretrained:push or scripted:push"


def whole_number(low: int, high: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not low <= int(text) <= high:
            raise argparse.ArgumentTypeError(f"must be from {low:,} to {high:,}")
        return int(text)

    return number


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> None:  # type: ignore[override]
        self.exit(2, f"{self.prog}: {message}\n")


def parsers() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    top = _Parser(prog="her", description="Goal-conditioned learning with hindsight replay.")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, job: str) -> Callable[..., object]:
        return commands.add_parser(name, help=job, description=job).add_argument

    def playing(name: str, job: str, episodes: int, seed: int = 0) -> Callable[..., object]:
        add = command(name, job)
        add("policy", help=POLICY)
        add("overrides", nargs="*", default=[], metavar="env.KEY=VALUE", help="changes to the task")
        add("--episodes", type=whole_number(1, 1_000_000), default=episodes, help="(%(default)s)")
        add("--seed", type=whole_number(0, 2_000_000_000), default=seed, help="of the first one")
        return add

    command("train", "train a policy; `her train --help` lists the settings")

    add = command("resume", "continue a run, or every unfinished job of a sweep")
    add("folder", type=Path, help="a run's or a sweep's")
    add("overrides", nargs="*", default=[], metavar="KEY=VALUE", help="such as train.steps=N")

    add = playing("eval", "score a policy on the unmodified environment", 100)
    add("--json", dest="as_json", action="store_true", help="print the result as JSON")
    add("--out", type=Path, help="write each episode's result to a .csv or .json file")
    add("--map", dest="picture", type=Path, help="draw where the goals fail, as a .png file")

    add = playing("replay", "show a policy's episodes in a video or in MuJoCo's viewer", 4)
    add("--out", type=Path, default=Path("replay.mp4"), help="an .mp4 or .gif (%(default)s)")
    add("--live", action="store_true", help="open the viewer, to move the goal and the object")
    add("--goal", type=float, nargs=3, metavar=("X", "Y", "Z"), help="in metres")
    add("--object", dest="item", type=float, nargs=2, metavar=("X", "Y"), help="on the table")
    add("--failures", action="store_true", help="show only those of the episodes that fail")
    add("--tile", type=whole_number(1, 16), default=1, help="episodes side by side (1)")
    add("--stages", action="store_true", help="a run's policies through training, side by side")
    add("--beside", nargs="+", default=[], metavar="POLICY", help="more policies, side by side")
    add(
        "--size", type=whole_number(64, 1080), help="pixels across each tile (480, or 320 if tiled)"
    )

    # Far from the seeds of `her eval`, or a policy would be scored on episodes that it was shown.
    add = playing("collect", "record a policy's episodes as a Minari dataset", 25, 1_000_000_000)
    add("--out", type=Path, required=True, help="the dataset's new folder")

    add = command("report", "compare every run under the folders")
    add("folders", nargs="+", type=Path)
    add("--out", type=Path, help="also write a self-contained .html page")
    add("--json", dest="as_json", action="store_true", help="print JSON in place of the table")
    add("--target", type=float, default=0.9, help="the success that counts as solved (0.9)")
    add("--watch", action="store_true", help="keep the page current until Ctrl-C")

    add = command("export", "write a policy as one ONNX file")
    add("policy", help=POLICY)
    add("--out", type=Path, required=True, help="the .onnx file")

    add = command("check", "check an environment against what hindsight replay needs")
    add("overrides", nargs="*", default=[], metavar="KEY=VALUE", help="as for `her train`")
    add("--config-dir", type=Path, help="your own folder of configs")

    add = command("dashboard", "create a ready wandb workspace for a project's runs")
    add("entity", help="your wandb user or team")
    add("--project", default="her-robotics", help="(%(default)s)")
    return top, dict(commands.choices)


def main(*command: str) -> None:
    # Some simulators print from C. Only our results belong on standard output.
    sys.stdout = open(os.dup(1), "w", buffering=1, errors="replace")  # noqa: SIM115
    os.dup2(2, 1)
    run([*command, *sys.argv[1:]])


def run(arguments: Sequence[str]) -> None:
    top, commands = parsers()
    if not arguments or arguments[0] not in commands:
        top.parse_args(arguments or ["--help"])
    name, *rest = arguments
    options = (
        {"arguments": rest} if name == "train" else vars(commands[name].parse_intermixed_args(rest))
    )
    show_traceback = os.environ.get("HYDRA_FULL_ERROR") == "1"
    try:
        importlib.import_module(f"her.commands.{name}").main(**options)
    except KeyboardInterrupt:
        sys.exit(130)
    except (HerError, OSError) as error:
        if show_traceback:
            raise
        sys.exit(f"her {name}: {error}")
