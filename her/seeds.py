"""Every random choice of a run derives from its seed, a purpose and a counter."""

from enum import IntEnum

import numpy as np

FIRST_RUN_SEED = 2**31  # `her eval` uses the seeds below, so no run has met its episodes


class Stream(IntEnum):
    AGENT = 0
    REPLAY = 1
    GUIDE = 2
    TRAINING = 3
    EVALUATION = 4
    CONFIRMATION = 5


def generator(seed: int, stream: Stream, counter: int = 0) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(stream, counter)))


def episode_seeds(seed: int, stream: Stream, counter: int, count: int) -> list[int]:
    """Below 2**32, which some environments require."""
    seeds: list[int] = (
        generator(seed, stream, counter).integers(FIRST_RUN_SEED, 2**32, count).tolist()
    )
    return seeds
