"""What all agents share: input scaling, value bounds, and the loop over minibatches."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor

from her.agents.optimiser import Trained
from her.data import Batch, Episodes
from her.envs.base import Array, Observation, Task
from her.envs.spec import Spec
from her.errors import HerError
from her.networks.inputs import View, turn
from her.networks.mlp import MLP
from her.networks.normaliser import Normaliser
from her.networks.policy import Policy
from her.settings import AgentSettings
from her.state import Stateful

Diagnostics = dict[str, Tensor]
AVERAGED_SHARE = 0.04  # of all updates so far, over which the evaluated actor is averaged
ADOPTED_ROWS = 1_000_000  # how many rows the input statistics of a loaded policy count for


class Minibatch(NamedTuple):
    """A `Batch` as the networks take it. Single values are [rows, 1]."""

    before: Tensor
    action: Tensor
    reward: Tensor
    discount: Tensor
    after: Tensor
    weight: Tensor
    exemplary: Tensor


class Imitation(NamedTuple):
    """How an agent copies demonstrated actions (Nair et al. 2018)."""

    updates: int = 0  # at the start, in which it does nothing else
    weight: float = 0.0  # afterwards


@dataclass
class Workbench:
    """Makes an agent's networks and random numbers, on its device and from its seed."""

    settings: AgentSettings
    device: torch.device
    dtype: torch.dtype
    rng: np.random.Generator

    def mlp(self, inputs: int, outputs: int, is_critic: bool = False) -> MLP:
        layer_norm = is_critic and self.settings.layer_norm
        smooth = is_critic and self.settings.smooth_critic
        sizes = [inputs, *[self.settings.width] * self.settings.depth, outputs]
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(int(self.rng.integers(2**63)))
            return MLP(sizes, layer_norm, smooth, self.dtype).to(self.device)

    def tensor(self, values: Array) -> Tensor:
        return torch.from_numpy(values.astype(np.float32, copy=False)).to(self.device)

    def noise(self, like: Tensor) -> Tensor:
        return self.tensor(self.rng.standard_normal(like.shape, np.float32))


class Agent(Stateful):
    """A subclass builds `acting` and `critic`, and gives `update` and `values`."""

    saved: ClassVar[tuple[str, ...]] = (
        "normaliser", "rng", "updates", "reward_range", "actor_waits", "critic",
    )  # fmt: skip
    acting: Trained[MLP]  # the network that becomes the policy
    critic: Trained[Any]

    def __init__(self, task: Task, spec: Spec, view: View, bench: Workbench) -> None:
        self.task, self.spec, self.view, self.bench = task, spec, view, bench
        self.settings, self.rng = bench.settings, bench.rng
        self.inputs = view.inputs(spec, task.knowledge)
        self.normaliser = Normaliser(self.inputs.emphasis)
        self.updates = self.actor_waits = 0
        self.imitation = Imitation()
        self.reward_range = [0.0, 0.0]

    def update(self, rows: Minibatch, pace: float) -> tuple[Tensor, Diagnostics]:
        """One gradient step. Returns each row's TD error, and what to log."""
        raise NotImplementedError

    def values(self, critic: Any, inputs: Tensor, actions: Tensor) -> Tensor:
        """What `critic` expects of the policy's own actions."""
        raise NotImplementedError

    def learn(self, batch: Batch) -> tuple[Array, dict[str, float]]:
        """One update for every `batch_size` rows. Encoding them together is much cheaper."""
        (low, high), (lowest, highest) = batch.reward_range, self.reward_range
        self.reward_range = [min(low, lowest), max(high, highest)]
        if self.updates == 0 and self.settings.pessimistic_start and self.spec.goal_size:
            self._start_low(batch)
        settings, errors, logged = self.settings, [], {}
        columns = [column.split(settings.batch_size) for column in self._encode(batch)]
        for rows in map(Minibatch, *columns):
            pace = 1 / (1 + self.updates / (settings.settle_updates or math.inf))
            error, diagnostics = self.update(rows, pace)
            errors.append(error)
            logged.update(diagnostics)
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

    def _move_targets(self) -> None:
        rate = self.settings.target_rate
        self.critic.move_target(rate)
        if self.acting is not self.critic:
            # An actor's copy that nothing bootstraps from is only evaluated, and can be steadier.
            slowed = min(rate, self.settings.target_every / (AVERAGED_SHARE * self.updates))
            self.acting.move_target(rate if self.settings.target_actor else slowed)

    def bounded(self, values: Tensor) -> Tensor:
        """No return lies outside what the lowest and highest rewards add up to."""
        assert self.settings.discount is not None
        low, high = (reward / (1 - self.settings.discount) for reward in self.reward_range)
        return values.clamp(low, high)

    def policy(self, averaged: bool = False) -> Policy:
        """A frozen copy; `averaged` takes the target network, which is steadier."""
        network = self.acting.target if averaged else self.acting.online
        weights = [weight.detach().cpu().numpy().T.copy() for weight, _ in network.layers]
        biases = [bias.detach().cpu().numpy().copy() for _, bias in network.layers]
        return Policy(self.task, self.spec, self.view, *self.normaliser.statistics, weights, biases)

    def adopt(self, policy: Policy, wait: int) -> None:
        """Starts from a trained policy, left alone for `wait` updates while the critic learns."""
        shapes = [[weight.shape for weight in p.weights] for p in (policy, self.policy())]
        if shapes[0] != shapes[1]:
            raise HerError(
                f"train.start_from has layers of {shapes[0]}, but this run needs {shapes[1]};"
                " use the same agent, agent.width and agent.depth, on a task of the same shapes"
            )
        arrays = [a for w, b in zip(policy.weights, policy.biases, strict=True) for a in (w.T, b)]
        self.acting.set_weights(self.bench.tensor(np.concatenate(arrays, axis=None)))
        self.normaliser.assume(policy.mean, policy.spread, ADOPTED_ROWS)
        self.actor_waits = wait

    def valuation(self) -> Callable[[Episodes], float]:
        """The mean Q of episodes, by the critic as it is now, however much later it is asked."""
        critic, normaliser = copy.deepcopy(self.critic.online), copy.copy(self.normaliser)

        def mean_value(episodes: Episodes) -> float:
            inputs, actions = self._localise(episodes.before, episodes.action[episodes.taken])
            with torch.no_grad():
                tensors = map(self.bench.tensor, (normaliser(inputs), actions))
                return self.values(critic, *tensors).mean().item()

        return mean_value

    def _localise(self, seen: Observation, actions: Array) -> tuple[Array, Array]:
        inputs, heading = self.inputs(seen)
        return inputs, turn(actions, heading, -1)

    def _encode(self, batch: Batch) -> Minibatch:
        before, action = self._localise(batch.before, batch.action)
        after = self.inputs(batch.after)[0]
        if self.settings.mirror and len(self.inputs.input_mirrors) > 1:
            image = self.rng.integers(len(self.inputs.input_mirrors), size=len(action))
            signs = self.inputs.input_mirrors[image]
            before, after = before * signs, after * signs
            action = action * self.inputs.action_mirrors[image]
        self.normaliser.observe(before[: max(1024, self.settings.batch_size)])
        before, after = self.normaliser(before), self.normaliser(after)
        singles = batch.reward, batch.discount, batch.weight, batch.exemplary
        reward, discount, *weights = (values[:, None] for values in singles)
        columns = before, action, reward, discount, after, *weights
        return Minibatch(*map(self.bench.tensor, columns))

    def _start_low(self, batch: Batch) -> None:
        """Most goals start out of reach. From their value, only real progress leads up."""
        if_repeated = batch.reward / (1 - batch.discount)
        floor = min(0.0, float(np.quantile(if_repeated, 0.1)))  # the very lowest are crashes
        for network in self.critic.online.modules():
            if isinstance(network, MLP):
                network.layers[-1][1].detach().add_(floor)
        self.critic.move_target(1.0)
