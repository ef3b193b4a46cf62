"""Runs `her` as a user would, and says what that cost."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.results import ROOT


class Cost(NamedTuple):
    output: str
    seconds: float
    processor_seconds: float
    megabytes: float  # the peak of the largest process


def python(*arguments: object, cores: Sequence[int] = (), status: int = 0) -> Cost:
    """`cores` confines the command to those. It must exit with `status`."""
    confined = ["taskset", "-c", ",".join(map(str, cores))] if cores else []
    command = [*confined, sys.executable, *map(str, arguments)]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.monotonic()
        process = subprocess.Popen(command, stdout=output, stderr=errors, cwd=ROOT)
        _, ending, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.monotonic() - started, os.waitstatus_to_exitcode(ending)
        output.seek(0)
        errors.seek(0)
        if process.returncode != status:
            raise RuntimeError(f"{' '.join(command)} failed:\n{errors.read()[-2000:]}")
        processor = usage.ru_utime + usage.ru_stime
        return Cost(output.read(), round(seconds, 2), round(processor, 2), usage.ru_maxrss // 1000)


def her(*arguments: object, cores: Sequence[int] = (), status: int = 0) -> Cost:
    return python("-m", "her", *arguments, cores=cores, status=status)


def train(folder: Path, *overrides: str, cores: Sequence[int] = ()) -> Cost:
    return her("train", *overrides, f"hydra.run.dir='{folder}'", cores=cores)
