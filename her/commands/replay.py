"""`her replay`: shows a policy's episodes."""

import os
from pathlib import Path

import numpy as np

from her.envs.fetch import Scene
from her.envs.graphics import offscreen_backend
from her.errors import HerError
from her.networks.behaviour import Behaviour
from her.runs.files import check_output
from her.trial import open_policy, play_seeds
from her.video.film import Shot, film
from her.video.live import show

MOST_STAGES = 6


def main(
    policy: str,
    overrides: list[str],
    episodes: int,
    seed: int,
    out: Path,
    live: bool,
    goal: list[float] | None,
    item: list[float] | None,
    failures: bool,
    tile: int,
    stages: bool,
    beside: list[str],
    size: int | None,
) -> None:
    scene = Scene(goal, item)
    if live:
        return show(open_policy(policy, overrides), seed, scene)
    check_output("--out", out, ".mp4", ".gif")
    if stages + bool(beside) + (tile > 1) > 1:
        raise HerError("--stages, --beside and --tile each lay out the tiles; choose one")
    if failures and scene:
        raise HerError(
            "--failures finds the episodes that `her eval` fails; drop --goal and --object"
        )
    os.environ.update(offscreen_backend())
    sources = _stages(Path(policy)) if stages else [policy, *beside]
    policies = [open_policy(source, overrides) for source in sources]
    seeds = list(range(seed, seed + episodes))
    if failures and not (seeds := _failing(policies[-1 if stages else 0], seeds)):
        return print(f"None of these {episodes:,} episodes fails; try more, with --episodes.")

    def title(shown: Behaviour, number: int) -> str:
        return (
            f"after {shown.origin['steps']:,} steps"
            if stages
            else f"{shown.task.name}, seed {number}"
        )

    tiles = len(policies) if len(policies) > 1 else min(tile, len(seeds))
    shots = [Shot(shown, number, title(shown, number)) for number in seeds for shown in policies]
    takes = (shots[start : start + tiles] for start in range(0, len(shots), tiles))
    film(takes, tiles, out, size or (480 if tiles == 1 else 320), scene)
    print(
        f"Wrote {out}"
        + (f": the failures are seeds {', '.join(map(str, seeds))}" if failures else "")
    )


def _stages(run: Path) -> list[str]:
    saved = sorted(run.glob("stages/*.safetensors"))
    if not saved:
        raise HerError(
            f"--stages needs a run folder with an evaluation behind it, which {run} is not"
        )
    picks = np.unique(np.linspace(0, len(saved) - 1, MOST_STAGES - 1).round().astype(int))
    paths, latest = [saved[pick] for pick in picks], run / "policy_latest.safetensors"
    return [
        str(path) for path in paths + [latest] * (latest.read_bytes() != paths[-1].read_bytes())
    ]


def _failing(policy: Behaviour, seeds: list[int]) -> list[int]:
    success = np.concatenate([episodes.final_success for episodes in play_seeds(policy, seeds)])
    if np.isnan(success).all():
        raise HerError(
            f"--failures needs a task that reports success, which {policy.task.id} does not"
        )
    return [seed for seed, result in zip(seeds, success, strict=True) if result != 1]
