"""Turns stored episodes into batches: draw rows, relabel them, weigh them, sum their rewards."""

import math

import numpy as np

from her.data import Batch, Episodes
from her.envs.base import Array, Observation
from her.replay.goals import choose_goals
from her.replay.priorities import AlreadyMet, Balance, Candidates, ErrorPriority, Priority
from her.replay.recall import recall, sequences_around
from her.replay.store import Store
from her.settings import EncoderSettings, ReplaySettings
from her.state import Stateful

CANDIDATES = 3  # weighed for each row wanted


class ReplayBuffer(Stateful):
    saved = ("store", "rng", "error_priority")

    def __init__(
        self,
        store: Store,
        settings: ReplaySettings,
        discount: float,
        rng: np.random.Generator,
        encoder: EncoderSettings | None = None,
    ) -> None:
        self.encoder = encoder
        self.store, self.settings, self.discount, self.rng = store, settings, discount, rng
        assert settings.return_steps is not None
        self.return_steps = settings.return_steps
        self.priorities: list[Priority] = []
        has_goals = store.goal_sums.size > 0
        if has_goals and settings.met_weight < 1:
            self.priorities.append(AlreadyMet(settings.met_weight))
        if has_goals and settings.rewarded_share:
            self.priorities.append(Balance(settings.rewarded_share))
        self.error_priority = None
        if settings.error_priority:
            self.error_priority = ErrorPriority(len(store.rows.table), settings.error_priority)
            self.priorities.append(self.error_priority)

    def add(self, episodes: Episodes) -> None:
        first = self.store.rows.written
        self.store.add(episodes)
        if self.error_priority:
            self.error_priority.admit(np.arange(first, self.store.rows.written))

    def sample(self, count: int) -> Batch:
        if self.encoder and self.encoder.lstm:
            return self._sequences(count, self.encoder)
        rows, goals = self._choose(count)
        batch = self._transitions(rows, goals)
        if not self.encoder:
            return batch
        before, after = (
            recall(self.store, ends[:, None], goals, self.encoder.history, np.arange(count))
            for ends in (rows, rows + batch.steps)
        )
        return batch._replace(recalled=(before, after))

    def note_errors(self, rows: Array, errors: Array) -> None:
        if self.error_priority:
            self.error_priority.note(rows, errors)

    def _sequences(self, count: int, encoder: EncoderSettings) -> Batch:
        """About `count` rows, in runs of consecutive steps."""
        length, return_steps = encoder.sequence, math.ceil(self.return_steps)
        drawn = self._choose(math.ceil(count / length))
        rows, goals, trained = sequences_around(self.store, *drawn, length, return_steps, self.rng)
        batch = self._transitions(rows.ravel()[trained], goals[trained // length])
        before = recall(self.store, rows, goals, encoder.history, trained)
        return batch._replace(recalled=(before, before._replace(at=trained + batch.steps)))

    def _choose(self, count: int) -> tuple[Array, Array]:
        """Rows, and the goals to replay them under."""
        rows = self._draw_rows(count * (CANDIDATES if self.priorities else 1))
        goals = choose_goals(self.store, rows, self.settings, self.rng)
        if self.priorities:
            candidates = Candidates(self.store, rows, goals)
            weights = np.prod([weigh(candidates) for weigh in self.priorities], axis=0)
            kept = self._resample(weights, count)
            rows, goals = rows[kept], goals[kept]
        return rows, goals

    def _draw_rows(self, count: int) -> Array:
        rows = self.store.steps.draw(count, self.rng)
        if self.settings.moved_share and len(self.store.moved_steps):
            favoured = np.flatnonzero(self.rng.random(count) < self.settings.moved_share)
            rows[favoured] = self.store.moved_steps.draw(len(favoured), self.rng)
        return rows

    def _resample(self, weights: Array, count: int) -> Array:
        """Evenly spaced picks along the summed weights, which repeats the fewest rows."""
        total = weights.cumsum(dtype=float)
        passed = np.floor(total / total[-1] * count + self.rng.random()).astype(np.int64)
        return self.rng.permutation(np.arange(len(weights)).repeat(np.diff(passed, prepend=0)))

    def _afterwards(self, earned: Array, reached: Array, failed: Array) -> Array:
        """The value after an episode's end, where the goal's reward would have gone on.

        Otherwise a crash would be a way out of penalties, and success the end of all bonuses.
        """
        lasting = np.where(failed, np.minimum(earned, 0), reached * np.maximum(earned, 0))
        return lasting * (self.discount / (1 - self.discount))

    def _transitions(self, rows: Array, goals: Array) -> Batch:
        """Follows each row for `return_steps`, or until its episode ends under the new goal.

        A fraction of a step is taken by that share of the rows.
        """
        table = self.store.rows
        start = here = table[rows]
        reward, discount = np.zeros(len(rows), np.float32), np.ones(len(rows), np.float32)
        going, ends = np.ones(len(rows), bool), rows.copy()
        lowest, highest = np.inf, -np.inf
        for taken in range(math.ceil(self.return_steps)):
            if (share := self.return_steps - taken) < 1:
                going &= self.rng.random(len(rows)) < share
            ends += going
            reached = table[ends]
            earned, terminated = self.store.outcome(self.store.achieved(ends), goals, here["info"])
            failed = here["failed"] > 0
            earned = earned + np.float32(self.settings.success_bonus or 0) * (terminated & ~failed)
            afterwards = self._afterwards(earned, terminated, failed)
            earned, terminated = earned + here["reward"], terminated | failed
            reward += going * discount * (earned + afterwards)
            discount *= np.where(going, self.discount * ~terminated, 1)
            lowest, highest = (
                earned.min(where=going, initial=lowest),
                earned.max(where=going, initial=highest),
            )
            going &= ~terminated & (reached["until"] > 0)
            here = reached

        def seen(row: Array) -> Observation:
            return Observation(row["observation"], row["achieved_goal"], goals)

        weight = (
            self.error_priority.correction(rows) if self.error_priority else np.ones_like(reward)
        )
        reward_range = float(lowest), float(highest)
        step = seen(start), start["action"], reward, discount, seen(here)
        return Batch(*step, weight, rows, ends - rows, np.zeros(len(rows), bool), reward_range)
