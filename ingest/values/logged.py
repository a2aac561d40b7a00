"""A logger's days, worked out from all of its readings however they were cut into files."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ingest.readings import Column, Rows
from ingest.text.dates import DAY
from ingest.values import doubts, quality
from ingest.values.daily_values import daily_values, only
from ingest.values.variables import adds_up
from models.arrays import Ints
from models.daily_values import (
    Contribution,
    DailyValues,
    Flagged,
    LoggedReadings,
    as_tuples,
    same_value,
)
from models.record import Variable

# A quality test looks back over 48 readings that are at most two hours apart.
REACH_DAYS = 5


def logged_in(column: Column) -> LoggedReadings:
    """Return a column's readings for keeping. It has no NaN."""
    signs = column.qualifier.view(np.uint32)  # numbers compare much faster than text
    side = (signs == ord(">")).astype(np.int8) - (signs == ord("<"))
    depth = column.rows.depth.astype(np.float16)
    return LoggedReadings(column.rows.time.view(np.int64), column.value, depth, side)


def days_of(readings: LoggedReadings) -> Ints:
    return readings.time // DAY


def logged_days(variable: Variable, readings: LoggedReadings) -> tuple[DailyValues, list[Flagged]]:
    """Return the daily values of the readings that pass the tests, and what was flagged."""
    zero = np.zeros(len(readings.time), np.int64)
    unreported = np.full(len(zero), np.datetime64("NaT", "s"))
    depth = readings.depth.astype(np.float64)
    rows = Rows(zero, readings.time.view("M8[s]"), unreported, zero, depth, zero, zero)
    signs = np.array(["", ">", "<"])[readings.side]
    column = Column("", "", "", rows, readings.value, signs)
    flagged: list[Flagged] = []
    if len(zero) and quality.is_tested(column, variable):
        keep, flagged = quality.check_readings(column, variable)
    else:
        keep = doubts.check_results(column, variable)[0]
    return with_spans(daily_values(only(column, keep), adds_up(variable)), readings), flagged


def with_spans(values: DailyValues, readings: LoggedReadings) -> DailyValues:
    """Give each day the part of it that was logged, whether or not its readings were kept."""
    midnights: Ints = values["sampled"].astype(np.int64) * DAY
    first, after = readings.time.searchsorted([midnights, midnights + DAY])
    values["first_second"] = readings.time[first] - midnights
    values["last_second"] = readings.time[after - 1] - midnights
    return values


def joined(
    variable: Variable, given: Contribution, earlier: Sequence[LoggedReadings], current: DailyValues
) -> Contribution:
    """Return a file's contribution as it is once the `earlier` readings around it are added.

    A later reading replaces one of the same moment. `current` are the daily values that stand.
    """
    if not given.logged or not earlier:
        return given
    own_days = np.unique(days_of(given.logged))
    first, last = (own_days[0] - REACH_DAYS) * DAY, (own_days[-1] + REACH_DAYS + 1) * DAY
    old = _latest([part.only(slice(*part.time.searchsorted([first, last]))) for part in earlier])
    before, _ = logged_days(variable, old)
    after, flagged = logged_days(variable, _latest([old, given.logged]))

    # The new readings can also change which of the next days' readings pass the tests.
    days, here, there = np.intersect1d(before["sampled"], after["sampled"], return_indices=True)
    moved = days[~same_value(before[here], after[there]) & (days > own_days[0])]
    # A day that was stored without its readings can only be joined as a whole.
    held = dict(zip(before["sampled"].tolist(), before["readings"].tolist(), strict=True))
    near = as_tuples(current[np.isin(current["sampled"], own_days)])
    partial = [day.sampled for day in near if day.readings > held.get(day.sampled, 0)]
    days = np.setdiff1d(np.union1d(own_days, moved), partial)
    values = np.concatenate(
        [
            after[np.isin(after["sampled"], days)],
            given.values[np.isin(given.values["sampled"], partial)],
        ]
    )
    if not len(values):
        return given
    values["import_id"], values["imported"] = (
        given.values["import_id"][0],
        given.values["imported"][0],
    )
    flags = [flag for flag in flagged if flag.day in days]
    flags += [flag for flag in given.flagged if flag.day in partial]
    return replace(given, values=values[np.argsort(values["sampled"])], flagged=tuple(flags))


def _latest(parts: Sequence[LoggedReadings]) -> LoggedReadings:
    """Join readings in order of time. Of those of one moment and depth, the last part's stand."""
    whole = LoggedReadings._make(map(np.concatenate, zip(*parts, strict=True)))
    part = np.repeat(np.arange(len(parts)), [len(part.time) for part in parts])
    depth = np.nan_to_num(whole.depth, nan=-1)
    order = np.lexsort((part, depth, whole.time))
    is_last = np.ones(len(order), bool)
    is_last[:-1] = (np.diff(whole.time[order]) != 0) | (np.diff(depth[order]) != 0)
    moment = np.cumsum(is_last) - is_last
    part = part[order]
    latest: Ints = part[is_last]
    return whole.only(order[part == latest[moment]])
