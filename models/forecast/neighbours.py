"""How the lake's other sites stand against this one, as a variable that trees can read."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from models.arrays import Floats, Ints
from models.forecast.scale import offset_of, to_log
from models.forecast.starting_points import Start
from models.forecast.trees import Recipe
from models.record import Series, Variable

# An imported variable's name has no space, so none can take this one.
NEIGHBOURS = Variable("the neighbours", "Neighbours’ average", "× this site", "neighbours")
NEIGHBOURS_RECIPE = Recipe(Start.LATEST, (NEIGHBOURS.group,))
_OLDER_BY_DAYS = 6  # than the site's own latest sample, at most


def neighbours_ratio(own: Series, others: Sequence[Series]) -> Series | None:
    """Return the geometric mean of neighbours' latest values over the site's own, with offsets.

    It has a value for each day on which a result arrives, from what was known on that day.
    """
    ratio = _ratio(own, others)
    if ratio and any(each.unrevised for each in (own, *others)):
        return replace(ratio, unrevised=_ratio(own.as_seen, [each.as_seen for each in others]))
    return ratio


def with_own_corrected(ratio: Series, old: Series, new: Series) -> Series:
    """Return the ratio once the site's own values have changed, where its neighbours' are not at
    hand.
    """
    offsets = _offsets_on(new, ratio.sampled)
    before, after = (each.recent(ratio.sampled, 1)[1][:, 0] for each in (old, new))
    shift = np.nan_to_num(to_log(before, offsets) - to_log(after, offsets))
    return replace(ratio, value=ratio.value * 10**shift)


def _ratio(own: Series, others: Sequence[Series]) -> Series | None:
    days = np.unique(np.concatenate([each.known for each in (own, *others)]))
    offsets, (own_age, own_value) = _offsets_on(own, days), own.recent(days, 1)
    total, count = np.zeros(len(days)), np.zeros(len(days))
    for other in others:
        age, value = other.recent(days, 1)
        gap = to_log(value[:, 0], offsets) - to_log(own_value[:, 0], offsets)
        counts = ~np.isnan(gap) & (age <= own_age + _OLDER_BY_DAYS)
        total += np.where(counts, gap, 0)
        count += counts
    found = count > 0
    if not found.any():
        return None
    # Rounded, so that the last digits of another unit cannot move a split.
    ratio = 10 ** (total[found] / count[found]).round(4)
    return Series(NEIGHBOURS, days[found], days[found], ratio, lapses=days[~found])


def _offsets_on(own: Series, days: Ints) -> Floats:
    """Return each day's offset, from the values known by then. NaN before any above zero."""
    arrivals = np.unique(own.known[own.value > 0])
    places = (1.3 ** np.arange(50)).astype(np.int64) - 1
    renewals = arrivals[np.unique(places[places < len(arrivals)])]
    offsets = [offset_of(own.known_by(day).value) or np.nan for day in renewals.tolist()]
    return np.array([np.nan, *offsets])[renewals.searchsorted(days, "right")]
