"""The numbers that trees and starting points read, derived from what was known on each day.

Each input is a variable's recent value, or the latest value less some earlier ones. So when a
what-if moves the variable, each of its inputs moves by the same amount, or is `FIXED`.
The calendar inputs are then worked out again, since they also depend on the date.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from models.arrays import Floats, Ints
from models.days import day_numbers, days_of_year
from models.forecast.scale import TargetScale, spikes_in, to_log, with_offset
from models.forecast.sensors import against_samples
from models.record import Record, Series, Variable
from models.variable_kinds import is_bloom_sign

SEASON = Variable("time of year", "Time of year", "", "season")
MONTH = 30
HISTORY_DAYS = 365
HALF_YEAR = 182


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
    # The latest value and the week's mean, as they stood on the day of the latest sample.
    ON_SAMPLE_DAY = "on_sample_day"
    SAMPLE_WEEK_MEAN = "sample_week_mean"
    AGE = "age"  # of the latest sample, in days
    # A sensor beside the target's samples. See `sensors.against_samples`.
    SENSOR_THEN = "sensor_then"
    SAMPLE_OVER_SENSOR = "sample_over_sensor"
    # From the date and what is usual for it.
    OVER_USUAL = "over_usual"  # the latest log value less the usual one for the time of year
    USUAL_CHANGE = "usual_change"  # from a sample at this time of year to the peak that follows
    DAY_FROM_JULY = "day_from_july"  # the day of the year, as the other hemisphere has it
    DAY_NUMBER = "day_number"  # the same from 1 to 366, as an upload's author counts it


# Every model's first columns are these, in this order.
HISTORY = tuple(InputKind)[:7]
OWN = (*HISTORY, InputKind.DAY_OF_YEAR)
COLUMN = {kind: column for column, kind in enumerate(OWN)}
MEASURED = (InputKind.LATEST, InputKind.WEEK_MEAN, InputKind.WEEK_CHANGE)
AT_SAMPLE = (InputKind.ON_SAMPLE_DAY, InputKind.SAMPLE_WEEK_MEAN)
OF_SENSOR = (InputKind.SENSOR_THEN, InputKind.SAMPLE_OVER_SENSOR)
AGE_COLUMN = len(OWN)  # in a model that 0.2.0 or earlier trained, no column holds the age
# A model's last columns are these, unless the first release trained it.
CALENDAR = (InputKind.OVER_USUAL, InputKind.USUAL_CHANGE, InputKind.DAY_FROM_JULY)
DATES = (InputKind.DAY_OF_YEAR, InputKind.DAY_FROM_JULY, InputKind.DAY_NUMBER)
ABSOLUTE = frozenset(
    {InputKind.LOG_VALUE, InputKind.DAY_OF_YEAR, InputKind.LATEST, InputKind.WEEK_MEAN, *AT_SAMPLE}
)
FIXED = frozenset({InputKind.AGE, *OF_SENSOR})


@dataclass(frozen=True)
class Input:
    variable: str
    kind: InputKind


def all_inputs(record: Record, target: str) -> tuple[Input, ...]:
    """Return every input that a model of `target` could read, but for the calendar inputs."""

    def kinds_of(variable: Variable) -> tuple[InputKind, ...]:
        return (*MEASURED, *AT_SAMPLE, *(OF_SENSOR if is_bloom_sign(variable) else ()))

    others = sorted(set(record) - {target})
    return (
        *(Input(target, kind) for kind in HISTORY),
        Input(SEASON.name, InputKind.DAY_OF_YEAR),
        Input(target, InputKind.AGE),
        *(Input(name, kind) for name in others for kind in kinds_of(record[name].variable)),
        Input(SEASON.name, InputKind.DAY_NUMBER),
    )


def calendar_inputs(target: str) -> tuple[Input, ...]:
    return tuple(
        Input(target if kind is InputKind.OVER_USUAL else SEASON.name, kind) for kind in CALENDAR
    )


def latest_log_value(rows: Floats) -> Floats:
    return rows[..., COLUMN[InputKind.LOG_VALUE]]


def day_of_year_in(rows: Floats) -> Ints:
    return np.rint(rows[..., COLUMN[InputKind.DAY_OF_YEAR]]).astype(np.int64)


def derive_inputs(
    record: Record, inputs: Sequence[Input], days: Ints, horizon: int, scale: TargetScale
) -> Floats:
    """Return [days, inputs], NaN where a value is missing or has nothing earlier to compare with.

    The first of `inputs` is the target's.
    """
    table = derive_all_but_history(record, inputs, days)
    window = record[inputs[0].variable].recent(days, HISTORY_DAYS)[1]
    table[:, : len(HISTORY)] = history_inputs(window, horizon, scale)
    return refresh_calendar(table, scale)


def derive_all_but_history(record: Record, inputs: Sequence[Input], days: Ints) -> Floats:
    """Return [days, inputs], with NaN for those that depend on the horizon or the scale."""
    target = record[inputs[0].variable]
    age = target.recent(days, 1)[0]
    sample_days = days - np.where(target.is_fresh(days, age), age, 0).astype(np.int64)
    derived: dict[str, dict[InputKind, Floats]] = {
        inputs[0].variable: {InputKind.AGE: age},
        SEASON.name: {
            InputKind.DAY_OF_YEAR: days_of_year(days).astype(np.float64),
            InputKind.DAY_NUMBER: day_numbers(days).astype(np.float64),
        },
    }
    table = np.full((len(days), len(inputs)), np.nan)
    for column, item in enumerate(inputs):
        name = item.variable
        if name not in derived and name in record:
            derived[name] = _measured(record[name], days, sample_days)
        if item.kind is InputKind.SENSOR_THEN and name in record:
            derived[name] |= zip(
                OF_SENSOR, against_samples(record[name], target, days), strict=True
            )
        table[:, column] = derived.get(name, {}).get(item.kind, np.nan)
    return table


def with_calendar(rows: Floats, scale: TargetScale) -> Floats:
    """Return the rows with the calendar inputs added as their last columns."""
    if scale.usual is None:
        return rows
    day = day_of_year_in(rows)
    usual_log_value, usual_step = scale.usual[:, day]
    calendar = {
        InputKind.OVER_USUAL: latest_log_value(rows) - usual_log_value,
        InputKind.USUAL_CHANGE: usual_step,
        InputKind.DAY_FROM_JULY: (day - HALF_YEAR - 1) % 365 + 1,
    }
    return np.concatenate([rows, np.stack([calendar[kind] for kind in CALENDAR], -1)], axis=-1)


def refresh_calendar(rows: Floats, scale: TargetScale) -> Floats:
    """Return a model's rows, with the calendar inputs in line with the target and the date."""
    return rows if scale.usual is None else with_calendar(rows[..., : -len(CALENDAR)], scale)


def without_sample(rows: Floats, scale: TargetScale) -> Floats:
    """Return rows for a rough outlook, in which the usual for the date stands in for a sample."""
    assert scale.usual is not None
    rough = rows.copy()
    rough[:, : len(HISTORY)] = 0
    rough[:, COLUMN[InputKind.LOG_VALUE]] = np.maximum(scale.usual[0, day_of_year_in(rows)], 0)
    return rough


def rescaled_history(rows: Floats, old: Floats, new: float) -> Floats:
    """Return rows of `OWN` inputs, each with its `old` offset, as they would be with the `new` one.

    It is exact for the inputs that compare with one sample, and close for those with a mean.
    """
    latest, ratios = latest_log_value(rows), slice(1, len(HISTORY))
    rescaled = rows.copy()
    rescaled[:, COLUMN[InputKind.LOG_VALUE]] = now = with_offset(latest, old, new)
    earlier = with_offset(latest[:, None] - rows[:, ratios], old[:, None], new)
    rescaled[:, ratios] = now[:, None] - earlier
    return rescaled


def fill_missing_changes(derived: Floats, inputs: Sequence[Input]) -> Floats:
    """Count a change as zero where the variable is present but has no earlier value."""
    rows = derived.copy()
    lead: dict[str, int] = {}
    for column, item in enumerate(inputs):
        present = ~np.isnan(derived[:, lead.setdefault(item.variable, column)])
        if item.kind not in FIXED:
            rows[present & np.isnan(derived[:, column]), column] = 0
    return rows


def history_inputs(values: Floats, horizon: int, scale: TargetScale) -> Floats:
    """Return [days, HISTORY] from `values` [days, HISTORY_DAYS], the latest sample first."""
    window = to_log(values, scale.offset)
    if scale.drops_spikes:
        window[spikes_in(window)] = np.nan
    log_value, month = window[:, 0], window[:, 1:MONTH]
    by_kind = {
        InputKind.LOG_VALUE: log_value,
        InputKind.SINCE_PREVIOUS: log_value - _nearest(window[:, 2:MONTH]),
        InputKind.SINCE_WEEK: log_value - _nearest(window[:, 6:MONTH]),
        InputKind.OVER_MONTH_MEAN: log_value - _mean(month),
        InputKind.OVER_MONTH_LOW: log_value - np.fmin.reduce(month, axis=1),
        InputKind.OVER_RECENT_PEAK: log_value - np.fmax.reduce(window[:, 1:horizon], axis=1),
        InputKind.OVER_YEAR_MEAN: log_value - _mean(window[:, 1:]),
    }
    return np.column_stack([by_kind[kind] for kind in HISTORY])


def _measured(series: Series, days: Ints, sample_days: Ints) -> dict[InputKind, Floats]:
    """Return one variable's inputs. With no value on the sample's day, today's stands in."""
    both = np.concatenate([days, sample_days])
    changes, place = np.unique(series.last_change(both), return_inverse=True)
    window = series.recent(changes, MONTH)[1]
    table = np.column_stack(
        [window[:, 0], _mean(window[:, :7]), window[:, 0] - _nearest(window[:, 7:])]
    )
    now, then = np.split(table[place], 2)
    then = np.where(np.isnan(now + then), now, then)
    return dict(zip((*MEASURED, *AT_SAMPLE), (*now.T, *then.T[:2]), strict=True))


def _nearest(window: Floats) -> Floats:
    return window[np.arange(len(window)), np.argmax(~np.isnan(window), axis=1)]


def _mean(window: Floats) -> Floats:
    count = (~np.isnan(window)).sum(axis=1)
    return np.nansum(window, axis=1) / np.where(count > 0, count, np.nan)
