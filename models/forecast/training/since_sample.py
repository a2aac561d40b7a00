"""Fit the line from the latest sample and the sensors to an estimate of today's value."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from models.arrays import Floats, Ints
from models.forecast.inputs import Input, InputKind, latest_log_value
from models.forecast.scale import offset_of, to_log
from models.forecast.sensors import SensorLine
from models.forecast.training.mornings import Mornings
from models.record import STALE_AFTER_DAYS, Series
from models.variable_kinds import is_pigment

MOST_SENSORS = 3
_LATELY_DAYS = 730
# A sensor needs a reading later than the latest sample on so many mornings, and on this share of
# its own. One that is seldom ahead is read on the same visits as the samples.
_FEWEST_MORNINGS, _LEAST_AHEAD = 3, 0.2
# Before any evidence, the target is expected to follow this share of its pigments' move, and to
# give back this share of how far the sample stood from them. Other sensors must show their link.
_PRIOR_SLOPES, _PRIOR_SPREAD = np.array([[0.8], [-0.3]]), np.array([[0.15], [0.15]])
_ROBUST_ROUNDS = 3


def fit_sensor_line(
    mornings: Mornings, groups: Collection[str], cutoff: int, offset: float, horizon: int
) -> SensorLine | None:
    """Fit it on the sensors of `groups`, from what was known before `cutoff`. None without any."""
    sensors = _prompter_sensors(mornings, groups, cutoff)
    if not sensors:
        return None
    kinds = (InputKind.LATEST, InputKind.SENSOR_THEN, InputKind.SAMPLE_OVER_SENSOR)
    columns = np.array([[mornings.inputs.index(Input(n, kind)) for n in sensors] for kind in kinds])
    offsets = np.array([offset_of(known.value) for known in sensors.values()], np.float64)
    pigments = np.array([is_pigment(known.variable) for known in sensors.values()])
    line = SensorLine(columns, offsets, _PRIOR_SLOPES * pigments / max(int(pigments.sum()), 1))

    places, values = _mornings_of_samples(mornings, cutoff)
    rows = mornings.revised.rows(offset, horizon, places)
    steps = to_log(values, offset) - latest_log_value(rows)
    usable = line.has_news(rows).any(axis=1) & ~np.isnan(steps)
    if usable.sum() < _FEWEST_MORNINGS:
        return line
    terms = line.terms(rows[usable]).reshape(usable.sum(), -1)
    spread = np.broadcast_to(_PRIOR_SPREAD, line.slopes.shape).ravel()
    slopes = robust_slopes(terms, steps[usable], line.slopes.ravel(), spread)
    return replace(line, slopes=slopes.reshape(line.slopes.shape).round(4))


def robust_slopes(terms: Floats, outcome: Floats, prior: Floats, spread: Floats) -> Floats:
    """Fit a line through zero, with a normal prior on each slope and Cauchy's loss.

    The rows of a fouled or recalibrated probe lie far from the line, and so count for little.
    """
    slopes = prior
    for _ in range(_ROBUST_ROUNDS):
        error = outcome - terms @ slopes
        noise = max(1.48 * float(np.median(np.abs(error))), 0.05)
        weighted = terms.T / (noise**2 + (error / 2.4) ** 2)
        system = weighted @ terms + np.diag(spread**-2.0)
        slopes = prior + np.linalg.solve(system, weighted @ (outcome - terms @ prior))
    return slopes


def _prompter_sensors(
    mornings: Mornings, groups: Collection[str], cutoff: int
) -> dict[str, Series]:
    """Return those that have lately been ahead of the lab: pigments first, then the promptest."""
    before = mornings.days < cutoff
    lately = before & (mornings.days > mornings.days[before].max(initial=0) - _LATELY_DAYS)
    ranked = {}
    for name in (item.variable for item in mornings.inputs if item.kind is InputKind.SENSOR_THEN):
        series = mornings.record[name]
        if series.variable.group in groups and offset_of(series.known_by(cutoff - 1).value):
            age = series.recent(mornings.days[lately], 1)[0]
            ahead = (age < mornings.age[lately]).sum()
            if ahead >= max(_FEWEST_MORNINGS, _LEAST_AHEAD * (age <= STALE_AFTER_DAYS).sum()):
                ranked[name] = (not is_pigment(series.variable), -ahead)
    best = sorted(ranked, key=ranked.__getitem__)[:MOST_SENSORS]
    return {name: mornings.record[name].known_by(cutoff - 1) for name in best}


def _mornings_of_samples(mornings: Mornings, cutoff: int) -> tuple[Ints, Floats]:
    """Return, for each sample, the last morning up to its day that had not heard of it."""
    known = mornings.target.known_by(cutoff - 1)
    days = known.sampled - (known.known == known.sampled)
    _, places, of_sample = np.intersect1d(mornings.days, days, return_indices=True)
    return places, known.value[of_sample]
