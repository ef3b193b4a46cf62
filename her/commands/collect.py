"""`her collect`: records a policy's episodes as a Minari dataset."""

import dataclasses
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from her.data import Episodes
from her.envs.catalogue import inspect_task
from her.errors import HerError, require
from her.runs.datasets import EXTRA, write_dataset
from her.trial import open_policy, play_seeds


def main(policy: str, overrides: list[str], episodes: int, seed: int, out: Path) -> None:
    require("minari", "this command", EXTRA)
    if out.exists():
        raise HerError(f"--out {out} exists; choose another name, or delete it")
    loaded = open_policy(policy, overrides)
    if loaded.task.bits is not None:
        raise HerError("a Minari dataset needs a Gymnasium task, which env=bitflip is not")
    # This spec also names the entries of `info` that the reward reads.
    loaded = dataclasses.replace(loaded, spec=inspect_task(loaded.task).spec)
    successes: list[float] = []

    def played() -> Iterator[Episodes]:
        for batch in play_seeds(loaded, range(seed, seed + episodes), keep_pictures=True):
            successes.extend(batch.final_success)
            yield batch

    out.parent.mkdir(parents=True, exist_ok=True)
    write_dataset(out, loaded.task, loaded.spec, played(), seed)
    outcome = "" if np.isnan(successes).all() else f", {np.nansum(successes):,.0f} successful"
    print(f"Wrote {out}: {episodes:,} episodes of {loaded.task.id}{outcome}")
