"""Readings to one value a day."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from ingest.dates import DAY
from ingest.readings import Column
from models.arrays import Flags
from models.record import DailyValue

PROFILE_STEP = 0.5  # metres
_NEVER = np.iinfo(np.int64).min  # NaT


def only(column: Column, which: Flags) -> Column:
    if which.all():
        return column
    rows = column.rows.take(which)
    return replace(column, rows=rows, value=column.value[which], qualifier=column.qualifier[which])


def without_repeats(column: Column) -> Column:
    """A row that is pasted twice counts once."""
    rows = column.rows
    if np.diff(rows.time.view(np.int64)).all():
        return column
    same = pd.DataFrame({"time": rows.time, "depth": rows.depth, "value": column.value})
    return only(column, ~same.assign(below=column.qualifier == "<").duplicated().to_numpy())


def daily_values(column: Column, adds_up: bool) -> list[DailyValue]:
    """`column` has no NaN."""
    if not len(column.value):
        return []
    seconds = column.rows.time.view(np.int64)
    midnights = np.arange(seconds[0] // DAY, seconds[-1] // DAY + 1) * DAY
    starts = np.unique(np.searchsorted(seconds, midnights))
    days, readings = seconds[starts] // DAY, np.diff(starts, append=len(seconds))
    signs = column.qualifier.view(np.uint32)  # numbers compare much faster than text
    below = signs == ord("<")
    all_below = np.logical_and.reduceat(below, starts)
    value = column.value
    if below.any():
        # Beside detected values a non-detect counts as half its limit. Alone, it keeps its limit.
        value = value / (1 + (below & ~np.repeat(all_below, readings)))
    above = np.logical_or.reduceat(signs == ord(">"), starts)
    reported = np.maximum.reduceat(column.rows.reported.view(np.int64), starts)
    first, last = seconds[starts] % DAY, seconds[starts + readings - 1] % DAY
    known = np.maximum(reported // DAY, days).tolist()
    return list(
        map(
            DailyValue,
            days.tolist(),
            [None if when == _NEVER else k for when, k in zip(reported, known, strict=True)],
            (np.add.reduceat(value, starts) / (1 if adds_up else readings)).tolist(),
            np.select([all_below, above], ["<", ">"], "").tolist(),
            readings.tolist(),
            first.tolist(),
            # A date with no time stands for the whole day.
            (last if last.any() else last + DAY - 1).tolist(),
        )
    )


def depth_profile(column: Column) -> list[tuple[int, float, float]]:
    """The mean for each day and depth."""
    day = column.rows.time.view(np.int64) // DAY
    depth = np.round(np.maximum(column.rows.depth, 0) / PROFILE_STEP) * PROFILE_STEP
    means = pd.Series(column.value).groupby([day, depth]).mean()
    return [
        (int(when), float(deep), value)
        for (when, deep), value in zip(means.index, means.tolist(), strict=True)
    ]


def changes(
    standing: Mapping[int, DailyValue], values: Iterable[DailyValue], adds_up: bool
) -> list[DailyValue]:
    """What has to be stored on top of the values that now stand."""
    found = []
    for value in values:
        old = standing.get(value.sampled)
        if old is None or not _same(old, value := reconcile(old, value, adds_up)):
            found.append(value)
    return found


def _same(old: DailyValue, new: DailyValue) -> bool:
    """A spreadsheet's rounding in the last digits is no correction."""
    close = abs(old.value - new.value) <= 1e-9 * abs(old.value)
    return close and new._replace(value=old.value) == old


def reconcile(old: DailyValue, new: DailyValue, adds_up: bool) -> DailyValue:
    """What stands for a day that two files both cover, as when a logger is read at noon."""
    if new.first_second > old.last_second or new.last_second < old.first_second:
        readings = old.readings + new.readings
        mean = (old.value * old.readings + new.value * new.readings) / readings
        return new._replace(
            value=old.value + new.value if adds_up else mean,
            qualifier=old.qualifier if old.qualifier == new.qualifier else "",
            reported=max(filter(None, [old.reported, new.reported]), default=None),
            readings=readings,
            first_second=min(old.first_second, new.first_second),
            last_second=max(old.last_second, new.last_second),
        )
    shorter = new.last_second - new.first_second < old.last_second - old.first_second
    if shorter and new.readings < old.readings:
        return old
    return new._replace(reported=new.reported or old.reported)
