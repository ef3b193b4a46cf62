"""Side tasks that teach an encoder while rewards are still rare, after UNREAL (Jaderberg 2016)."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from her.agents.optimiser import Trained
from her.agents.workbench import Diagnostics, Minibatch, Workbench
from her.data import Recalled
from her.envs.base import Array
from her.envs.spec import Spec
from her.networks.normaliser import Normaliser
from her.settings import EncoderSettings
from her.state import Stateful

CELLS = 7  # along each side of a picture


class Auxiliary(Stateful):
    """From features and the action, predicts the reward and where each picture will change."""

    saved = ("network",)

    def __init__(self, settings: EncoderSettings, spec: Spec, size: int, bench: Workbench) -> None:
        self.settings, self.spec, self.bench = settings, spec, bench
        inputs = size + (spec.choices if spec.discrete else spec.action_size)
        network = bench.mlp(inputs, 1 + CELLS**2 * len(spec.pictures))
        self.network = Trained(network, bench.settings.learning_rate)

    def update(
        self,
        features: Tensor,
        rows: Minibatch,
        before: Recalled,
        after: Recalled,
        brightness: Normaliser,
        pace: float,
    ) -> Diagnostics:
        """Leaves its slope on `features`."""
        action, settings, losses = rows.action, self.settings, {}
        if self.spec.discrete:
            action = functional.one_hot(action[:, 0].long(), self.spec.choices)
        predicted = self.network.online(torch.cat([features, action], dim=1))
        if settings.reward_prediction:
            error = functional.smooth_l1_loss(predicted[:, :1], rows.reward)
            losses["loss/reward_prediction"] = settings.reward_prediction * error
        if settings.pixel_change:
            pictures = self._latest(before), self._latest(after), brightness.statistics[1]
            changes = torch.cat(list(map(self._change, *pictures, strict=True)), dim=1)
            error = (predicted[:, 1:] - changes).square().sum(dim=1).mean()
            losses["loss/pixel_change"] = settings.pixel_change * error
        self.network.minimise(torch.stack(list(losses.values())).sum(), pace, features)
        return losses

    def _latest(self, recalled: Recalled) -> list[Array]:
        history = self.settings.history
        return self.spec.pixels(recalled.seen.picture[recalled.at * history + history - 1])

    def _change(self, old: Array, new: Array, spread: float) -> Tensor:
        """[rows, cells]: the mean absolute change in each."""
        every = max(1, min(old.shape[1:3]) // (4 * CELLS))  # a few pixels of a cell tell enough
        change = np.subtract(new[:, ::every, ::every], old[:, ::every, ::every], dtype=np.float32)
        scaled = self.bench.tensor(abs(change) / spread).permute(0, 3, 1, 2)
        return functional.adaptive_avg_pool2d(scaled, CELLS).mean(dim=1).flatten(1)
