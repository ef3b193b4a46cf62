"""DQN for discrete actions: double (van Hasselt et al. 2015) and duelling (Wang et al. 2015)."""

import itertools
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from her.agents.core import Agent
from her.agents.optimiser import Pace, Trained
from her.agents.perception import Perception
from her.agents.workbench import Diagnostics, Minibatch, Workbench
from her.data import Batch
from her.envs.base import Task
from her.envs.spec import Spec
from her.networks.inputs import View
from her.networks.mlp import MLP

MARGIN = 0.8
FROZEN_ROWS = 1024  # valued in one pass; more would fall out of the cache


class DQN(Agent):
    """The network gives each action's advantage, then the state's value."""

    def __init__(
        self,
        task: Task,
        spec: Spec,
        view: View,
        bench: Workbench,
        perception: Perception | None = None,
    ) -> None:
        super().__init__(task, spec, view, bench, perception)
        network = bench.mlp(self.sensed_size, spec.choices + 1)
        self.acting = self.critic = Trained(network, self.settings.learning_rate)
        # Advantages count from their mean. One product is quicker than slices and sums.
        self._level = bench.tensor(np.array([*[[-1 / spec.choices]] * spec.choices, [1]]))

    def action_values(self, network: MLP, inputs: Tensor) -> Tensor:
        """[rows, actions]"""
        outputs = network.forward(inputs)
        return outputs[:, :-1] + outputs @ self._level

    def update(self, rows: Minibatch, pace: Pace) -> tuple[Tensor, Diagnostics]:
        online = self.acting.online
        assert rows.targets is not None
        with torch.no_grad():
            next_action = online.forward(rows.after)[:, :-1].argmax(dim=1, keepdim=True)
        values = self.action_values(online, rows.before)
        error = rows.targets.gather(1, next_action) - values.gather(1, rows.action.long())
        loss = (rows.weight * error.square()).mean()
        self.acting.minimise(loss + self._cloning_loss(rows, values), pace, rows.before)
        diagnostics = {"loss/critic": loss, "train/max_q": values.detach().amax(dim=1)}
        return error.detach()[:, 0], diagnostics

    def _minibatches(self, batch: Batch) -> Iterator[Minibatch]:
        """With their targets. Until the frozen network next moves, one pass serves several."""
        waiting, every = iter(super()._minibatches(batch)), self.settings.target_every
        most = max(1, FROZEN_ROWS // self.settings.batch_size)
        while some := list(itertools.islice(waiting, min(most, every - self.updates % every))):
            parts = zip(*((rows.after, rows.reward, rows.discount) for rows in some), strict=True)
            after, reward, discount = map(torch.cat, parts)
            with torch.no_grad():
                later = self.action_values(self.acting.target, after)
            targets = self.bounded(reward + discount * later).split(len(some[0].after))
            yield from (rows._replace(targets=t) for rows, t in zip(some, targets, strict=True))

    def _cloning_loss(self, rows: Minibatch, values: Tensor) -> Tensor | float:
        """A demonstrated action should lead every other by a margin (Hester et al. 2018)."""
        if not (weight := 1 if self.only_copies else self.imitation.weight):
            return 0.0
        shown = rows.example.long()
        rivals = values + torch.full_like(values, MARGIN).scatter(1, shown, 0)
        shortfall = rivals.amax(dim=1, keepdim=True) - values.gather(1, shown)
        return weight * (rows.exemplary * shortfall).mean()

    def values(self, critic: MLP, inputs: Tensor, actions: Tensor) -> Tensor:
        return self.action_values(critic, inputs).gather(1, actions.long())
