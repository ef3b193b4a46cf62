"""SAC's stochastic actor, with a learned temperature (Haarnoja et al. 2018)."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from her.agents.actor_critic import Judge
from her.agents.optimiser import Adam, Pace, Trained
from her.agents.workbench import Diagnostics, Workbench
from her.networks.policy import LOG_SPREAD_RANGE
from her.state import Stateful


class MaximumEntropyActor(Stateful):
    saved = ("network", "thermostat")

    def __init__(self, inputs: int, actions: int, bench: Workbench) -> None:
        settings = bench.settings
        self.bench, self.target_entropy = bench, -actions
        self.network = Trained(bench.mlp(inputs, 2 * actions), settings.learning_rate)
        start = torch.full((1,), math.log(settings.temperature), device=bench.device)
        self.log_temperature = nn.Parameter(start)
        self.thermostat = Adam([self.log_temperature], settings.learning_rate)

    def sample(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """Actions from a Gaussian squashed by tanh, and their log densities [rows, 1]."""
        mean, log_spread = self.network.online(inputs).chunk(2, dim=1)
        log_spread = log_spread.clamp(*LOG_SPREAD_RANGE)
        noise = self.bench.noise(mean)
        drawn = mean + noise * log_spread.exp()
        gaussian = -0.5 * (noise.square() + math.log(2 * math.pi)) - log_spread
        squashing = 2 * (math.log(2) - drawn - functional.softplus(-2 * drawn))
        return drawn.tanh(), (gaussian - squashing).sum(dim=1, keepdim=True)

    def next_action(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        action, log_density = self.sample(inputs)
        return action, -self.log_temperature.exp() * log_density

    def improve(self, inputs: Tensor, judge: Judge, pace: Pace) -> Diagnostics:
        action, log_density = self.sample(inputs)
        temperature, entropy = self.log_temperature.detach().exp(), -log_density.detach().mean()
        loss = (temperature * log_density - judge(action)).mean()
        self.network.minimise(loss, pace, inputs)
        self.thermostat.minimise(self.log_temperature.sum() * (entropy - self.target_entropy), pace)
        return {"loss/actor": loss, "train/temperature": temperature, "train/entropy": entropy}
