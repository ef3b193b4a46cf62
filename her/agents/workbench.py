"""The tensors and networks that an agent works with."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from her.envs.base import Array
from her.networks.mlp import MLP
from her.settings import AgentSettings

type Diagnostics = dict[str, Tensor]


class Minibatch(NamedTuple):
    """A `Batch` as the networks take it. Single values are [rows, 1]."""

    before: Tensor  # as the critic sees it
    after: Tensor
    sensed_before: Tensor  # as the actor does
    sensed_after: Tensor
    action: Tensor
    example: Tensor  # the action to copy, where `exemplary`
    reward: Tensor
    discount: Tensor
    weight: Tensor
    exemplary: Tensor
    targets: Tensor | None = None  # if found ahead; DQN has one for each action that may come next


@dataclass
class Workbench:
    """Makes an agent's networks and random numbers, on its device and from its seed."""

    settings: AgentSettings
    device: torch.device
    dtype: torch.dtype
    rng: np.random.Generator
    threads: int = 1

    @contextlib.contextmanager
    def seeded(self) -> Iterator[None]:
        """For making networks, which leaves torch's own generator as it was."""
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(int(self.rng.integers(2**63)))
            yield

    def mlp(self, inputs: int, outputs: int, is_critic: bool = False) -> MLP:
        layer_norm = is_critic and self.settings.layer_norm
        smooth = is_critic and self.settings.smooth_critic
        sizes = [inputs, *[self.settings.width] * self.settings.depth, outputs]
        with self.seeded():
            return MLP(sizes, layer_norm, smooth, self.dtype).to(self.device)

    def tensor(self, values: Array) -> Tensor:
        return torch.from_numpy(values.astype(np.float32, copy=False)).to(self.device)

    @cached_property
    def gpu_generator(self) -> torch.Generator:
        return torch.Generator(self.device)

    def seed_noise(self) -> None:
        """A GPU draws its own. Seeded for each batch, it has no state for a checkpoint to keep."""
        if self.device.type == "cuda":
            self.gpu_generator.manual_seed(int(self.rng.integers(2**63)))

    def noise(self, like: Tensor) -> Tensor:
        if like.is_cuda:
            return torch.randn(like.shape, generator=self.gpu_generator, device=self.device)
        return self.tensor(self.rng.standard_normal(like.shape, np.float32))
