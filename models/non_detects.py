"""A non-detect lies somewhere between zero and its limit, and counts as half of the limit."""

import numpy as np
from numpy.typing import ArrayLike

from models.arrays import Floats

_SHARE_OF_LIMIT = 0.5


def counted_value(result: ArrayLike, qualifier: ArrayLike) -> Floats:
    """Return the number to compute with, for results as the lab gave them."""
    return np.where(np.asarray(qualifier) == "<", _SHARE_OF_LIMIT, 1.0) * np.asarray(result)


def detection_limit(counted: Floats) -> Floats:
    """Return the limit behind a non-detect's counted value."""
    return counted / _SHARE_OF_LIMIT
