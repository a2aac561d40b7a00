"""Quality tests on sensor readings. Each looks only at a reading and those before it."""

import re
from dataclasses import dataclass

import numpy as np

from ingest.readings import Column
from ingest.text.dates import DAY
from ingest.values.variables import possible_range
from models.arrays import Flags, Floats, Ints
from models.daily_values import Flagged
from models.record import Variable

RANGE, SPIKE, FLAT = "out of range", "spike", "flat line"
_RECENT_SECONDS = 6 * 3600  # the three readings that a spike is measured from
_USUAL_STEPS = 48
_SETTLING = 12  # readings: the first few are often taken in the air
_TIMES_USUAL = 10
_FLAT_SECONDS, _FLAT_READINGS = DAY, 12
_SAMPLED_READINGS, _LEAST_A_DAY = 1_000, 4
_SAME_DEPTH = 0.5


@dataclass(frozen=True)
class _Sensor:
    pattern: str
    least_jump: float  # in the stored unit
    least_share: float  # of the baseline before the jump
    low: float | None = None  # a sensor's zero drifts, so a little below it is a real reading
    high: float = np.inf
    # Without the next reading, the start of a bloom and a spike look the same.
    shows_blooms: bool = False


_SENSORS = (
    _Sensor("phyco|chlorophyll|alga|cyano|bga|chla", 1, 1, -5, shows_blooms=True),
    _Sensor("turbid", 5, 1, -5, shows_blooms=True),
    _Sensor("^ph($|_(?!mv))", 1, 0, shows_blooms=True),
    _Sensor("^oxygen.*pct", 30, 0, -5, 500, shows_blooms=True),
    _Sensor("^oxygen.*mg_l", 3, 0, -1, 50, shows_blooms=True),
    _Sensor("^(water_temp|wtr_|temp)", 4, 0),
    _Sensor("conductivity", 50, 0.5),
)


def has_tests(variable: Variable) -> bool:
    return _sensor_of(variable) is not None


def _sensor_of(variable: Variable) -> _Sensor | None:
    known = (sensor for sensor in _SENSORS if re.search(sensor.pattern, variable.name))
    return next(known, None) if variable.group == "sonde" else None


def is_tested(column: Column, variable: Variable) -> bool:
    """Return whether a column gets the sensor tests.

    The tests are for a sensor's timed readings, and not for a table of days or of samples.
    """
    seconds = column.rows.time.view(np.int64)
    timed = any((part % DAY).any() for part in (seconds[:2], seconds))
    start = seconds[:_SAMPLED_READINGS] // DAY
    is_frequent = len(start) >= _LEAST_A_DAY * len(np.unique(start))
    return timed and is_frequent and has_tests(variable)


def check_readings(column: Column, variable: Variable) -> tuple[Flags, list[Flagged]]:
    """Return which readings to keep, and what was flagged. `column` has no NaN."""
    value, seconds = column.value, column.rows.time.view(np.int64)
    sensor = _sensor_of(variable)
    assert sensor is not None
    low, high = possible_range(variable)
    if sensor.low is not None:
        low = sensor.low
    keep = (value >= low) & (value <= min(high, sensor.high))
    if sensor.shows_blooms and re.search("cells|ug_l", variable.name):
        keep |= value < 0  # an offset of any size, in units whose scale depends on the sensor
    flagged = _by_day(seconds[~keep], RANGE, kept=False)
    possible = np.flatnonzero(keep)
    depth = column.rows.depth
    if not keep.all():
        value, seconds, depth = value[keep], seconds[keep], depth[keep]
    for test, failed in (
        (SPIKE, _spikes(value, seconds, depth, sensor)),
        (FLAT, _flat(value, seconds)),
    ):
        flagged += _by_day(seconds[failed], test, sensor.shows_blooms)
        keep[possible[failed]] = sensor.shows_blooms
    return keep, flagged


def _spikes(value: Floats, seconds: Ints, depth: Floats, sensor: _Sensor) -> Flags:
    """Return which readings are far from the median of the last three readings, compared with the
    usual step.
    """
    failed = np.zeros(len(value), bool)
    if len(value) < 4:
        return failed
    a, b, c = value[:-3], value[1:-2], value[2:-1]
    baseline = np.maximum(np.minimum(a, b), np.minimum(np.maximum(a, b), c))
    jump = np.abs(value[3:] - baseline)
    least_jump = np.maximum(sensor.least_jump, sensor.least_share * np.abs(baseline))
    at = np.flatnonzero(jump > least_jump) + 3
    if len(at):
        travelled = np.concatenate([[0], np.cumsum(np.abs(np.diff(value)))])
        start = np.maximum(at - 1 - _USUAL_STEPS, 0)
        usual = (travelled[at - 1] - travelled[start]) / (at - 1 - start)
        moved = np.abs(depth[at] - depth[at - 3]) > _SAME_DEPTH
        recent = seconds[at] - seconds[at - 3] <= _RECENT_SECONDS
        failed[at] = (jump[at - 3] > _TIMES_USUAL * usual) & recent & ~moved & (at >= _SETTLING)
    return failed


def _flat(value: Floats, seconds: Ints) -> Flags:
    """Return which readings stay exactly the same for a day or more.

    Zero can be real for that long.
    """
    starts = np.flatnonzero(np.r_[True, value[1:] != value[:-1]])
    at = np.flatnonzero(value[_FLAT_READINGS:] == value[:-_FLAT_READINGS]) + _FLAT_READINGS
    since = starts[np.searchsorted(starts, at, side="right") - 1]
    at, since = at[at - since >= _FLAT_READINGS], since[at - since >= _FLAT_READINGS]
    failed = np.zeros(len(value), bool)
    frequent = seconds[at] - seconds[np.maximum(at - 3, 0)] <= _RECENT_SECONDS
    failed[at] = (seconds[at] - seconds[since] >= _FLAT_SECONDS) & (value[at] != 0) & frequent
    return failed


def _by_day(seconds: Ints, test: str, kept: bool) -> list[Flagged]:
    days, counts = np.unique(seconds // DAY, return_counts=True)
    return [Flagged(int(day), test, int(n), kept) for day, n in zip(days, counts, strict=True)]
