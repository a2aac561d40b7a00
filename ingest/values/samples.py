"""Single results: which earlier one a new result replaces, and the daily values that follow."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from ingest.readings import Column, Rows
from ingest.text.dates import DAY
from ingest.values.daily_values import by_sample, changes, daily_values
from ingest.values.variables import adds_up
from models.daily_values import (
    NONE_SEEN,
    NOT_REPORTED,
    RESULT,
    Contribution,
    DailyValues,
    SampleResults,
    no_results,
)
from models.record import Variable

# What tells a day's samples apart: the second of the day, the code of its name, and its depth.
SampleKey = tuple[int, int, float]
_KEY = ["second", "sample", "depth"]
_MOST_A_DAY = 6  # more unnamed readings than this are a logger's
# A lab copies a sample's time from its bottle, and not always alike.
_NEARLY_SECONDS = 3600
LOGGED_GROUPS = ("sonde", "weather", "hydrology", "other")


def results_of(column: Column, days: int) -> SampleResults:
    """Return a column's single results, or none for a logger's readings.

    `column` has no NaN, and covers so many `days`.
    """
    rows = column.rows
    if len(rows.time) > _MOST_A_DAY * days and not (rows.sample.any() or rows.part.any()):
        return no_results()
    found = np.zeros(len(rows.time), RESULT)
    found["sampled"], found["second"] = np.divmod(rows.time.view(np.int64), DAY)
    found["sample"], found["part"] = rows.sample, rows.part
    found["depth"] = np.nan_to_num(rows.depth, nan=-1)
    found["reported"] = np.where(
        np.isnat(rows.reported), NOT_REPORTED, rows.reported.view(np.int64) // DAY
    )
    found["value"], found["qualifier"] = column.value, column.qualifier
    return found


def samples_in(results: SampleResults) -> Column:
    """Return one reading for each sample."""
    time = (results["sampled"].astype(np.int64) * DAY + results["second"]).astype("M8[s]")
    reported = (results["reported"].astype(np.int64) * DAY).astype("M8[s]")
    reported[results["reported"] == NOT_REPORTED] = np.datetime64("NaT", "s")
    zero, depth = np.zeros(len(results), np.int64), results["depth"].astype(float)
    rows = Rows(zero, time, reported, zero, depth, results["sample"], results["part"])
    return by_sample(Column("", "", "", rows, results["value"].copy(), results["qualifier"].copy()))


def in_order(*parts: SampleResults) -> SampleResults:
    whole = np.concatenate(parts)
    return whole[np.lexsort((whole["second"], whole["sampled"]))]


def on_day(results: SampleResults, day: int) -> SampleResults:
    first, last = results["sampled"].searchsorted([day, day + 1])
    return results[first:last]


def samples_of(results: SampleResults) -> dict[SampleKey, SampleResults]:
    """Group one day's results by sample."""
    places = defaultdict(list)
    keys: list[Any] = results[_KEY].tolist()
    for place, key in enumerate(keys):
        places[key].append(place)
    return {key: results[at] for key, at in places.items()}


def pair_samples(
    old: list[SampleKey], new: list[SampleKey], seconds_apart: int = _NEARLY_SECONDS
) -> dict[SampleKey, SampleKey]:
    """Return, for each new sample of a day that was there before, the old one that it is."""

    def distances() -> Iterator[tuple[tuple[bool, bool, int], SampleKey, SampleKey]]:
        for one in new:
            for other in old:
                times, names, depths = zip(one, other, strict=True)
                apart, is_named = abs(times[0] - times[1]), all(names)
                if depths[0] != depths[1] and min(depths) >= 0:
                    continue
                if names[0] == names[1] if is_named else apart <= seconds_apart or not all(times):
                    yield (one != other, not is_named, int(apart)), one, other

    pairs: dict[SampleKey, SampleKey] = {}
    for _, one, other in sorted(distances()):
        if one not in pairs and other not in pairs.values():
            pairs[one] = other
    return pairs


def apply(
    variable: Variable,
    current: DailyValues,
    results: SampleResults,
    given: Contribution,
    is_typed: bool = False,
) -> tuple[DailyValues, SampleResults]:
    """Return the versions to add to the `current` values, and all of the results after that.

    A typed value stands for its whole day.
    """
    values, new, is_total = given.values.copy(), given.results, adds_up(variable)
    old = _with_lone_readings(results, current)
    if is_typed:
        new = _as_the_only_sample(new, old)
    shared = np.intersect1d(old["sampled"], new["sampled"]) if not is_typed else old["sampled"][:0]
    apart = 0 if variable.group in LOGGED_GROUPS else _NEARLY_SECONDS
    changed = np.intersect1d(shared, _days_that_differ(old, new))
    merged = in_order(
        new[np.isin(new["sampled"], np.setdiff1d(shared, changed))],
        *(_merged(on_day(old, day), on_day(new, day), apart) for day in changed),
    )
    whole = np.isin(values["sampled"], shared)
    if len(shared):
        again = daily_values(samples_in(merged), is_total)
        again[["import_id", "imported"]] = values[whole][["import_id", "imported"]]
        before = current[current["sampled"].searchsorted(shared)]
        # Whether a midnight stands for its whole day was settled by the rest of its file.
        is_midnight = np.isin(again["last_second"], (0, DAY - 1))
        was_whole = np.maximum(before["last_second"], values["last_second"][whole]) == DAY - 1
        again["last_second"][is_midnight] = np.where(was_whole, DAY - 1, 0)[is_midnight]
        kept = (again["readings"] == before["readings"]) & (
            again["first_second"] == before["first_second"]
        )
        again["last_second"][kept] = before["last_second"][kept]
        values[whole] = again
    added = changes(current, values, is_total, whole | is_typed)
    # A day that was joined to a logger's readings can no longer be taken apart.
    given_alone = values["readings"][values["sampled"].searchsorted(added["sampled"])]
    alone = np.setdiff1d(added["sampled"][added["readings"] == given_alone], shared)
    untouched = ~np.isin(results["sampled"], np.union1d(added["sampled"], shared))
    return added, in_order(results[untouched], merged, new[np.isin(new["sampled"], alone)])


def _as_the_only_sample(typed: SampleResults, old: SampleResults) -> SampleResults:
    """Give a typed result the name of the sample that it corrects, where the day had only one."""
    typed = typed.copy()
    for place, day in enumerate(typed["sampled"].tolist()):
        names = set(on_day(old, day)["sample"].tolist())
        typed["sample"][place] = names.pop() if len(names) == 1 else 0
    return typed


def _with_lone_readings(results: SampleResults, current: DailyValues) -> SampleResults:
    """Add the days that have only one reading.

    A day of one reading is its own result, even where none was kept.
    """
    lone = current[(current["readings"] == 1) & ~np.isin(current["sampled"], results["sampled"])]
    found = np.zeros(len(lone), RESULT)
    for name in ("sampled", "reported", "value", "qualifier"):
        found[name] = lone[name]
    found["second"], found["depth"] = lone["first_second"], -1
    return in_order(results, found)


def _days_that_differ(old: SampleResults, new: SampleResults) -> np.ndarray:
    """Return the days on which the results differ.

    Most days of a cumulative log are as they were, and need no closer look.
    """
    was, now = (np.ascontiguousarray(each).view(f"S{RESULT.itemsize}") for each in (old, new))
    return np.union1d(old["sampled"][~np.isin(was, now)], new["sampled"][~np.isin(now, was)])


def _merged(old: SampleResults, new: SampleResults, seconds_apart: int) -> SampleResults:
    """Return one day's results, after the new ones have replaced those for the same sample and
    taxon.
    """
    before, after = samples_of(old), samples_of(new)
    for key, earlier in pair_samples(list(before), list(after), seconds_apart).items():
        was, now = before.pop(earlier), after[key]
        if NOT_REPORTED < now["reported"].max() < was["reported"].max():
            # The later report stands, whichever came in first. An earlier one can add a taxon.
            was, now = now, was.copy()
        if was["part"].all() and now["part"].all():
            now = np.concatenate([was[~np.isin(was["part"], now["part"])], now])
        elif (now["part"] == NONE_SEEN).all() or _is_part_of(now, was):
            now = was.copy()
        now["second"], now["sample"] = key[0] or earlier[0], key[1] or earlier[1]
        now["depth"] = max(key[2], earlier[2])
        after[key] = now
    return np.concatenate([*before.values(), *after.values()])


def _is_part_of(now: SampleResults, was: SampleResults) -> bool:
    """Return whether some of a sample's replicates have been sent again as they were."""
    shown = ["value", "qualifier"]
    return len(now) < len(was) and set(now[shown].tolist()) <= set(was[shown].tolist())
