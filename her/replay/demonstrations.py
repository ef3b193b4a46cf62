"""Mixes demonstrations, which are never evicted, into every batch."""

import dataclasses
from typing import Any

import numpy as np

from her.data import Batch, Episodes, Recalled
from her.envs.base import Array, Last, Observation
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
        self.shown = ReplayBuffer(demonstrations, settings, own.discount, own.rng, own.encoder)

    def add(self, episodes: Episodes) -> None:
        self.own.add(episodes)

    def sample(self, count: int) -> Batch:
        wanted = max(1, round(self.share * count)) if len(self.own.store.steps) else count
        shown = self.shown.sample(wanted)
        pursued = self.shown.store.rows.column("desired_goal", shown.row)
        is_exemplary = (shown.before.desired_goal == pursued).all(axis=1)
        shown = shown._replace(row=np.full_like(shown.row, NO_ROW), exemplary=is_exemplary)
        if wanted == count:
            return shown
        own = self.own.sample(count - wanted)
        return _mixed(own, shown, self.own.rng.permutation(len(own.row) + len(shown.row)))

    def note_errors(self, rows: Array, errors: Array) -> None:
        if (is_own := rows != NO_ROW).any():
            self.own.note_errors(rows[is_own], errors[is_own])


def _mixed(one: Batch, other: Batch, order: Array) -> Batch:
    def rows(these: Any, those: Any) -> Any:
        if isinstance(these, Observation):
            return Observation(*map(rows, these[:3], those[:3], strict=True))
        return np.concatenate([these, those])[order]

    def recalled(these: Recalled, those: Recalled) -> Recalled:
        seen = Observation(*map(np.concatenate, zip(these.seen, those.seen, strict=True)))
        last = Last(*map(np.concatenate, zip(these.last, those.last, strict=True)))
        at = rows(these.at, those.at + these.sequences * these.length)
        return Recalled(seen, last, these.sequences + those.sequences, these.length, at)

    rewards = *one.reward_range, *other.reward_range
    both = (
        one.recalled
        and other.recalled
        and tuple(map(recalled, one.recalled, other.recalled, strict=True))
    )
    columns = map(rows, one[:-2], other[:-2], strict=True)
    return Batch._make([*columns, (min(rewards), max(rewards)), both])
