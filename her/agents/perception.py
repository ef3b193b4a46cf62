"""Puts an encoder of pictures and of the past before an agent's networks, and trains it."""

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from torch import Tensor

from her.agents.auxiliary import Auxiliary
from her.agents.optimiser import Trained
from her.agents.workbench import Diagnostics, Minibatch, Workbench
from her.data import Recalled
from her.envs.base import Array, Last
from her.envs.spec import Spec
from her.networks.encoder import Encoder
from her.networks.frozen import FrozenEncoder
from her.networks.inputs import View
from her.networks.layout import with_last
from her.networks.normaliser import Normaliser
from her.settings import EncoderSettings
from her.state import Stateful

PIXELS_OBSERVED = 1024  # of each batch, for the pictures' mean and spread


def randomly_shifted(pixels: Array, most: int, rng: np.random.Generator) -> Array:
    """Moves each row's frames together by up to `most`, repeating their edges (DrQ).

    From [rows, history, height, width, channels] to [history, rows, height, width, channels].
    """
    rows, history, height, width, channels = pixels.shape
    padded = np.pad(pixels, ((0, 0), (0, 0), (most, most), (most, most), (0, 0)), "edge")
    lines = padded.reshape(rows, history, height + 2 * most, -1)
    windows = sliding_window_view(lines, (height, width * channels), (2, 3))
    down, across = rng.integers(2 * most + 1, size=(2, rows))
    shifted: Array = windows[np.arange(rows), np.arange(history)[:, None], down, across * channels]
    return shifted.reshape(history, rows, height, width, channels)


class Perception(Stateful):
    """The critic trains the encoder if it reads it. The actor does otherwise, or while it copies.

    Each leaves its slope on the features, and one backward pass then serves both.
    """

    saved = ("normaliser", "brightness", "trained", "auxiliary")

    def __init__(self, settings: EncoderSettings, spec: Spec, view: View, bench: Workbench) -> None:
        self.settings, self.spec, self.bench = settings, spec, bench
        self.view = View("visible") if spec.hides_state else view
        self.inputs = self.view.inputs(spec, None)
        self.normaliser = Normaliser(self.inputs.emphasis)
        self.brightness = Normaliser(np.ones(len(spec.pictures), np.float32))
        blank = np.zeros((1, self.inputs.size)), Last.none(1, spec.action_size)
        self.values = self._with_last(*blank).shape[1]
        with bench.seeded():
            self.encoder = Encoder(self.values, spec.pictures, settings, bench.dtype)
        self.encoder.to(bench.device)
        self.trained = self.auxiliary = None
        if spec.pictures or settings.lstm:
            self.trained = Trained(self.encoder, settings.learning_rate)
        if settings.pixel_change or settings.reward_prediction:
            self.auxiliary = Auxiliary(settings, spec, self.encoder.size, bench)

    def see(self, rows: Minibatch, before: Recalled, after: Recalled, copying: bool) -> Minibatch:
        """`rows`, with features for the networks that read them."""
        features = self._encode(before, observing=True)
        with torch.no_grad():
            next_features = features if after.seen is before.seen else self._encode(after)
            next_features = next_features[after.at]
        self._features, self._recalled = features[before.at], (before, after)
        is_shared = not self.settings.privileged_critic

        def reading(trains: bool) -> Tensor:
            return self._features.detach().requires_grad_(trains and bool(self.trained))

        rows = rows._replace(
            sensed_before=reading(copying or not is_shared), sensed_after=next_features
        )
        return rows._replace(before=reading(True), after=next_features) if is_shared else rows

    def update(self, rows: Minibatch, pace: float) -> Diagnostics:
        """Follows the slopes that an agent's update left on the `rows` from `see`."""
        slopes, losses = [rows.before.grad, rows.sensed_before.grad], {}
        if self.auxiliary:
            features = self._features.detach().requires_grad_()
            losses = self.auxiliary.update(features, rows, *self._recalled, self.brightness, pace)
            slopes.append(features.grad)
        if self.trained and (left := [slope for slope in slopes if slope is not None]):
            self.trained.minimise((self._features * sum(left)).sum(), pace)
        return losses

    def frozen(self, averaged: bool) -> FrozenEncoder:
        network = self.trained.target if averaged and self.trained else self.encoder
        weights = {n: w.detach().cpu().numpy().copy() for n, w in network.named_parameters()}
        pixels = sum(int(np.prod(picture.sides)) for picture in self.spec.pictures)
        settings = self.settings
        layout = settings.history, settings.last_action, settings.last_reward, settings.lstm
        return FrozenEncoder(*layout, self.values + pixels, *self.brightness.statistics, weights)

    def adopt(self, frozen: FrozenEncoder, rows: int) -> None:
        self.brightness.assume(frozen.mean, frozen.spread, rows)
        if self.trained:
            flat = np.concatenate(list(frozen.weights.values()), axis=None)
            self.trained.set_weights(self.bench.tensor(flat))

    def _observe(self, inputs: Array, pictures: list[Array]) -> None:
        self.normaliser.observe(inputs)
        if pictures:
            rng = self.bench.rng
            samples = [p.flat[rng.integers(p.size, size=PIXELS_OBSERVED)] for p in pictures]
            self.brightness.observe(np.stack(samples, axis=1))

    def _encode(self, recalled: Recalled, observing: bool = False) -> Tensor:
        settings, bench = self.settings, self.bench
        inputs, frames = self.inputs(recalled.seen)[0], self.spec.pixels(recalled.seen.picture)
        if observing:
            self._observe(inputs, frames)

        rows = recalled.sequences * recalled.length
        values = self._with_last(self.normaliser(inputs), recalled.last)
        pictures = []
        for pixels, mean, spread in zip(frames, *self.brightness.statistics, strict=True):
            most = round(settings.shift * min(pixels.shape[1:3]))
            by_row = pixels.reshape(rows, settings.history, *pixels.shape[1:])
            shifted = torch.from_numpy(randomly_shifted(by_row, most, bench.rng))
            # bf16 holds every byte exactly, but depths only once they are centred.
            is_depth = (shifted.dtype, bench.dtype) == (torch.float16, torch.bfloat16)
            exact = torch.float16 if is_depth else bench.dtype
            scaled = shifted.to(bench.device).to(exact).sub_(float(mean)).mul_(1 / float(spread))
            pictures.append(scaled.to(bench.dtype))
        values = values.reshape(rows, settings.history * self.values)
        return self.encoder.forward(bench.tensor(values), pictures, recalled.length)

    def _with_last(self, inputs: Array, last: Last) -> Array:
        wanted = self.settings.last_action, self.settings.last_reward
        values: Array = with_last(inputs, last, self.spec, *wanted)
        return values
