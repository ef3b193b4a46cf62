"""What changes during training, in a form that a checkpoint can store."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import DTypeLike, NDArray


class Stateful:
    """Gives `state_dict` and `load_state_dict` over the attributes named in `saved`."""

    saved: ClassVar[tuple[str, ...]] = ()

    def state_dict(self) -> dict[str, Any]:
        return {name: _state_of(getattr(self, name)) for name in self.saved}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        for name in self.saved:
            part = getattr(self, name)
            if isinstance(part, np.random.Generator):
                part.bit_generator.state = state[name]
            elif part is None:  # a part that is switched off, which older checkpoints do not name
                setattr(self, name, state.get(name))
            elif hasattr(part, "load_state_dict"):
                part.load_state_dict(state[name])
            else:
                setattr(self, name, state[name])


def _state_of(part: Any) -> Any:
    if isinstance(part, np.random.Generator):
        return part.bit_generator.state
    return part.state_dict() if hasattr(part, "state_dict") else part


class Ring:
    """A preallocated table that keeps its newest rows.

    Rows are numbered by all that was ever appended and never change afterwards, so a number
    stays valid when the table wraps, and a checkpoint need only write the new rows.
    """

    def __init__(self, size: int, row: DTypeLike) -> None:
        self.table: NDArray[Any] = np.zeros(size, row)
        self.written = 0

    @property
    def oldest(self) -> int:
        return max(0, self.written - len(self.table))

    def append(self, rows: NDArray[Any]) -> None:
        self.written += len(rows)
        rows = rows[-len(self.table) :]
        self.table[np.arange(self.written - len(rows), self.written) % len(self.table)] = rows

    def __getitem__(self, numbers: NDArray[Any]) -> NDArray[Any]:
        rows: NDArray[Any] = self.table.take(numbers % len(self.table), axis=0)
        return rows

    def column(self, name: str, numbers: NDArray[Any]) -> NDArray[Any]:
        """Taken from the flat table, whose simple loop waits for many cache misses at once."""
        kind, offset = self.table.dtype[name], self.table.dtype.fields[name][1]  # type: ignore[index]
        flat = self.table.view(kind.base)
        starts = numbers % len(self.table) * (self.table.itemsize // flat.itemsize)
        entries = offset // flat.itemsize + np.arange(math.prod(kind.shape))
        values: NDArray[Any] = flat.take(entries[:, None] + starts).T
        return np.ascontiguousarray(values).reshape(len(numbers), *kind.shape)
