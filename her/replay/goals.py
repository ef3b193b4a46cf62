"""Relabelling: which goal a stored step is replayed under (Andrychowicz et al. 2017)."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from her.envs.base import Array
from her.replay.store import Store
from her.settings import ReplaySettings

NEARBY = 0.8  # the scatter of nearby goals, as a share of the spread of the task's goals
type Strategy = Callable[[Store, Array, Generator], Array]  # gives rows whose achieved goal to take


def _below(limits: Array, rng: Generator) -> Array:
    """A whole number in [0, limit) for each limit; faster than `rng.integers`."""
    return (rng.random(len(limits)) * limits).astype(np.int64)


def future(store: Store, rows: Array, rng: Generator) -> Array:
    chosen: Array = rows + 1 + _below(store.rows.column("until", rows), rng)
    return chosen


def final(store: Store, rows: Array, rng: Generator) -> Array:
    chosen: Array = rows + store.rows.column("until", rows)
    return chosen


def episode(store: Store, rows: Array, rng: Generator) -> Array:
    return future(store, store.first_of(rows), rng)


def random(store: Store, rows: Array, rng: Generator) -> Array:
    return store.steps.draw(len(rows), rng) + 1


STRATEGIES: dict[str, Strategy] = {s.__name__: s for s in (future, final, episode, random)}


def choose_goals(store: Store, rows: Array, settings: ReplaySettings, rng: Generator) -> Array:
    """[rows, goal size]: a mix of hindsight goals, past task goals and each row's own."""
    if settings.strategy == "none" or not store.goal_spread.size:
        return store.rows.column("desired_goal", rows)
    coin = rng.random(len(rows))
    in_hindsight = np.flatnonzero(coin < settings.hindsight_share)
    borrowed = np.flatnonzero(coin >= 1 - settings.task_goal_share)

    sources = rows.copy()
    sources[borrowed] = store.steps.draw(len(borrowed), rng)
    goals = store.rows.column("desired_goal", sources)
    reached = STRATEGIES[settings.strategy](store, rows[in_hindsight], rng)
    goals[in_hindsight] = _scattered(store.achieved(reached), store, settings, rng)
    return goals


def _scattered(goals: Array, store: Store, settings: ReplaySettings, rng: Generator) -> Array:
    """Any goal is a valid lesson, as its reward is recomputed. Near misses teach the tolerance."""
    if not (settings.jitter or settings.nearby_share) or store.whole_number_goals:
        return goals
    is_nearby = rng.random((len(goals), 1)) < settings.nearby_share
    scatter = np.where(is_nearby, NEARBY, settings.jitter or 0)
    scattered: Array = goals + scatter * store.goal_spread * rng.standard_normal(goals.shape, "f")
    return scattered
