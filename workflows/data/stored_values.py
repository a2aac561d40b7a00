"""A variable's values and single results, as they follow from all that its imports gave."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ingest.values import samples
from ingest.values.daily_values import daily_values
from models.arrays import Ints
from models.daily_values import (
    DAILY,
    Contribution,
    DailyValue,
    DailyValues,
    SampleResults,
    as_tuples,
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
    """Add one import's values to those stored.

    `typed` holds the numbers of the imports that were typed in.
    """
    history, is_typed = stored.history.values, given.values["import_id"][0] in typed
    given, _ = without_overruled(stored, given, typed)
    added, results = samples.apply(
        variable, current_values(history), stored.results, given, is_typed
    )
    called = tuple(sorted({*stored.history.columns, *columns}))
    return StoredValues(ValueHistory(with_versions(history, added), called), results)


def without_overruled(
    stored: StoredValues, given: Contribution, typed: Collection[int]
) -> tuple[Contribution, list[int]]:
    """Leave out each result that a file still holds after someone has corrected it by hand.

    Returns the rest, and the days of those results.
    """
    history, overruled = stored.history.values, []
    by_hand = current_values(history[np.isin(history["import_id"], list(typed))])
    if given.values["import_id"][0] in typed:
        return given, []
    values, results = given.values, given.results
    for correction in as_tuples(by_hand[np.isin(by_hand["sampled"], values["sampled"])]):
        day = correction.sampled
        versions = history[history["sampled"] == day]
        held, sent = samples.on_day(stored.results, day), samples.on_day(results, day)
        names = held["sample"][held["value"] == correction.value]
        if names.any() and sent["sample"].any():  # the day's other samples are new results
            own = sent[np.isin(sent["sample"], names)]
            is_stale = _is_replaced(
                daily_values(samples.samples_in(own), False), versions, correction
            )
            stale = (results["sampled"] == day) & np.isin(results["sample"], names)
        else:
            is_standing = versions["import_id"][-1] == correction.import_id
            is_stale = is_standing and _is_replaced(
                values[values["sampled"] == day], versions, correction
            )
            stale = results["sampled"] == day
        if is_stale:
            overruled.append(day)
            results = results[~stale]
            if day not in results["sampled"]:
                values = values[values["sampled"] != day]
    return replace(given, values=values, results=results), overruled


def _is_replaced(sent: DailyValues, versions: DailyValues, correction: DailyValue) -> bool:
    """Return whether a day's value is one of its earlier versions, and not the correction."""
    is_correction = versions["import_id"] == correction.import_id
    same = same_value(versions, sent[:1]) if len(sent) else np.zeros(len(versions), bool)
    return bool(same.any() and not same[is_correction].any())


def from_contributions(
    variable: Variable,
    contributions: Sequence[tuple[tuple[str, ...], Contribution]],
    typed: Collection[int],
) -> StoredValues:
    """Work out the values that adding each import in turn would give, in a few passes."""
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
    """Yield the first thing said of each day, then the second, and so on.

    No day depends on another. Typed values follow other rules, so they have layers of their own.
    """
    values = np.concatenate([contribution.values for contribution in contributions])
    results = np.concatenate([contribution.results for contribution in contributions])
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
    days: Ints = rows["sampled"]
    return rows[np.argsort(days, kind="stable")]
