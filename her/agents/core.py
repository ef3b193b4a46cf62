"""What all agents share: input scaling, value bounds, and the loop over minibatches."""

import copy
import math
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor

from her.agents.graphs import Graphs
from her.agents.optimiser import Pace, Trained
from her.agents.perception import Perception
from her.agents.workbench import Diagnostics, Minibatch, Workbench
from her.data import Batch, Episodes
from her.envs.base import Array, Task
from her.envs.spec import Spec
from her.errors import HerError
from her.networks.behaviour import Behaviour
from her.networks.inputs import View, turn
from her.networks.mlp import MLP
from her.networks.normaliser import Normaliser
from her.networks.policy import Policy
from her.state import Stateful

AVERAGED_SHARE = 0.04  # of all updates so far, over which the evaluated actor is averaged
ADOPTED_ROWS = 1_000_000  # how many rows the input statistics of a loaded policy count for


class Imitation(NamedTuple):
    """How an agent copies demonstrated actions (Nair et al. 2018)."""

    updates: int = 0  # at the start, in which it does nothing else
    weight: float = 0.0  # afterwards
    adviser: Behaviour | None = None  # shows what to do in every replayed row, and is always copied


class Agent(Stateful):
    """A subclass builds `acting` and `critic`, and gives `update` and `values`."""

    saved: ClassVar[tuple[str, ...]] = (
        "normaliser", "rng", "updates", "reward_range", "actor_waits", "critic", "perception",
        "coasting",
    )  # fmt: skip
    acting: Trained[MLP]  # the network that becomes the policy
    critic: Trained[Any]

    def __init__(
        self, task: Task, spec: Spec, view: View, bench: Workbench, perception: Perception | None
    ) -> None:
        self.task, self.spec, self.view, self.bench = task, spec, view, bench
        self.settings, self.rng = bench.settings, bench.rng
        self.inputs, self.coasting = view.inputs(spec, task.knowledge), view.coasting
        self.normaliser = Normaliser(self.inputs.emphasis)
        self.perception = perception
        self.sensed_size = perception.encoder.size if perception else self.inputs.size
        self.critic_sees_state = not perception or perception.settings.privileged_critic
        self.updates = self.actor_waits = 0
        self.imitation = Imitation()
        self.reward_range = [0.0, 0.0]
        self._bounds = torch.zeros(2, device=bench.device)
        # What an encoder reads changes in shape from one batch to the next.
        is_recorded = bench.device.type == "cuda" and not perception
        self.graphs = Graphs(self.update, bench) if is_recorded else None

    @property
    def actor_is_due(self) -> bool:
        return self.updates % self.settings.actor_every == 0 and self.updates >= self.actor_waits

    @property
    def only_copies(self) -> bool:
        return self.updates < self.imitation.updates

    def update(self, rows: Minibatch, pace: Pace) -> tuple[Tensor, Diagnostics]:
        """One gradient step. Returns each row's TD error, and what to log."""
        raise NotImplementedError

    def values(self, critic: Any, inputs: Tensor, actions: Tensor) -> Tensor:
        """What `critic` expects of the policy's own actions."""
        raise NotImplementedError

    def learn(self, batch: Batch) -> tuple[Array, dict[str, float]]:
        """One update for every `batch_size` rows. Encoding them together is much cheaper."""
        self._widen_bounds(*batch.reward_range)
        if self.updates == 0 and self.settings.pessimistic_start and self.spec.goal_size:
            self._start_low(batch)
        settings, errors, logged = self.settings, [], {}
        self.bench.seed_noise()
        for rows in self._minibatches(batch):
            pace = 1 / (1 + self.updates / (settings.settle_updates or math.inf))
            if self.graphs:
                branches = self.actor_is_due, self.only_copies, self.imitation.weight
                error, diagnostics = self.graphs(rows, pace, branches)
            else:
                error, diagnostics = self.update(rows, pace)
            errors.append(error)
            logged.update(diagnostics)
            if self.perception and self.updates >= self.actor_waits:
                logged.update(self.perception.update(rows, pace))
            self.updates += 1
            if self.updates % settings.target_every == 0:
                self._move_targets()
        metrics = {name: value.detach().mean().item() for name, value in logged.items()}
        if not math.isfinite(sum(metrics.values()) + self.acting.weights.sum().item()):
            raise HerError(
                f"the loss turned NaN or infinite by update {self.updates:,};"
                " try a lower agent.learning_rate"
            )
        return torch.cat(errors).cpu().numpy(), metrics

    def _minibatches(self, batch: Batch) -> Iterable[Minibatch]:
        rows = self._encode(batch)
        if self.perception and batch.recalled:
            return [self.perception.see(rows, *batch.recalled, copying=any(self.imitation))]
        columns = (column.split(self.settings.batch_size) for column in rows if column is not None)
        return map(Minibatch, *columns, strict=True)

    def _move_targets(self) -> None:
        rate = self.settings.target_rate
        self.critic.move_target(rate)
        if self.acting is not self.critic:
            # An actor's copy that nothing bootstraps from is only evaluated, and can be steadier.
            if not self.settings.target_actor:
                rate = min(rate, self.settings.target_every / (AVERAGED_SHARE * self.updates))
            self.acting.move_target(rate)
        if self.perception and self.perception.trained:
            self.perception.trained.move_target(rate)

    def _widen_bounds(self, low: float, high: float) -> None:
        assert self.settings.discount is not None
        self.reward_range = [min(low, self.reward_range[0]), max(high, self.reward_range[1])]
        returns = np.array(self.reward_range) / (1 - self.settings.discount)
        self._bounds.copy_(self.bench.tensor(returns))

    def bounded(self, values: Tensor) -> Tensor:
        """No return lies outside what the lowest and highest rewards add up to."""
        return values.clamp(*self._bounds.unbind())

    def policy(self, averaged: bool = False) -> Policy:
        """A frozen copy; `averaged` takes the target network, which is steadier."""
        network = self.acting.target if averaged else self.acting.online
        weights = [weight.detach().cpu().numpy().T.copy() for weight, _ in network.layers]
        biases = [bias.detach().cpu().numpy().copy() for _, bias in network.layers]
        senses = self.perception or self
        encoder = self.perception.frozen(averaged) if self.perception else None
        scaling = copy.deepcopy(senses.view), *senses.normaliser.statistics
        return Policy(self.task, self.spec, *scaling, weights, biases, encoder)

    def adopt(self, policy: Policy, wait: int) -> None:
        """Starts from a trained policy, left alone for `wait` updates while the critic learns."""
        if (theirs := policy.layout) != (ours := self.policy().layout):
            raise HerError(
                f"train.start_from has layers of {theirs}, but this run needs {ours}; use the same"
                " agent, agent.width, agent.depth and encoder, on a task of the same shapes"
            )
        arrays = [a for w, b in zip(policy.weights, policy.biases, strict=True) for a in (w.T, b)]
        self.acting.set_weights(self.bench.tensor(np.concatenate(arrays, axis=None)))
        (self.perception or self).normaliser.assume(policy.mean, policy.spread, ADOPTED_ROWS)
        if self.perception and policy.encoder:
            self.perception.adopt(policy.encoder, ADOPTED_ROWS)
        self.actor_waits = wait

    def valuation(self) -> Callable[[Episodes], float] | None:
        """The mean Q of episodes, by the critic as it is now, however much later it is asked."""
        if not self.critic_sees_state:
            return None
        critic, inputs_of = copy.deepcopy((self.critic.online, self.inputs))
        normaliser = copy.copy(self.normaliser)

        def mean_value(episodes: Episodes) -> float:
            inputs, heading = inputs_of(episodes.before)
            actions = turn(episodes.action[episodes.taken], heading, -1)
            with torch.no_grad():
                tensors = map(self.bench.tensor, (normaliser(inputs), actions))
                return self.values(critic, *tensors).mean().item()

        return mean_value

    def _encode(self, batch: Batch) -> Minibatch:
        (before, heading), after = self.inputs(batch.before), self.inputs(batch.after)[0]
        adviser = self.imitation.adviser
        actions = [batch.action, *([adviser.act(batch.before)] if adviser else [])]
        actions = [turn(action, heading, -1) for action in actions]
        if self.settings.mirror and len(self.inputs.input_mirrors) > 1:
            image = self.rng.integers(len(self.inputs.input_mirrors), size=len(before))
            signs = self.inputs.input_mirrors[image]
            before, after = before * signs, after * signs
            actions = [action * self.inputs.action_mirrors[image] for action in actions]
        self.normaliser.observe(before[: max(1024, self.settings.batch_size)])
        states = self.normaliser(before), self.normaliser(after)
        singles = batch.reward, batch.discount, batch.weight, batch.exemplary | bool(adviser)
        columns = *states, *states, actions[0], actions[-1], *(one[:, None] for one in singles)
        return Minibatch(*map(self.bench.tensor, columns))

    def _start_low(self, batch: Batch) -> None:
        """Most goals start out of reach. From their value, only real progress leads up."""
        if_repeated = batch.reward / (1 - batch.discount)
        floor = min(0.0, float(np.quantile(if_repeated, 0.1)))  # the very lowest are crashes
        for network in self.critic.online.modules():
            if isinstance(network, MLP):
                network.layers[-1][1].detach().add_(floor)
        self.critic.move_target(1.0)
