"""Mixes demonstrations, which are never evicted, into every batch."""

import dataclasses
from typing import Any

import numpy as np

from her.data import Batch, Episodes
from her.envs.base import Array, Observation
from her.replay.buffer import ReplayBuffer
from her.replay.store import Store
from her.state import Stateful

NO_ROW = -1


class WithDemonstrations(Stateful):
    """Until the run has episodes of its own, batches are all demonstrations."""

    saved = ("own",)

    def __init__(self, own: ReplayBuffer, demonstrations: Store, share: float) -> None:
        self.own, self.share = own, share
        # Half keep their own goal, as only those are worth copying.
        settings = dataclasses.replace(
            own.settings,
            hindsight_share=min(own.settings.hindsight_share, 0.4),
            task_goal_share=min(own.settings.task_goal_share, 0.1),
            error_priority=0,
        )
        self.shown = ReplayBuffer(demonstrations, settings, own.discount, own.rng)

    def add(self, episodes: Episodes) -> None:
        self.own.add(episodes)

    def sample(self, count: int) -> Batch:
        wanted = max(1, round(self.share * count)) if len(self.own.store.steps) else count
        shown = self.shown.sample(wanted)
        pursued = self.shown.store.rows.column("desired_goal", shown.row)
        is_exemplary = (shown.before.desired_goal == pursued).all(axis=1)
        shown = shown._replace(row=np.full(wanted, NO_ROW), exemplary=is_exemplary)
        if wanted == count:
            return shown
        own, order = self.own.sample(count - wanted), self.own.rng.permutation(count)

        def mixed(one: Any, other: Any) -> Any:
            if isinstance(one, Observation):
                return Observation(*map(mixed, one, other))
            if isinstance(one, tuple):  # the range of rewards
                return min(*one, *other), max(*one, *other)
            return np.concatenate([one, other])[order]

        return Batch(*map(mixed, own, shown))

    def note_errors(self, rows: Array, errors: Array) -> None:
        if (is_own := rows != NO_ROW).any():
            self.own.note_errors(rows[is_own], errors[is_own])
