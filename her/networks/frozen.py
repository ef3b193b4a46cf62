"""A trained encoder, one step at a time, without torch. `xp` is torch only to export it."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from her.envs.base import Array, Last
from her.envs.spec import Spec
from her.networks.layout import Convolution, convolutions, with_last
from her.networks.products import rowwise


def stacked(frames: Any, xp: Any) -> Any:
    """From [rows, history, ..., channels] to [rows, ..., history * channels]."""
    return xp.concatenate([frames[:, age] for age in range(frames.shape[1])], axis=-1)


@dataclass(eq=False)
class FrozenEncoder:
    """Its memory is one row for each episode: the earlier frames, then the LSTM's state."""

    history: int
    last_action: bool
    last_reward: bool
    lstm: int
    frame_size: int  # values and pixels of one step
    mean: Array = field(repr=False)  # of each picture
    spread: Array = field(repr=False)
    weights: dict[str, Array] = field(repr=False)  # by their names in `Encoder`

    @property
    def memory_size(self) -> int:
        return (self.history - 1) * self.frame_size + 2 * self.lstm

    def __call__(
        self, spec: Spec, inputs: Any, pictures: list[Any], last: Last, memory: Any, xp: Any
    ) -> tuple[Any, Any]:
        """The actor's inputs, and the next memory."""
        parts = [with_last(inputs, last, spec, self.last_action, self.last_reward, xp)]
        for picture, pixels, mean, spread in zip(
            spec.pictures, pictures, self.mean.tolist(), self.spread.tolist(), strict=True
        ):
            scaled = (xp.asarray(pixels, dtype=xp.float32) - mean) / spread
            parts.append(scaled.reshape(-1, math.prod(picture.sides)))
        frames = xp.concatenate(parts, axis=1)[:, None]
        remembered = (self.history - 1) * self.frame_size
        if remembered:  # before an episode's start, its first frame stands in
            earlier = memory[:, :remembered].reshape(-1, self.history - 1, self.frame_size)
            earlier = xp.where(last.happened[:, None, None] > 0, earlier, frames)
            frames = xp.concatenate([earlier, frames], axis=1)

        start = parts[0].shape[1]
        present = [stacked(frames[:, :, :start], xp)]
        for number, picture in enumerate(spec.pictures):
            stop = start + math.prod(picture.sides)
            pixels = stacked(frames[:, :, start:stop].reshape(-1, self.history, *picture.sides), xp)
            present.append(self._eye(f"eyes.{number}", convolutions(picture), pixels, xp))
            start = stop
        kept = [frames[:, age] for age in range(1, self.history)]
        if self.lstm:
            kept += self._recur(xp.concatenate(present, axis=1), memory[:, remembered:], xp)
            present.append(kept[-2])
        return xp.concatenate(present, axis=1), xp.concatenate(kept, axis=1) if kept else memory

    def _eye(self, name: str, layers: list[Convolution], hidden: Any, xp: Any) -> Any:
        for number, (_, kernel, stride, (height, width)) in enumerate(layers):
            shifted = [
                hidden[:, y::stride, x::stride][:, :height, :width] for y, x in np.ndindex(kernel)
            ]
            weight = self.weights[f"{name}.convolutions.{number}.weight"]
            matrix = xp.asarray(weight.transpose(2, 3, 1, 0).reshape(-1, len(weight)))
            bias = xp.asarray(self.weights[f"{name}.convolutions.{number}.bias"])
            hidden = (xp.concatenate(shifted, axis=-1) @ matrix + bias).clip(min=0)
        flat = hidden.reshape(-1, math.prod(hidden.shape[1:]))
        features = self._linear(f"{name}.linear.{{}}", flat, xp)
        centred = features - features.mean(1)[:, None]
        normal = centred / xp.sqrt((centred * centred).mean(1)[:, None] + 1e-5)
        scale, shift = (xp.asarray(self.weights[f"{name}.norm.{n}"]) for n in ("weight", "bias"))
        return xp.tanh(normal * scale + shift)

    def _recur(self, present: Any, state: Any, xp: Any) -> list[Any]:
        """The LSTM's next output and cell."""
        units = self.lstm
        drive = self._linear("lstm.{}_ih_l0", present, xp)
        drive = drive + self._linear("lstm.{}_hh_l0", state[:, :units], xp)
        gates, news = (xp.tanh(drive / 2) + 1) / 2, xp.tanh(drive[:, 2 * units : 3 * units])
        cell = gates[:, units : 2 * units] * state[:, units:] + gates[:, :units] * news
        return [gates[:, 3 * units :] * xp.tanh(cell), cell]

    def _linear(self, pattern: str, rows: Any, xp: Any) -> Any:
        weight, bias = (xp.asarray(self.weights[pattern.format(n)]) for n in ("weight", "bias"))
        return rowwise(rows, weight.T, xp) + bias
