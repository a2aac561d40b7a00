"""The numbers that trees and starting points read, derived from what was known on each day.

Each input is a variable's recent value, or the latest value less some earlier ones. So when a
what-if moves the variable, each of its inputs moves by the same amount or not at all.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from models.arrays import Floats, Ints
from models.days import days_of_year
from models.forecast.target import to_log
from models.json_keys import json_keys
from models.record import Record, Series, Variable

SEASON = Variable("time of year", "Time of year", "", "season")
MONTH = 30


class InputKind(StrEnum):
    # The target's own history, as log values.
    LOG_VALUE = "level"
    SINCE_PREVIOUS = "since_previous"
    SINCE_WEEK = "since_week"
    OVER_MONTH_MEAN = "over_month_mean"
    OVER_MONTH_LOW = "over_month_low"
    OVER_RECENT_PEAK = "over_recent_peak"
    OVER_YEAR_MEAN = "over_year_mean"
    DAY_OF_YEAR = "day_of_year"
    # Any other variable, in its own unit.
    LATEST = "latest"
    WEEK_MEAN = "week_mean"
    WEEK_CHANGE = "week_change"


# Every model's first columns are these, in this order.
HISTORY = tuple(InputKind)[:7]
OWN = (*HISTORY, InputKind.DAY_OF_YEAR)
COLUMN = {kind: column for column, kind in enumerate(OWN)}
MEASURED = (InputKind.LATEST, InputKind.WEEK_MEAN, InputKind.WEEK_CHANGE)
ABSOLUTE = frozenset(
    {InputKind.LOG_VALUE, InputKind.DAY_OF_YEAR, InputKind.LATEST, InputKind.WEEK_MEAN}
)


@json_keys("variable kind")
@dataclass(frozen=True)
class Input:
    variable: str
    kind: InputKind


def all_inputs(record: Record, target: str) -> tuple[Input, ...]:
    return (
        *(Input(target, kind) for kind in HISTORY),
        Input(SEASON.name, InputKind.DAY_OF_YEAR),
        *(Input(name, kind) for name in sorted(record) if name != target for kind in MEASURED),
    )


def derive_inputs(record: Record, inputs: Sequence[Input], days: Ints, horizon: int) -> Floats:
    """[days, inputs], NaN where a value is missing or has nothing earlier to compare with."""
    derived = {SEASON.name: {InputKind.DAY_OF_YEAR: days_of_year(days).astype(np.float64)}}
    table = np.full((len(days), len(inputs)), np.nan)
    for column, (name, kind) in enumerate((item.variable, item.kind) for item in inputs):
        if name not in derived and name in record:
            series = record[name]
            derived[name] = (
                _history(series, days, horizon) if kind in HISTORY else _measured(series, days)
            )
        if name in derived:
            table[:, column] = derived[name][kind]
    return table


def fill_missing_changes(derived: Floats, inputs: Sequence[Input]) -> Floats:
    """Count a change as zero where the variable is present but has no earlier value."""
    rows = derived.copy()
    lead: dict[str, int] = {}
    for column, item in enumerate(inputs):
        present = ~np.isnan(derived[:, lead.setdefault(item.variable, column)])
        rows[present & np.isnan(derived[:, column]), column] = 0
    return rows


def _history(target: Series, days: Ints, horizon: int) -> dict[InputKind, Floats]:
    window = to_log(target.recent(days, 365)[1])
    log_value, month = window[:, 0], window[:, 1:MONTH]
    return {
        InputKind.LOG_VALUE: log_value,
        InputKind.SINCE_PREVIOUS: log_value - _nearest(window[:, 2:MONTH]),
        InputKind.SINCE_WEEK: log_value - _nearest(window[:, 6:MONTH]),
        InputKind.OVER_MONTH_MEAN: log_value - _mean(month),
        InputKind.OVER_MONTH_LOW: log_value - np.fmin.reduce(month, axis=1),
        InputKind.OVER_RECENT_PEAK: log_value - np.fmax.reduce(window[:, 1:horizon], axis=1),
        InputKind.OVER_YEAR_MEAN: log_value - _mean(window[:, 1:]),
    }


def _measured(series: Series, days: Ints) -> dict[InputKind, Floats]:
    window = series.recent(days, MONTH)[1]
    return {
        InputKind.LATEST: window[:, 0],
        InputKind.WEEK_MEAN: _mean(window[:, :7]),
        InputKind.WEEK_CHANGE: window[:, 0] - _nearest(window[:, 7:]),
    }


def _nearest(window: Floats) -> Floats:
    return window[np.arange(len(window)), np.argmax(~np.isnan(window), axis=1)]


def _mean(window: Floats) -> Floats:
    count = (~np.isnan(window)).sum(axis=1)
    return np.nansum(window, axis=1) / np.where(count > 0, count, np.nan)
