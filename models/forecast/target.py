"""What is forecast: the peak of the target over the coming days."""

import numpy as np

from models.arrays import Flags, Floats, Ints
from models.days import YEAR
from models.forecast.scale import offset_of, spikes_in, to_log
from models.record import Series

HORIZONS = (7, 14)
REMEMBERED_YEARS = 15
_GOLDEN_RATIO = (1 + 5**0.5) / 2  # its multiples fall into no weekly pattern


def peaks(target: Series, days: Ints, horizon: int, as_of: int) -> Floats:
    """Return the highest value sampled in the `horizon` days after each of `days`, as of `as_of`.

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


def learnable_peaks(target: Series, days: Ints, horizon: int, as_of: int) -> Floats:
    """Return `peaks`, with NaN for days that are too long ago to learn from."""
    outcome = peaks(target, days, horizon, as_of)
    last = days[~np.isnan(outcome)].max(initial=days[0])
    return np.where(days > last - REMEMBERED_YEARS * YEAR, outcome, np.nan)


def trusted_peaks(target: Series, days: Ints, horizon: int, as_of: int) -> Floats:
    """Return `learnable_peaks`, but not for days that start from a spike or end in one."""
    outcome = learnable_peaks(target, days, horizon, as_of)
    known = target.known_by(as_of)
    for spike in spike_days(known, offset_of(known.value) or 1.0).tolist():
        replaced_on = known.known[known.sampled > spike].min()
        outcome[(days >= spike - horizon) & (days < replaced_on)] = np.nan
    return outcome


def spike_days(known: Series, offset: float) -> Ints:
    """Return the days of lone samples that are taken for mistakes.

    `known` has one value for each day.
    """
    if len(known.value) < 3:
        return known.sampled[:0]
    return known.sampled[spikes_in(to_log(known.value, offset))]


def one_morning_each(days: Ints, sampled: Ints, usable: Flags, freshest: bool = False) -> Flags:
    """Choose one of the `usable` mornings for each sample that they start from.

    Mornings that start from one sample mostly end in one peak, so together they are one piece of
    evidence. The choice is spread evenly over the sample's ages, or else is the `freshest`.
    """
    places = np.flatnonzero(usable)
    rank = days[places] if freshest else (days[places] * _GOLDEN_RATIO) % 1
    places = places[np.lexsort((rank, sampled[places]))]
    chosen = np.zeros(len(days), np.bool_)
    chosen[places[np.unique(sampled[places], return_index=True)[1]]] = True
    return chosen


def next_sample_days(target: Series, days: Ints) -> Ints:
    """Return the first day sampled after each of `days`. Mornings that share it count as one."""
    return target.sampled.take(target.sampled.searchsorted(days, "right"), mode="clip")
