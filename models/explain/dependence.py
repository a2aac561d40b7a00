"""How the forecast depends on one variable, or on two."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Flags, Floats
from models.forecast.day_inputs import DayInputs
from models.forecast.evaluator import Evaluator
from models.forecast.inputs import SEASON, Input, InputKind, refresh_calendar
from models.forecast.model import MetaEnsemble
from models.forecast.scale import from_log, to_log

_SMOOTH_POINTS = 32


@dataclass(frozen=True, eq=False)
class Dependence:
    values: Floats  # in the variable's own unit
    today: Floats  # log values, with everything else as it is today
    average: Floats  # log values, averaged over typical past days


def dependence_of(
    meta_ensemble: MetaEnsemble,
    evaluator: Evaluator,
    day_inputs: DayInputs,
    variable: str,
    grid: Floats,
) -> Dependence:
    swept = day_inputs.sweep(variable, grid)
    average = average_over(evaluator, meta_ensemble.typical, swept, day_inputs.columns_of(variable))
    return Dependence(grid, evaluator.predict(swept), average)


def surface_of(
    evaluator: Evaluator, day_inputs: DayInputs, across: str, xs: Floats, up: str, ys: Floats
) -> Floats:
    """Return log values as [ys, xs], with two variables set and everything else as it is today."""
    rows = np.where(
        day_inputs.columns_of(up), day_inputs.sweep(up, ys)[:, None], day_inputs.sweep(across, xs)
    )
    rows = refresh_calendar(rows, day_inputs.scale)
    return evaluator.predict(rows.reshape(-1, rows.shape[-1])).reshape(len(ys), len(xs))


def grid_for(
    meta_ensemble: MetaEnsemble, day_inputs: DayInputs, variable: str, low: float, high: float
) -> Floats:
    """Return values from `low` to `high`, with one just either side of every rule's threshold."""
    if variable == SEASON.name:
        return np.arange(np.ceil(low), high + 1)
    steps = steps_in(meta_ensemble, day_inputs, variable, low, high)
    smooth, width = np.array([low, high]), high - low
    if variable == meta_ensemble.variables[0]:
        width = offset = meta_ensemble.offset
        start, end = to_log(smooth, offset)
        smooth = from_log(np.linspace(start, end, _SMOOTH_POINTS), offset)
    elif Input(variable, InputKind.SENSOR_THEN) in meta_ensemble.inputs and high > 0:
        smooth = np.append(low, np.geomspace(max(low, high / 1_000), high, _SMOOTH_POINTS))
    # The margin is wider than the rounding to float32 that comes before each comparison.
    margin = 1e-5 * (np.abs(steps) + width)
    return np.unique(np.concatenate([smooth, steps - margin, steps + margin]).clip(low, high))


def average_over(evaluator: Evaluator, typical: Floats, swept: Floats, own: Flags) -> Floats:
    """Return the mean forecast over `typical` rows, with their `own` inputs from each of `swept`.

    The ensembles that take part are those that take part today.
    """
    forest, shares = evaluator.forest, evaluator.shares(swept[:1])[0]
    departures = np.zeros((len(swept), len(typical), len(shares)))
    moving, fixed = forest.reach(swept, own), forest.reach(typical, ~own)
    for e in np.flatnonzero(shares).tolist():
        # An ensemble needs evaluating again only where one of its own thresholds is crossed.
        crossed = np.append(True, (moving[1:, e] != moving[:-1, e]).any(axis=1))
        reach = moving[crossed, None, e : e + 1] & fixed[:, e : e + 1]
        departures[:, :, e] = forest.only([e]).departures(reach)[crossed.cumsum() - 1, :, 0]
    pairs = np.where(own, swept[:, None], typical)
    return evaluator.blend(pairs, departures, shares).mean(axis=1)


def steps_in(
    meta_ensemble: MetaEnsemble, day_inputs: DayInputs, variable: str, low: float, high: float
) -> Floats:
    """Return the values between `low` and `high` at which some rule changes its answer today."""
    own = day_inputs.columns_of(variable)
    forest = meta_ensemble.evaluator.forest
    rules = own[forest.column] & (forest.if_left != forest.if_right)
    steps = day_inputs.crossings(variable, forest.column[rules], forest.threshold[rules])
    return np.unique(steps[(steps > low) & (steps < high)])
