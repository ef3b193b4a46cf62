"""The `her` command: its arguments, and how it ends."""

import argparse
import importlib
import os
import sys
from collections.abc import Callable, Sequence

from her.errors import HerError

POLICY = "a run folder, a policy file, or a bundled name such as pretrained:push"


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

    def playing(name: str, job: str, episodes: int) -> Callable[..., object]:
        add = command(name, job)
        add("policy", help=POLICY)
        add("overrides", nargs="*", default=[], metavar="env.KEY=VALUE", help="changes to the task")
        add("--episodes", type=whole_number(1, 1_000_000), default=episodes, help="(%(default)s)")
        add("--seed", type=whole_number(0, 2_000_000_000), default=0, help="of the first episode")
        return add

    command("train", "train a policy; `her train --help` lists the settings")

    add = playing("eval", "score a policy on the unmodified environment", 100)
    add("--json", action="store_true", help="print the result as JSON")
    return top, commands.choices


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    top, commands = parsers()
    if not arguments or arguments[0] not in commands:
        top.parse_args(arguments or ["--help"])
    name, *rest = arguments
    options = {"arguments": rest} if name == "train" else vars(commands[name].parse_intermixed_args(rest))
    show_traceback = os.environ.get("HYDRA_FULL_ERROR") == "1"
    try:
        importlib.import_module(f"her.commands.{name}").main(**options)
    except KeyboardInterrupt:
        sys.exit(130)
    except (HerError, OSError) as error:
        if show_traceback:
            raise
        sys.exit(f"her {name}: {error}")
