"""The network that turns pictures and the past into an actor's inputs."""

import math
import warnings

import torch
from torch import Tensor, nn
from torch.nn import functional

from her.envs.leaves import Picture
from her.networks.layout import convolutions
from her.settings import EncoderSettings


class Eye(nn.Module):
    """Convolutions in `dtype`, then features from -1 to 1 (Yarats et al. 2020)."""

    def __init__(self, picture: Picture, settings: EncoderSettings, dtype: torch.dtype) -> None:
        super().__init__()
        self.dtype, self.layout = dtype, convolutions(picture)
        self.convolutions, channels = nn.ModuleList(), picture.sides[2] * settings.history
        for layer in self.layout:
            self.convolutions.append(nn.Conv2d(channels, layer.channels, layer.kernel))
            channels = layer.channels
        self.linear = nn.Linear(channels * math.prod(layer.sides), settings.features)
        self.norm = nn.LayerNorm(settings.features)

    def forward(self, pixels: Tensor) -> Tensor:
        """From [history, rows, height, width, channels] to [rows, features]."""
        frames = list(pixels.permute(0, 1, 4, 2, 3))
        for layer, convolution in zip(self.layout, self.convolutions, strict=True):
            weight, bias = (part.to(self.dtype) for part in convolution.parameters())
            # A sum over frames equals one pass over their stack, which would be slow to make.
            parts = weight.chunk(len(frames), dim=1)
            hidden = functional.conv2d(frames[0], parts[0], bias, layer.stride)
            for frame, part in zip(frames[1:], parts[1:], strict=True):
                hidden = hidden + functional.conv2d(frame, part, None, layer.stride)
            frames = [hidden.relu_()]
        weight, bias = (part.to(self.dtype) for part in self.linear.parameters())
        features = functional.linear(hidden.permute(0, 2, 3, 1).flatten(1), weight, bias)
        return torch.tanh(self.norm(features.float()))


class Encoder(nn.Module):
    """Gives the latest values, each picture's features, and what an LSTM makes of them all."""

    def __init__(
        self, values: int, pictures: list[Picture], settings: EncoderSettings, dtype: torch.dtype
    ) -> None:
        super().__init__()
        self.eyes = nn.ModuleList(Eye(picture, settings, dtype) for picture in pictures)
        present = settings.history * values + len(pictures) * settings.features
        self.lstm = nn.LSTM(present, settings.lstm, batch_first=True) if settings.lstm else None
        self.size = present + settings.lstm
        # Adam keeps all weights in one tensor. cuDNN copies the LSTM's few out of it, and says so.
        warnings.filterwarnings("ignore", "RNN module weights are not part of single contiguous")

    def forward(self, values: Tensor, pictures: list[Tensor], length: int) -> Tensor:
        """[rows, size], where every `length` rows are consecutive steps."""
        seen = (eye(pixels) for eye, pixels in zip(self.eyes, pictures, strict=True))
        present = torch.cat([values, *seen], dim=1)
        if not self.lstm:
            return present
        remembered = self.lstm(present.unflatten(0, (-1, length)))[0].flatten(0, 1)
        return torch.cat([present, remembered], dim=1)
