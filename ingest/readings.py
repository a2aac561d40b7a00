"""What a file was understood to say."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from models.arrays import Floats

Times = NDArray[np.datetime64]


@dataclass(frozen=True, eq=False)
class Column:
    """The readings of one variable. The arrays have one entry a reading."""

    header: str
    time: Times  # in seconds, on the file's own clock
    reported: Times  # NaT where the file gives no report date
    value: Floats
    qualifier: NDArray[np.str_]  # "<" or ">" where `value` is a limit of the method


@dataclass(frozen=True, eq=False)
class Readings:
    columns: tuple[Column, ...]
    left_out: tuple[str, ...]  # each says what and why
