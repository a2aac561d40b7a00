"""What is forecast: the peak of the target over the coming days."""

import numpy as np

from models.arrays import Floats, Ints
from models.days import YEAR
from models.forecast.scale import offset_of, spikes_in, to_log
from models.record import STALE_AFTER_DAYS, Series

HORIZONS = (7, 14)
REMEMBERED_YEARS = 15
_LEAD_IN_AGE = 3


def peaks(target: Series, days: Ints, horizon: int, as_of: int) -> Floats:
    """The highest value sampled in the `horizon` days after each of `days`, as of `as_of`.

    NaN where nothing was sampled, and where results for the window may still be on their way.
    """
    known = target.known_by(as_of)
    if not len(known.sampled):
        return np.full(len(days), np.nan)
    first = np.searchsorted(known.sampled, days, side="right")
    end = np.searchsorted(known.sampled, days + horizon, side="right")
    inside = first[:, None] + np.arange(horizon)
    values = np.maximum(known.value, 0).take(inside, mode="clip")
    peak = np.where(inside < end[:, None], values, -np.inf).max(axis=1)
    complete_to = max(known.sampled[-1], as_of - np.median(known.known - known.sampled))
    return np.where((end > first) & (days + horizon <= complete_to), peak, np.nan)


def learnable_peaks(
    target: Series, days: Ints, horizon: int, as_of: int, lead_in_age: int = 0
) -> Floats:
    """`peaks` for the days worth learning from, among sample days and lead-in days.

    A lead-in day whose latest sample is at most `lead_in_age` days old always counts.
    """
    outcome = peaks(target, days, horizon, as_of)
    sample_days = target.as_seen.known_by(as_of).sampled
    sampled = np.isin(days, sample_days)
    usable = ~np.isnan(outcome)
    # Lead-in days help only where the sample days themselves teach little.
    if (usable & sampled).sum() >= sampled.sum() / 3:
        usable &= np.isin(days, sample_days[:, None] + np.arange(lead_in_age + 1))
    usable &= days > days[usable].max(initial=days[0]) - REMEMBERED_YEARS * YEAR
    return np.where(usable, outcome, np.nan)


def trusted_peaks(target: Series, days: Ints, horizon: int, as_of: int) -> Floats:
    """`learnable_peaks`, without the days that start from a spike or have one as their peak."""
    outcome = learnable_peaks(target, days, horizon, as_of, _LEAD_IN_AGE)
    known = target.known_by(as_of)
    for spike in spike_days(known, offset_of(known.value) or 1.0).tolist():
        following = known.sampled[known.sampled > spike][0]
        outcome[(days >= spike - horizon) & (days < following)] = np.nan
    return outcome


def spike_days(known: Series, offset: float) -> Ints:
    """`known` has one value for each day."""
    if len(known.value) < 3:
        return known.sampled[:0]
    return known.sampled[spikes_in(to_log(known.value, offset))]


def lead_in_days(target: Series, horizon: int) -> Ints:
    """For each sample that follows a gap longer than `horizon`, the day `horizon` before it.

    No sample day has such a sample in its window. Without these days, a lake sampled every two
    weeks would have nothing to learn a 7-day forecast from.
    """
    sampled = np.unique(target.sampled)
    gap = np.diff(sampled)
    return sampled[1:][(gap > horizon) & (gap <= horizon + STALE_AFTER_DAYS)] - horizon
