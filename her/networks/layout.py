"""What the trained encoder and its frozen copy agree on. `xp` is numpy or torch."""

from typing import Any, NamedTuple

import numpy as np

from her.envs.base import Last
from her.envs.leaves import Picture
from her.envs.spec import Spec

PATCHES = 21  # the first convolution cuts a picture into about this many, along its shorter side


class Convolution(NamedTuple):
    channels: int
    kernel: tuple[int, int]
    stride: int
    sides: tuple[int, int]  # of its output


def convolutions(picture: Picture) -> list[Convolution]:
    """A tenth of DrQ's arithmetic, so that a processor can train it.

    Kernels grow where they would otherwise miss a picture's last pixels.
    """
    height, width, _ = picture.sides
    patch, layers = round(min(height, width) / PATCHES), []
    for channels, least, stride in (16, patch, patch), (32, 3, 2), (32, 3, 1):
        kernel = least + (height - least) % stride, least + (width - least) % stride
        height, width = (height - least) // stride + 1, (width - least) // stride + 1
        layers.append(Convolution(channels, kernel, stride, (height, width)))
    return layers


def with_last(inputs: Any, last: Last, spec: Spec, action: bool, reward: bool, xp: Any = np) -> Any:
    """Appends the last action and reward, if wanted. Both read 0 at an episode's start."""
    parts, happened = [inputs], last.happened[:, None]
    if action and spec.discrete:
        parts.append(happened * (last.action == xp.arange(spec.choices)))
    elif action:
        parts.append(happened * last.action)
    if reward:  # on a scale that suits rewards of any size
        parts.append(happened * (xp.sign(last.reward) * xp.log1p(abs(last.reward)))[:, None])
    return xp.concatenate(parts, axis=1)
