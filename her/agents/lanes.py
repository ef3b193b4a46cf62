"""DDPG and TD3 in two lanes of work, which use several cores better than split products do."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import torch
from torch import Tensor

from her.agents.actor_critic import ActorCritic
from her.agents.optimiser import Pace
from her.agents.workbench import Diagnostics, Minibatch, Workbench
from her.data import Batch
from her.envs.base import Array


def gain_in_lanes(bench: Workbench) -> bool:
    """Each takes half of the threads. More critics or a rarer actor would leave one idle."""
    is_balanced = bench.settings.critics <= 2 and bench.settings.actor_every <= 2
    return is_balanced and bench.device.type == "cpu" and bench.threads % 2 == 0


class TwoLanes(ActorCritic):
    """One lane trains the critics. The other trains the actor, or finds the coming targets.

    No weight changes until both have finished, and they never draw noise at the same time,
    so the result does not depend on which is faster.
    """

    def __init__(self, *parts: Any) -> None:
        super().__init__(*parts)
        self.critic.waits = self.acting.waits = True
        self._halve_threads = partial(torch.set_num_threads, self.bench.threads // 2)
        self._side_lane = ThreadPoolExecutor(1, initializer=self._halve_threads)
        self._coming: deque[Minibatch] = deque()

    def learn(self, batch: Batch) -> tuple[Array, dict[str, float]]:
        self._halve_threads()
        try:
            return super().learn(batch)
        finally:
            torch.set_num_threads(self.bench.threads)

    def update(self, rows: Minibatch, pace: Pace) -> tuple[Tensor, Diagnostics]:
        if self.actor_is_due:
            judge = partial(self.values, self.critic.online, rows.before)
            aside = self._side_lane.submit(self.actor.improve, rows.before, judge, pace)
        targets = self.targets(rows) if rows.targets is None else rows.targets
        if not self.actor_is_due:
            aside = self._side_lane.submit(self._look_ahead)
        error, diagnostics = self.train_critic(rows, targets, pace)
        diagnostics |= aside.result()

        self.critic.step(pace)
        if self.actor_is_due:
            self.acting.step(pace)
        return error, diagnostics

    def _minibatches(self, batch: Batch) -> Iterator[Minibatch]:
        self._coming.extend(super()._minibatches(batch))
        while self._coming:
            yield self._coming.popleft()

    def _look_ahead(self) -> Diagnostics:
        """As far as the next update that leaves this lane free."""
        for place in range(min(self.settings.actor_every, len(self._coming))):
            if (rows := self._coming[place]).targets is None:
                self._coming[place] = rows._replace(targets=self.targets(rows))
        return {}
