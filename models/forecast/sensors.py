"""Prompter measures of the bloom, and the estimate of today's value that they give.

A sensor here is anything that reports on the bloom sooner than the target's lab does: a sonde's
pigments, a satellite, or counts where the target is a toxin. Only its ratios are read, so its unit
and calibration do not matter.
"""

from dataclasses import dataclass

import numpy as np

from models.arrays import Flags, Floats, Ints
from models.forecast.scale import spikes_in, to_log
from models.record import STALE_AFTER_DAYS, Series

_PAIRED_DAYS = 60  # the samples of so many days say how the target usually stands to a sensor
_NEAR_DAYS = (0, 1, -1, 2, -2, 3, -3)  # before a sample: the readings that stand for its day
_STUCK_READINGS = 4
_OFFSET_SHARE = 0.03  # of the middle value above zero on those days
# As steps in log value. A probe that is cleaned or recalibrated looks like a bloom that has ended,
# so a fall counts for less than a rise.
_DEEPEST_FALL, _STEEPEST_RISE, _WIDEST_GAP = -0.5, 1.5, 0.5


def against_samples(sensor: Series, target: Series, days: Ints) -> tuple[Floats, Floats]:
    """Compare a sensor with the latest sample, from what was known on each of `days`.

    Returns its reading when that sample was taken, and the log of how much higher the sample stood
    against the sensor than recent samples have. Both are NaN where the sensor has nothing to add:
    it has no reading from then or none since, or it looks dead or stuck.
    """
    age, samples = target.recent(days, _PAIRED_DAYS)
    samples[spikes_in(_relative_logs(samples))] = np.nan
    sensor_age, readings = sensor.recent(days, STALE_AFTER_DAYS + _PAIRED_DAYS + max(_NEAR_DAYS))
    ahead = np.nan_to_num(age - sensor_age, nan=-1).astype(np.int64)
    back = np.clip(ahead, 0, STALE_AFTER_DAYS)[:, None] + np.arange(_PAIRED_DAYS)
    paired = np.full(samples.shape, np.nan)
    for shift in _NEAR_DAYS:
        # The latest reading cannot also stand for an earlier day.
        is_open = np.isnan(paired + 0 * samples) & ((back + shift > 0) | (shift == 0))
        near = np.take_along_axis(readings, np.maximum(back + shift, 0), axis=1)
        paired = np.where(is_open & ~np.isnan(samples), near, paired)

    is_news = (ahead > 0) | ((ahead == 0) & (age <= 1))
    then = np.where(is_news & ~_looks_dead(readings, paired[:, 0]), paired[:, 0], np.nan)
    apart = _relative_logs(samples) - _relative_logs(paired)
    usual = _medians(apart[:, 1:])
    return then, np.where(np.isnan(then), np.nan, np.nan_to_num(apart[:, 0] - usual))


def _looks_dead(readings: Floats, then: Floats) -> Flags:
    """Say whether the sensor has dropped to nothing, or has dropped and then not moved at all."""
    now = readings[:, 0]
    is_stuck = (readings[:, :_STUCK_READINGS] == now[:, None]).all(axis=1)
    return (now < then) & ((now <= 0) | is_stuck)


def _relative_logs(values: Floats) -> Floats:
    middle = _medians(np.where(values > 0, values, np.nan))
    return to_log(values, np.where(middle > 0, _OFFSET_SHARE * middle, 1)[:, None])


def _medians(table: Floats) -> Floats:
    """Return each row's median, without NaN. `np.nanmedian` is slow, and warns of an empty row."""
    ordered, count = np.sort(table, axis=1), (~np.isnan(table)).sum(axis=1, keepdims=True)
    return np.take_along_axis(ordered, np.hstack([(count - 1) // 2, count // 2]), 1).mean(axis=1)


@dataclass(frozen=True, eq=False)
class SensorLine:
    """From the latest sample to an estimate of today's value, as a step in log value."""

    columns: Ints  # [3, sensors]: the inputs with its latest reading, and `against_samples`
    offsets: Floats  # [sensors]
    slopes: Floats  # [2, sensors]: for each of `terms`

    def terms(self, rows: Floats) -> Floats:
        """Return [..., 2, sensors]: how far each has moved since the sample, and the sample's gap.

        Both are zero for a sensor with nothing to add.
        """
        now, then, gap = (rows[..., columns] for columns in self.columns)
        move = to_log(now, self.offsets) - to_log(then, self.offsets)
        limited = (
            np.clip(move, _DEEPEST_FALL, _STEEPEST_RISE),
            np.clip(gap, -_WIDEST_GAP, _WIDEST_GAP),
        )
        return np.nan_to_num(np.stack(limited, axis=-2))

    def steps(self, rows: Floats) -> Floats:
        return (self.terms(rows) * self.slopes).sum(axis=(-2, -1))

    def has_news(self, rows: Floats) -> Flags:
        """Return [..., sensors]: whether each was read on the sample's day, and since."""
        return ~np.isnan(rows[..., self.columns[1]])
