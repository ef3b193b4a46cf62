"""Running statistics of the networks' inputs."""

from typing import Any

import numpy as np

from her.envs.base import Array
from her.state import Stateful

CLIP = 5.0
SMALLEST_SPREAD = 0.01


def normalise(inputs: Any, mean: Any, spread: Any) -> Any:
    return ((inputs - mean) / spread).clip(-CLIP, CLIP)


class Normaliser(Stateful):
    """Sees relabelled and mirrored rows, since those are what the networks train on."""

    saved = ("count", "moments")

    def __init__(self, emphasis: Array) -> None:
        self.emphasis, self.count, size = emphasis, 0, len(emphasis)
        self.moments = np.stack([np.zeros(size), np.ones(size)])  # means of x and of x squared

    def observe(self, inputs: Array) -> None:
        self.count += len(inputs)
        wide = inputs.astype(np.float64)
        moments = np.stack([wide.mean(axis=0), (wide * wide).mean(axis=0)])
        self.moments = self.moments + len(inputs) / self.count * (moments - self.moments)

    @property
    def statistics(self) -> tuple[Array, Array]:
        mean, square = self.moments
        spread = np.sqrt(np.maximum(square - mean**2, SMALLEST_SPREAD**2)) / self.emphasis
        return mean.astype(np.float32), spread.astype(np.float32)

    def assume(self, mean: Array, spread: Array, count: int) -> None:
        """Starts from known statistics, which weigh as much as `count` rows."""
        self.count = count
        self.moments = np.stack(
            [mean, np.square(mean, dtype=float) + np.square(spread * self.emphasis)]
        )

    def __call__(self, inputs: Array) -> Array:
        normalised: Array = normalise(inputs, *self.statistics)
        return normalised
