"""The arrays inside a possibly nested observation, to and from flat rows."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from her.envs.base import Array
from her.errors import HerError

SMALLEST_SIDE = 16  # of a picture; smaller arrays are learned as well value by value
MOST_CHANNELS = 4
FARTHEST = float(np.finfo(np.float16).max)


@dataclass
class Leaf:
    """One array inside an observation or `info`."""

    path: list[str | int]
    shape: list[int]
    categories: list[int] | None = None  # the values of a discrete entry, which is one-hot coded
    hidden: bool = False  # from the actor

    @property
    def name(self) -> str:
        """Empty for an observation that is a single array."""
        return ".".join(map(str, self.path))

    @cached_property
    def size(self) -> int:
        """Columns in a flat row."""
        return len(self.categories) if self.categories else math.prod(self.shape)

    def read(self, tree: Any) -> Array:
        for key in self.path:
            tree = tree[key]
        values = np.array(tree, np.float32)  # a copy: an environment may reuse its array
        if list(values.shape) != self.shape and list(values.shape[1:]) != self.shape:
            raise HerError(
                f"the observation's entry {self.path} has shape {values.shape}; expected"
                f" {tuple(self.shape)}, or a batch of those"
            )
        return values

    def rows(self, tree: Any) -> Array:
        """This entry of one observation or of a batch, as [rows, size]."""
        values = self.read(tree)
        if self.categories:
            return np.equal(values.reshape(-1, 1), self.categories).astype(np.float32)
        return values.reshape(-1, self.size)

    def shaped(self, rows: Array) -> Any:
        """The inverse of `rows`."""
        if self.categories:
            return np.take(self.categories, rows.argmax(axis=-1))
        return rows.reshape((*rows.shape[:-1], *self.shape))[()]


@dataclass
class Picture(Leaf):
    """A leaf whose rows are bytes: one for each colour value, or two for a depth."""

    dtype: str = "uint8"  # or float16

    @staticmethod
    def could_be(shape: Sequence[int]) -> bool:
        sides = shape
        if len(shape) == 3 and min(shape[0], shape[2]) <= MOST_CHANNELS:
            sides = shape[:2] if shape[2] <= MOST_CHANNELS else shape[1:]
        return len(sides) == 2 and min(sides) >= SMALLEST_SIDE

    @cached_property
    def size(self) -> int:
        return math.prod(self.shape) * np.dtype(self.dtype).itemsize

    @cached_property
    def sides(self) -> tuple[int, ...]:
        """Height, width and channels."""
        return tuple(self.channels_last(np.empty((0, *self.shape))).shape[1:])

    def rows(self, tree: Any) -> Array:
        values = self.read(tree)
        if self.dtype != "uint8":
            values = self.measurable(values)
        return values.astype(self.dtype, order="C").view(np.uint8).reshape(-1, self.size)

    def shaped(self, rows: Array) -> Array:
        return rows.view(self.dtype).reshape(*rows.shape[:-1], *self.shape)

    def measurable(self, values: Any, xp: Any = np) -> Any:
        """Depth cameras give NaN or infinity where they see nothing; by custom, that is 0."""
        return xp.where(abs(values) <= FARTHEST, values, xp.zeros_like(values))

    def channels_last(self, pixels: Any, xp: Any = np) -> Any:
        """From [..., *shape] to [..., height, width, channels]."""
        if len(self.shape) == 2:
            return pixels[..., None]
        return pixels if self.shape[2] <= MOST_CHANNELS else xp.moveaxis(pixels, -3, -1)


def flatten(leaves: Sequence[Leaf], tree: Any) -> Array:
    if len(leaves) == 1:
        return leaves[0].rows(tree)
    return np.concatenate([leaf.rows(tree) for leaf in leaves], axis=1)


def columns(leaves: Sequence[Leaf]) -> dict[str, slice]:
    """Where each lies in a flat row, by name."""
    ends = np.cumsum([leaf.size for leaf in leaves]).tolist()
    return {leaf.name: slice(end - leaf.size, end) for leaf, end in zip(leaves, ends, strict=True)}


def split(leaves: Sequence[Leaf], rows: Array) -> list[tuple[Leaf, Any]]:
    """Each leaf with its own array, of one row or of several."""
    places = columns(leaves)
    return [(leaf, leaf.shaped(rows[..., places[leaf.name]])) for leaf in leaves]


def unflatten(leaves: Sequence[Leaf], rows: Array) -> Any:
    """The nested form of one row, or of several as a batch."""
    return nest(split(leaves, rows))


def nest(entries: Iterable[tuple[Leaf, Any]]) -> Any:
    root: dict[Any, Any] = {}
    for leaf, values in entries:
        parent, (*steps, last) = root, ["", *leaf.path]
        for key in steps:
            parent = parent.setdefault(key, {})
        parent[last] = values
    return _with_tuples(root.get("", {}))


def _with_tuples(node: Any) -> Any:
    if not isinstance(node, dict):
        return node
    inner = {key: _with_tuples(value) for key, value in node.items()}
    return tuple(inner[index] for index in sorted(inner)) if 0 in inner else inner
