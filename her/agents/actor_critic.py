"""The one actor-critic update. DDPG, TD3, SAC and TQC differ in the parts passed to it."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

import torch
from torch import Tensor

from her.agents.core import Agent
from her.agents.optimiser import Pace, Trained
from her.agents.perception import Perception
from her.agents.workbench import Diagnostics, Minibatch, Workbench
from her.envs.base import Task
from her.envs.spec import Spec
from her.networks.critics import Critics, gain_abreast
from her.networks.inputs import View
from her.networks.mlp import MLP

type Judge = Callable[[Tensor], Tensor]
CLONING = 10  # outweighs an actor's own penalty or entropy


class Actor(Protocol):
    network: Trained[MLP]

    def next_action(self, inputs: Tensor) -> tuple[Tensor, Tensor | float]:
        """The action whose value is bootstrapped, and a bonus on that value."""
        ...

    def improve(self, inputs: Tensor, judge: Judge, pace: Pace) -> Diagnostics:
        """One step towards actions that `judge` values higher."""
        ...


class Estimator(Protocol):
    """How critics' outputs, [rows, critics, quantiles], are read and trained."""

    judges: int | None  # how many of the critics the actor listens to; None: all

    def cautious(self, values: Tensor) -> Tensor:
        """The values to bootstrap from, [rows, samples]."""
        ...

    def expected(self, values: Tensor) -> Tensor:
        """The value for the actor to raise, [rows, 1]."""
        ...

    def loss(self, values: Tensor, targets: Tensor) -> Tensor:
        """[rows, any]"""
        ...


class ActorCritic(Agent):
    saved = (*Agent.saved, "actor")

    def __init__(
        self,
        task: Task,
        spec: Spec,
        view: View,
        bench: Workbench,
        make_actor: Callable[[int, int, Workbench], Actor],
        estimator: Estimator,
        perception: Perception | None = None,
    ) -> None:
        super().__init__(task, spec, view, bench, perception)
        settings = self.settings
        self.actor = make_actor(self.sensed_size, spec.action_size, bench)
        self.acting, self.estimator = self.actor.network, estimator
        judged = self.inputs.size if self.critic_sees_state else self.sensed_size
        sizes = judged + spec.action_size, settings.quantiles
        members = [bench.mlp(*sizes, is_critic=True) for _ in range(settings.critics)]
        abreast = gain_abreast(members, settings.batch_size, bench.threads)
        self.critic = Trained(Critics(members, abreast), settings.learning_rate)

    def update(self, rows: Minibatch, pace: Pace) -> tuple[Tensor, Diagnostics]:
        error, diagnostics = self.train_critic(rows, self.targets(rows), pace)
        if self.actor_is_due:
            judge = partial(self._judge, rows, diagnostics["train/q"])
            diagnostics |= self.actor.improve(rows.sensed_before, judge, pace)
        return error, diagnostics

    def targets(self, rows: Minibatch) -> Tensor:
        with torch.no_grad():
            next_action, bonus = self.actor.next_action(rows.sensed_after)
            next_value = self.estimator.cautious(self.critic.target(rows.after, next_action))
            return self.bounded(rows.reward + rows.discount * (next_value + bonus))

    def train_critic(
        self, rows: Minibatch, targets: Tensor, pace: Pace
    ) -> tuple[Tensor, Diagnostics]:
        value = self.critic.online(rows.before, rows.action)
        loss = (rows.weight * self.estimator.loss(value, targets)).mean()
        self.critic.minimise(loss, pace, rows.before)
        error = targets.mean(dim=1) - value.detach().mean(dim=(1, 2))
        return error, {"loss/critic": loss, "train/q": value}

    def _judge(self, rows: Minibatch, taken_value: Tensor, action: Tensor) -> Tensor:
        """What the actor raises: its action's value, less its distance from a better example."""
        imitation = self.imitation
        if not any(imitation):
            return self.values(self.critic.online, rows.before, action)
        distance = rows.exemplary * (action - rows.example).square().sum(dim=1, keepdim=True)
        if self.only_copies:
            return -CLONING * distance
        value = self.values(self.critic.online, rows.before, action)
        is_outdone = True if imitation.adviser else self.estimator.expected(taken_value) > value
        return value - imitation.weight * is_outdone * distance

    def values(self, critic: Critics, inputs: Tensor, actions: Tensor) -> Tensor:
        return self.estimator.expected(critic(inputs, actions, self.estimator.judges))
