"""The scale that a model works on, so that the target's unit makes no difference.

A log value is log10(value / offset + 1). It is 0 for a value of zero, and a step of 0.3 doubles
value + offset. Changes among values far below the offset count for little.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from models.arrays import Floats

_OFFSET_SHARE = 0.01  # of a large value, which is the 90th percentile of those above zero
# A sample that is this many times the samples on both sides of it is taken for a mistake.
SPIKE_TIMES = 300
# Novelty starts at this many times the edge of a model's experience, and is complete at this many.
_NOVEL_FROM, _NOVEL_BY = np.log10(1.5), np.log10(10)


def offset_of(values: Floats) -> float | None:
    """Return a target's offset, or None if no value is above zero.

    One wild value does not move it.
    """
    positive = values[values > 0]
    if not len(positive):
        return None
    return _OFFSET_SHARE * float(np.quantile(positive, 0.9, method="lower"))


def to_log(value: ArrayLike, offset: ArrayLike) -> Floats:
    """Return values as log values.

    Sensors drift below zero in clear water, which counts as zero.
    """
    return np.log10(np.maximum(np.asarray(value, np.float64), 0) / np.asarray(offset) + 1)


def from_log(log_value: ArrayLike, offset: ArrayLike) -> Floats:
    return (10 ** np.maximum(np.asarray(log_value, np.float64), 0) - 1) * np.asarray(offset)


def with_offset(log_value: ArrayLike, old: ArrayLike, new: float) -> Floats:
    """Return the same values, as log values with another offset."""
    return to_log(from_log(log_value, old), new)


def spikes_in(log_values: Floats) -> tuple[np.ndarray, ...]:
    """Return the indexes of spikes along the last axis, which runs through time with NaN for no
    sample.

    The first and last sample are never spikes, since only a neighbour on each side can show one.
    """
    sampled = np.flatnonzero(~np.isnan(log_values))
    values, row = log_values.ravel()[sampled], sampled // log_values.shape[-1]
    stands_out = values[1:-1] - np.maximum(values[:-2], values[2:]) > np.log10(SPIKE_TIMES)
    return np.unravel_index(sampled[1:-1][stands_out & (row[:-2] == row[2:])], log_values.shape)


@dataclass(frozen=True, eq=False)
class TargetScale:
    """What a refit measures the target against. The defaults are those of the first release."""

    offset: float = 1.0
    drops_spikes: bool = False
    # [2, day of the year from 1]: the usual log value, and the usual step from it to the peak.
    usual: Floats | None = None
    experience: tuple[float, float] | None = None  # the log values that several days have reached
    unseen_season: Floats | None = None  # the novelty of each day of the year, indexed from 1

    def novelty(self, log_value: Floats, day_of_year: Floats) -> Floats:
        """Return a day's novelty: from 0 within the model's experience, to 1 where its rules no
        longer apply.
        """
        if self.experience is None:
            return np.zeros(np.shape(log_value))
        low, high = self.experience
        beyond = np.maximum(log_value - high, low - log_value)
        novelty = np.interp(beyond, (_NOVEL_FROM, _NOVEL_BY), (0, 1))
        if self.unseen_season is None:
            return novelty
        return np.maximum(novelty, self.unseen_season[np.rint(day_of_year).astype(np.int64)])
