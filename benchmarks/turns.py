"""Compares rates on a machine whose speed drifts: all sides stay loaded and take short turns."""

import contextlib
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from statistics import median

from benchmarks.results import ROOT

ROUNDS, TURN_SECONDS = 50, 0.3
PAUSE_SECONDS = 0.02  # for the last side's threads to stop spinning


def take_turns(work: Callable[[], int]) -> None:
    """One side. For each line of input, repeats `work` and prints the rate of what it counts."""
    for _ in sys.stdin:
        started, count = time.perf_counter(), 0
        while (seconds := time.perf_counter() - started) < TURN_SECONDS:
            count += work()
        print(count / seconds, flush=True)


def median_rates(sides: Mapping[str, Sequence[str]]) -> dict[str, float]:
    """Each side is a module that calls `take_turns`, followed by its arguments."""
    pipe = subprocess.PIPE
    with contextlib.ExitStack() as running:
        processes = [
            running.enter_context(
                subprocess.Popen([sys.executable, "-m", *side], stdin=pipe, stdout=pipe, cwd=ROOT)
            )
            for side in sides.values()
        ]
        _warm_up, *rounds = ([_turn(process) for process in processes] for _ in range(1 + ROUNDS))
        for process in processes:
            process.communicate()
    return dict(zip(sides, map(median, zip(*rounds, strict=True)), strict=True))


def _turn(process: subprocess.Popen[bytes]) -> float:
    assert process.stdin
    assert process.stdout
    time.sleep(PAUSE_SECONDS)
    process.stdin.write(b"\n")
    process.stdin.flush()
    return float(process.stdout.readline())
