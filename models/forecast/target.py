"""What is forecast: the peak of the log target over the coming days."""

import numpy as np
from numpy.typing import ArrayLike

from models.arrays import Floats, Ints
from models.days import YEAR
from models.record import STALE_AFTER_DAYS, Series

HORIZONS = (7, 14)
REMEMBERED_YEARS = 15


def to_log(value: ArrayLike) -> Floats:
    """log10(value + 1). Sensors drift below zero in clear water, which counts as zero."""
    return np.log10(np.maximum(np.asarray(value, np.float64), 0) + 1)


def from_log(log_value: ArrayLike) -> Floats:
    return 10 ** np.maximum(np.asarray(log_value, np.float64), 0) - 1


def peaks(target: Series, days: Ints, horizon: int, as_of: int) -> Floats:
    """The highest log value sampled in the `horizon` days after each of `days`, as of `as_of`.

    NaN where nothing was sampled, and where results for the window may still be on their way.
    """
    known = target.known_by(as_of)
    if not len(known.sampled):
        return np.full(len(days), np.nan)
    first = np.searchsorted(known.sampled, days, side="right")
    end = np.searchsorted(known.sampled, days + horizon, side="right")
    inside = first[:, None] + np.arange(horizon)
    log_values = to_log(known.value).take(inside, mode="clip")
    peak = np.where(inside < end[:, None], log_values, -np.inf).max(axis=1)
    complete_to = max(known.sampled[-1], as_of - np.median(known.known - known.sampled))
    return np.where((end > first) & (days + horizon <= complete_to), peak, np.nan)


def learnable_peaks(target: Series, days: Ints, horizon: int, as_of: int) -> Floats:
    """`peaks` for the days worth learning from, among sample days and lead-in days."""
    outcome = peaks(target, days, horizon, as_of)
    sampled = np.isin(days, target.as_seen.known_by(as_of).sampled)
    usable = ~np.isnan(outcome)
    # Lead-in days help only where the sample days themselves teach little.
    if (usable & sampled).sum() >= sampled.sum() / 3:
        usable &= sampled
    usable &= days > days[usable].max(initial=days[0]) - REMEMBERED_YEARS * YEAR
    return np.where(usable, outcome, np.nan)


def lead_in_days(target: Series, horizon: int) -> Ints:
    """For each sample that follows a gap longer than `horizon`, the day `horizon` before it.

    No sample day has such a sample in its window. Without these days, a lake sampled every two
    weeks would have nothing to learn a 7-day forecast from.
    """
    sampled = np.unique(target.sampled)
    gap = np.diff(sampled)
    return sampled[1:][(gap > horizon) & (gap <= horizon + STALE_AFTER_DAYS)] - horizon
