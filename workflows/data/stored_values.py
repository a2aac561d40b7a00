"""A variable's values and single results, as they follow from all that its imports gave."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from ingest.values import samples
from models.daily_values import (
    DAILY,
    Contribution,
    DailyValues,
    SampleResults,
    current_values,
    no_results,
    same_value,
    with_versions,
)
from models.record import Variable
from store.data.records import ValueHistory


@dataclass(frozen=True, eq=False)
class StoredValues:
    """All that is stored of one variable."""

    history: ValueHistory = field(default_factory=lambda: ValueHistory(np.empty(0, DAILY), ()))
    results: SampleResults = field(default_factory=no_results)


def with_contribution(
    stored: StoredValues,
    variable: Variable,
    columns: tuple[str, ...],
    given: Contribution,
    typed: Collection[int],
) -> StoredValues:
    """`typed` holds the numbers of the imports that were typed in."""
    history, is_typed = stored.history.values, given.values["import_id"][0] in typed
    if len(days := overruled_days(history, given.values, typed)):
        values, results = (
            each[~np.isin(each["sampled"], days)] for each in (given.values, given.results)
        )
        given = Contribution(values, results=results)
    added, results = samples.apply(
        variable, current_values(history), stored.results, given, is_typed
    )
    called = tuple(sorted({*stored.history.columns, *columns}))
    return StoredValues(ValueHistory(with_versions(history, added), called), results)


def overruled_days(history: DailyValues, values: DailyValues, typed: Collection[int]) -> np.ndarray:
    """The days on which a file still holds a number that someone has since corrected by hand."""
    current = current_values(history)
    by_hand = current[np.isin(current["import_id"], list(typed))]
    if not len(by_hand) or values["import_id"][0] in typed:
        return by_hand["sampled"][:0]
    earlier = history[
        np.isin(history["sampled"], np.intersect1d(by_hand["sampled"], values["sampled"]))
    ]
    again = values[values["sampled"].searchsorted(earlier["sampled"])]
    standing = by_hand[by_hand["sampled"].searchsorted(earlier["sampled"])]
    return np.unique(earlier["sampled"][same_value(earlier, again) & ~same_value(standing, again)])


def from_contributions(
    variable: Variable,
    contributions: Sequence[tuple[tuple[str, ...], Contribution]],
    typed: Collection[int],
) -> StoredValues:
    """The same as adding each in turn, oldest first, but in a few passes over the history."""
    stored = StoredValues()
    if not contributions:
        return stored
    columns = tuple({name for names, _ in contributions for name in names})
    for layer in _layers([given for _, given in contributions], typed):
        stored = with_contribution(stored, variable, columns, layer, typed)
    return stored


def _layers(
    contributions: Sequence[Contribution], typed: Collection[int]
) -> Iterator[Contribution]:
    """The first thing said of each day, then the second, and so on. No day depends on another.

    Typed values follow other rules, so they have layers of their own.
    """
    values = np.concatenate([each.values for each in contributions])
    results = np.concatenate([each.results for each in contributions])
    first_day = values["sampled"].min()
    next_layer = np.zeros(values["sampled"].max() - first_day + 1, np.int64)
    of_values, of_results = [], []
    for each in contributions:
        days = each.values["sampled"] - first_day
        shift = 1 if each.values["import_id"][0] in typed else 0
        of_values.append(next_layer[days] + shift)
        of_results.append(next_layer[each.results["sampled"] - first_day] + shift)
        next_layer[days] += 2
    value_layers, result_layers = np.concatenate(of_values), np.concatenate(of_results)
    for layer in np.unique(value_layers):
        yield Contribution(
            _by_day(values[value_layers == layer]), results=_by_day(results[result_layers == layer])
        )


def _by_day(rows: np.ndarray) -> np.ndarray:
    return rows[np.argsort(rows["sampled"], kind="stable")]
