"""What is forecast for one horizon on one day: the forecast, its range and its chances."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from models.arrays import Floats, Ints
from models.forecast.day_inputs import DayInputs
from models.forecast.error_distribution import HIGH80, LOW80, chance_of_reaching
from models.forecast.evaluator import Evaluator
from models.forecast.model import MetaEnsemble
from models.forecast.scale import from_log, to_log

# The conditions were only ever tested near samples, and a long gap can hide what they never saw.
_ROUGH_WIDENING = 1.25
_PRIOR_POWER, _POWER_PRECISION = 0.3, 2.0


@dataclass(frozen=True, eq=False)
class Outlook:
    blended: float  # the weighted average of the ensembles, as a log value
    unadjusted: float  # the same, but never below zero or a shorter horizon's log value
    log_value: float  # after any adjustment by hand
    quantiles: Floats
    has_model: bool  # False when every ensemble is dropped or sits out
    offset: float
    novelty: float  # see `TargetScale.novelty`
    fade_floor: float  # see `Evaluator.fade_floor`
    is_rough: bool  # there is no recent sample, so it comes from the conditions alone

    @property
    def forecast(self) -> float:
        return float(from_log(self.log_value, self.offset))

    @property
    def low80(self) -> float:
        return float(from_log(self.quantiles[LOW80], self.offset))

    @property
    def high80(self) -> float:
        return float(from_log(self.quantiles[HIGH80], self.offset))

    def chance(self, threshold: float) -> float:
        return chance_of_reaching(self.quantiles, float(to_log(threshold, self.offset)))


def outlook_of(
    meta_ensemble: MetaEnsemble,
    evaluator: Evaluator,
    day_inputs: DayInputs,
    shorter: Outlook | None,
    factor: float = 1.0,
) -> Outlook:
    """Return one horizon's forecast, with its range.

    `shorter` is the outlook for the first 7 of 14 days, and `factor` an adjustment by hand.
    """
    blended, offset = float(evaluator.predict(day_inputs.row)[0]), meta_ensemble.offset
    floor = shorter.log_value if shorter else 0.0
    row, distribution = day_inputs.row, meta_ensemble.error_distribution
    is_rough, novelty = bool(evaluator.is_rough(row)[0]), evaluator.novelty(row)
    wider = widening(
        day_inputs.age, meta_ensemble.usual_age, meta_ensemble.horizon, meta_ensemble.age_power
    )
    if is_rough and meta_ensemble.rough_errors:
        distribution, wider = meta_ensemble.rough_errors, np.array(_ROUGH_WIDENING)
    errors = distribution.quantiles(row, novelty)[0]
    quantiles = quantiles_around(max(blended, 0.0), errors * wider)
    return Outlook(
        blended=blended,
        unadjusted=max(blended, floor),
        log_value=float(finished(blended, floor, factor)),
        quantiles=finished(quantiles, shorter.quantiles if shorter else -np.inf, factor),
        has_model=bool(evaluator.shares(day_inputs.row).any()),
        offset=offset,
        novelty=float(novelty[0]),
        fade_floor=float(evaluator.fade_floor(day_inputs.row)[0]),
        is_rough=is_rough,
    )


def finished(blended: Floats | float, floor: Floats | float, factor: float) -> Floats:
    """Return log values as they are forecast.

    A peak is never below a shorter horizon's, its `floor`.
    """
    log_value = np.maximum(blended, floor)
    if factor == 1:
        return log_value
    return np.maximum(to_log(factor * from_log(log_value, 1.0), 1.0), floor)


def quantiles_around(log_value: ArrayLike, errors: Floats) -> Floats:
    """Return a forecast's quantiles, as [..., probabilities]. Its 80% range always holds it."""
    errors = errors.copy()
    errors[..., : LOW80 + 1] = np.minimum(errors[..., : LOW80 + 1], 0)
    errors[..., HIGH80:] = np.maximum(errors[..., HIGH80:], 0)
    return np.asarray(log_value)[..., None] + errors


def widening(age: ArrayLike, usual_age: int, horizon: int, power: float = 0.0) -> Floats:
    """Return the factor on a range for the age of the latest sample.

    Up to the `usual_age` it follows the site's own errors, by their `power` of how far the forecast
    has to reach. Beyond that the sample is overdue, and error grows as in a random walk.
    """
    reach = (horizon + np.minimum(age, usual_age)) / (horizon + usual_age / 2)
    return reach**power * np.sqrt(1 + np.maximum(np.asarray(age) - usual_age, 0) / horizon)


def age_power_of(age: Ints, errors: Floats, usual_age: int, horizon: int, weeks: float) -> float:
    """Return the `power` for `widening` that past errors show, over so many independent `weeks`."""
    if not len(age) or not errors.any():
        return _PRIOR_POWER
    reach = np.log(horizon + np.minimum(age, usual_age))
    reach -= reach.mean()
    size = np.abs(errors) / np.abs(errors).mean()
    seen = weeks * np.mean(reach * size) + _POWER_PRECISION * _PRIOR_POWER
    return round(float(np.clip(seen / (weeks * reach.var() + _POWER_PRECISION), 0, 1)), 2)
