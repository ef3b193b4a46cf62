"""Gathers what an encoder reads: each step's latest frames, and for an LSTM, runs of steps."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from her.data import Recalled
from her.envs.base import Array, Last, Observation
from her.replay.store import Store

WARMING = 0.25  # of a sequence that starts mid-episode, which only fills the LSTM's memory


class Sequences(NamedTuple):
    """Consecutive rows under one goal each, of which some steps are trained on."""

    rows: Array  # [sequences, length]; an episode's last row repeats to fill its sequence
    goals: Array  # [sequences, goal size]
    trained: Array  # indices into the flattened rows


def sequences_around(
    store: Store, rows: Array, goals: Array, length: int, return_steps: int, rng: Generator
) -> Sequences:
    """Each holds one of `rows`, and the whole of any episode that is short enough."""
    first, end = store.first_of(rows), rows + store.rows.column("until", rows)
    start = rows - rng.integers(length - return_steps, size=len(rows))
    start = np.maximum(first, np.minimum(start, end - length + 1))[:, None]
    place, end = np.arange(length), end[:, None]
    is_warm = (place >= WARMING * (length - return_steps - 1)) | (start == first[:, None])
    is_followed = np.minimum(start + place + return_steps, end) < start + length
    trained = np.flatnonzero(is_warm & is_followed & (start + place < end))
    return Sequences(np.minimum(start + place, end), goals, trained)


def recall(store: Store, rows: Array, goals: Array, history: int, at: Array) -> Recalled:
    """Of `rows` [sequences, length]. Before an episode's start, its first frame stands in."""
    first = store.first_of(rows[:, 0])[:, None, None]
    frames = np.maximum(rows[:, :, None] - np.arange(history)[::-1], first)
    happened, frames = (frames > first).ravel(), frames.ravel()
    now, earlier = store.rows[frames], store.rows[frames - happened]
    goals = goals.repeat(rows.shape[1] * history, axis=0)
    seen = Observation(now["observation"], now["achieved_goal"], goals, store.pictures_at(frames))
    reward = store.outcome.reward(now["achieved_goal"], goals, earlier["info"]) + earlier["reward"]
    last = Last(earlier["action"], reward, happened.astype(np.float32))
    return Recalled(seen, last, len(rows), rows.shape[1], at)
