"""DQN for discrete actions: double (van Hasselt et al. 2015) and duelling (Wang et al. 2015)."""

import torch
from torch import Tensor

from her.agents.core import Agent
from her.agents.optimiser import Trained
from her.agents.perception import Perception
from her.agents.workbench import Diagnostics, Minibatch, Workbench
from her.envs.base import Task
from her.envs.spec import Spec
from her.networks.inputs import View
from her.networks.mlp import MLP

MARGIN = 0.8


def action_values(network: MLP, inputs: Tensor) -> Tensor:
    """[rows, actions]. The network gives each action's advantage, then the state's value."""
    outputs: Tensor = network(inputs)
    advantage, value = outputs[:, :-1], outputs[:, -1:]
    return value + advantage - advantage.mean(dim=1, keepdim=True)


class DQN(Agent):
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

    def update(self, rows: Minibatch, pace: float) -> tuple[Tensor, Diagnostics]:
        online, frozen = self.acting.online, self.acting.target
        with torch.no_grad():
            next_action = online(rows.after)[:, :-1].argmax(dim=1, keepdim=True)
            next_value = action_values(frozen, rows.after).gather(1, next_action)
            target = self.bounded(rows.reward + rows.discount * next_value)
        values = action_values(online, rows.before)
        error = target - values.gather(1, rows.action.long())
        loss = (rows.weight * error.square()).mean()
        self.acting.minimise(loss + self._cloning_loss(rows, values), pace, rows.before)
        diagnostics = {"loss/critic": loss, "train/max_q": values.detach().amax(dim=1)}
        return error.detach()[:, 0], diagnostics

    def _cloning_loss(self, rows: Minibatch, values: Tensor) -> Tensor | float:
        """A demonstrated action should lead every other by a margin (Hester et al. 2018)."""
        if not (weight := 1 if self.updates < self.imitation.updates else self.imitation.weight):
            return 0.0
        shown = rows.example.long()
        rivals = values + torch.full_like(values, MARGIN).scatter(1, shown, 0)
        shortfall = rivals.amax(dim=1, keepdim=True) - values.gather(1, shown)
        return weight * (rows.exemplary * shortfall).mean()

    def values(self, critic: MLP, inputs: Tensor, actions: Tensor) -> Tensor:
        return action_values(critic, inputs).gather(1, actions.long())
