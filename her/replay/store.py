"""Where episodes are kept: each observation once, in one flat preallocated table."""

import math
from typing import Any

import numpy as np

from her.data import Episodes
from her.envs.base import NO_PICTURE, Array
from her.envs.outcome import Outcome
from her.envs.spec import Spec
from her.networks.coasting import Coasting
from her.state import Ring, Stateful

MOVED = 0.1  # an object has moved once it is this share of the way to a typical goal


def row_type(spec: Spec) -> np.dtype[Any]:
    """An observation, and the step taken from it. An episode's last row holds no step."""
    sizes = {
        "achieved_goal": spec.goal_size,
        "desired_goal": spec.goal_size,
        "info": spec.info_size,
        "action": spec.action_size,
        "observation": spec.observation_size,
    }
    place = [("since", "i4"), ("until", "i4")]  # steps from the episode's start, and to its end
    remainder = [("reward", "f4"), ("failed", "f4")]  # what would happen under any goal
    return np.dtype([*place, *remainder, *((name, "f4", (size,)) for name, size in sizes.items())])


def row_count(capacity: int, episode_steps: int) -> int:
    return capacity + math.ceil(capacity / episode_steps)


class RowPool(Stateful):
    """Some of the stored rows, to draw from at a cost that does not grow with their number."""

    saved = ("numbers", "start")

    def __init__(self, size: int) -> None:
        self.numbers = Ring(size, np.int64)
        self.start = 0  # entries before this point at rows that were overwritten

    def __len__(self) -> int:
        return self.numbers.written - self.start

    def add(self, numbers: Array, oldest_row: int, rows_added: int) -> None:
        doomed = np.arange(self.start, min(self.start + rows_added, self.numbers.written))
        self.start += int((self.numbers[doomed] < oldest_row).sum())
        self.numbers.append(numbers[numbers >= oldest_row])

    def draw(self, count: int, rng: np.random.Generator) -> Array:
        return self.numbers[rng.integers(self.start, self.numbers.written, count)]


class Store(Stateful):
    saved = (
        "rows", "pictures", "steps", "moved_steps", "outcome", "goal_sums", "whole_number_goals",
    )  # fmt: skip

    def __init__(self, spec: Spec, size: int, outcome: Outcome) -> None:
        self.rows = Ring(size, row_type(spec))
        # Apart from the rows, so that relabelling never carries them along.
        self.pictures = Ring(size, [("bytes", "u1", spec.picture_size)]) if spec.pictures else None
        self.steps, self.moved_steps = RowPool(size), RowPool(size)
        self.outcome = outcome
        self.coasting: Coasting | None = None
        # Over episodes: their count, the task's goal, its square, and its distance from the start.
        self.goal_sums = np.zeros((4, spec.goal_size))
        self.whole_number_goals = True  # then no goal lies between two others

    @property
    def goal_spread(self) -> Array:
        """The standard deviation of the task's own goals along each axis."""
        mean, square = self.goal_sums[1:3] / self.goal_sums[0]
        spread: Array = np.sqrt(np.maximum(square - mean**2, 0))
        return spread

    def first_of(self, rows: Array) -> Array:
        """Where their episodes start, or what is left of one that is being overwritten."""
        first: Array = np.maximum(rows - self.rows.column("since", rows), self.rows.oldest)
        return first

    def foresee(self, coasting: Coasting | None) -> None:
        """`coasting` judges all rows from now on, and learns from them."""
        self.coasting = coasting
        if coasting and self.rows.written:
            coasting.learn(self.rows[np.arange(self.rows.written)])

    def achieved(self, rows: Array) -> Array:
        """The goals that these rows count as achieving: for a sliding object, where it stops."""
        position = self.rows.column("achieved_goal", rows)
        if not self.coasting:
            return position
        rest: Array = self.coasting.rest(self.rows[rows]["observation"], position)
        return rest

    def pictures_at(self, rows: Array) -> Array:
        return self.pictures[rows]["bytes"] if self.pictures else NO_PICTURE

    def add(self, episodes: Episodes) -> None:
        since = np.broadcast_to(
            np.arange(episodes.observation.shape[1]), episodes.observation.shape[:2]
        )
        until = episodes.length[:, None] - since
        kept = until >= 0
        rows = np.zeros(kept.sum(), self.rows.table.dtype)
        rows["since"], rows["until"] = since[kept], until[kept]
        for name in ("observation", "achieved_goal", "desired_goal"):
            rows[name] = getattr(episodes, name)[kept]
        is_step, after = rows["until"] > 0, episodes.after
        rows["action"][is_step], rows["info"][is_step] = episodes.action[episodes.taken], after.info
        rows["reward"][is_step], rows["failed"][is_step] = self.outcome.remainder(
            episodes.before.desired_goal, after
        )

        numbers = self.rows.written + np.flatnonzero(is_step)
        moved = np.repeat(self._note_goals(episodes), episodes.length)
        self.rows.append(rows)
        if self.coasting:
            self.coasting.learn(rows)
        if self.pictures:
            self.pictures.append(episodes.picture.view(self.pictures.table.dtype)[:, 0])
        self.steps.add(numbers, self.rows.oldest, len(rows))
        self.moved_steps.add(numbers[moved], self.rows.oldest, len(rows))

    def _note_goals(self, episodes: Episodes) -> Array:
        """Updates the goal statistics, and tells in which episodes the achieved goal moved."""
        start, goal = episodes.first.achieved_goal, episodes.first.desired_goal.astype(float)
        sums = np.stack([np.ones_like(goal), goal, goal**2, abs(goal - start)]).sum(axis=1)
        self.goal_sums = self.goal_sums + sums
        self.whole_number_goals &= bool((goal % 1 == 0).all() and (start % 1 == 0).all())
        typical = np.linalg.norm(self.goal_sums[3] / self.goal_sums[0])
        moved: Array = np.linalg.norm(episodes.last.achieved_goal - start, axis=1) > MOVED * typical
        return moved
