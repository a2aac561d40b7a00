"""Suggest a level for a sensor, from the days on which the lab sampled beside it."""

from dataclasses import dataclass

import numpy as np

from models.alerts.levels import AlertLevel, Judgement, judge
from models.days import YEAR
from models.record import Series, Variable

_DAYS = 3 * YEAR  # probes are replaced and recalibrated, so older pairs say little
_FEWEST = 5  # paired samples on each side of the level
_CATCH = 0.8  # the share of the samples at the level that the suggestion must have caught
_MOST_FALSE = 0.4  # the share of the other samples at which it may have been reached too


@dataclass(frozen=True)
class SensorLevel:
    """A reading that has gone with a lab's level, and how well it did on the same samples."""

    sensor: Variable
    threshold: float
    lab_level: AlertLevel
    caught: int
    at_level: int
    false_alarms: int
    below_level: int

    @property
    def key(self) -> str:
        return f"{self.sensor.name} {self.lab_level.variable} {self.lab_level.threshold}"


def suggest_level(sensor: Series, lab: Series, level: AlertLevel) -> SensorLevel | None:
    """Return the highest reading, to two figures, that catches most lab results at a level.

    None where the pairs are too few, or the sensor does not tell high samples from low ones. Both
    series have one value for each day.
    """
    days, of_sensor, of_lab = np.intersect1d(sensor.sampled, lab.sampled, return_indices=True)
    is_recent = days > days.max(initial=0) - _DAYS
    readings = sensor.value[of_sensor[is_recent]]
    judged = judge(*lab.results, level.threshold)[of_lab[is_recent]]
    high, low = readings[judged == Judgement.REACHED], readings[judged == Judgement.BELOW]
    if min(len(high), len(low)) < _FEWEST:
        return None
    reading = float(np.sort(high)[::-1][int(np.ceil(_CATCH * len(high))) - 1])
    if reading <= 0:
        return None
    step = 10 ** (np.floor(np.log10(reading)) - 1)
    threshold = float(f"{np.floor(reading / step + 1e-9) * step:.2g}")
    caught, false_alarms = int((high >= threshold).sum()), int((low >= threshold).sum())
    if false_alarms > _MOST_FALSE * len(low):
        return None
    return SensorLevel(sensor.variable, threshold, level, caught, len(high), false_alarms, len(low))
