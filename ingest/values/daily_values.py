"""Readings to one value a day."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ingest.readings import Column
from ingest.text.dates import DAY
from models.arrays import Flags
from models.daily_values import DAILY, NOT_REPORTED, DailyValues, same_value
from models.non_detects import counted_value

PROFILE_STEP = 0.5  # metres
_NEVER = np.iinfo(np.int64).min  # NaT


def only(column: Column, which: Flags) -> Column:
    if which.all():
        return column
    rows = column.rows.take(which)
    return replace(column, rows=rows, value=column.value[which], qualifier=column.qualifier[which])


def without_repeats(column: Column) -> Column:
    """Return a column without its repeated rows."""
    rows = column.rows
    if np.diff(rows.time.view(np.int64)).all():
        return column
    same = pd.DataFrame({"time": rows.time, "depth": rows.depth, "value": column.value})
    same = same.assign(sample=rows.sample, part=rows.part, below=column.qualifier == "<")
    return only(column, ~same.duplicated().to_numpy())


def by_sample(column: Column) -> Column:
    """Return a sum of taxa, added up to one reading for each sample. `column` has no NaN."""
    rows = column.rows
    if not rows.part.any():
        return column
    where = {"t": rows.time, "d": np.nan_to_num(rows.depth, nan=-1), "b": rows.sample}
    sample = pd.DataFrame(where).groupby(list(where)).ngroup().to_numpy()
    below = column.qualifier == "<"
    limits = np.bincount(sample, np.where(below, column.value, 0))
    found = np.bincount(sample, np.where(below, 0, column.value))
    only_limits = (found == 0) & (limits > 0)
    marks = np.select(
        [np.bincount(sample, column.qualifier == ">") > 0, only_limits], [">", "<"], ""
    )
    samples = replace(
        rows.take(np.unique(sample, return_index=True)[1]),
        reported=pd.Series(rows.reported).groupby(sample).max().to_numpy("M8[s]"),
        part=np.zeros(len(found), np.int64),
    )
    amount = np.where(only_limits, limits, found + counted_value(limits, "<"))
    return replace(column, rows=samples, value=amount, qualifier=marks)


def daily_values(column: Column, adds_up: bool) -> DailyValues:
    """Return one value for each day. `column` has no NaN."""
    if not len(column.value):
        return np.empty(0, DAILY)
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
        value = np.where(below & ~np.repeat(all_below, readings), value / 2, value)
    above = np.logical_or.reduceat(signs == ord(">"), starts)
    reported = np.maximum.reduceat(column.rows.reported.view(np.int64), starts)
    first, last = seconds[starts] % DAY, seconds[starts + readings - 1] % DAY
    found = np.zeros(len(days), DAILY)
    found["sampled"], found["readings"], found["first_second"] = days, readings, first
    found["reported"] = np.where(
        reported == _NEVER, NOT_REPORTED, np.maximum(reported // DAY, days)
    )
    found["value"] = np.add.reduceat(value, starts) / (1 if adds_up else readings)
    found["qualifier"] = np.select([all_below, above], ["<", ">"], "")
    # A date with no time stands for the whole day.
    found["last_second"] = last if last.any() else DAY - 1
    return found


def depth_profile(column: Column) -> list[tuple[int, float, float]]:
    """Return the mean for each day and depth."""
    day = column.rows.time.view(np.int64) // DAY
    depth = np.round(np.maximum(column.rows.depth, 0) / PROFILE_STEP) * PROFILE_STEP
    means = pd.Series(column.value).groupby([day, depth]).mean()
    return [
        (int(when), float(deep), value)
        for (when, deep), value in zip(means.index, means.tolist(), strict=True)
    ]


def changes(
    current: DailyValues, values: DailyValues, adds_up: bool, whole: Flags | bool = False
) -> DailyValues:
    """Return what has to be stored on top of the current values.

    `whole` marks those that need no more.
    """
    again = np.isin(values["sampled"], current["sampled"])
    old = current[current["sampled"].searchsorted(values["sampled"][again])]
    found, is_news = values.copy(), ~again
    is_whole = np.broadcast_to(whole, len(values))[again]
    found[again] = _reconcile(old, values[again], adds_up, is_whole)
    is_news[again] = ~_same(old, found[again])
    return found[is_news]


def _same(old: DailyValues, new: DailyValues) -> Flags:
    details = ["reported", "qualifier", "readings", "first_second", "last_second"]
    return same_value(old, new) & (old[details] == new[details])


def _reconcile(old: DailyValues, new: DailyValues, adds_up: bool, is_whole: Flags) -> DailyValues:
    """Return what stands for days that two files both cover, as when a logger is read at noon."""
    combined, corrected = new.copy(), new.copy()
    combined["readings"] += old["readings"]
    total = old["value"] * old["readings"] + new["value"] * new["readings"]
    combined["value"] = old["value"] + new["value"] if adds_up else total / combined["readings"]
    combined["qualifier"][old["qualifier"] != new["qualifier"]] = ""
    combined["reported"] = np.maximum(old["reported"], new["reported"])
    combined["first_second"] = np.minimum(old["first_second"], new["first_second"])
    combined["last_second"] = np.maximum(old["last_second"], new["last_second"])
    undated = new["reported"] == NOT_REPORTED
    corrected["reported"][undated] = old["reported"][undated]
    apart = (new["first_second"] > old["last_second"]) | (new["last_second"] < old["first_second"])
    old_span, new_span = (each["last_second"] - each["first_second"] for each in (old, new))
    shorter = (new_span < old_span) & (new["readings"] < old["readings"])
    return np.where(apart & ~is_whole, combined, np.where(shorter & ~is_whole, old, corrected))
