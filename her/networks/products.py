"""The matrix product of everything that acts. `xp` is numpy or torch."""

from typing import Any

import numpy as np


def rowwise(rows: Any, matrix: Any, xp: Any = np) -> Any:
    """`rows @ matrix`, rounded alike whatever rows come along: an episode replays exactly."""
    if xp is not np or len(rows) == 1:
        return rows @ matrix
    return (rows[:, None] @ matrix)[:, 0]
