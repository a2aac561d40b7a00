"""What is forecast for one horizon on one day: the forecast, its range and its chances."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from models.arrays import Floats
from models.forecast.day_inputs import DayInputs
from models.forecast.error_distribution import HIGH80, LOW80, chance_of_reaching
from models.forecast.evaluator import Evaluator
from models.forecast.model import MetaEnsemble
from models.forecast.scale import from_log, to_log


@dataclass(frozen=True, eq=False)
class Outlook:
    blended: float  # the weighted average of the ensembles, as a log value
    log_value: float  # the same, but never below zero or a shorter horizon's log value
    quantiles: Floats
    has_model: bool  # False when every ensemble is dropped or sits out
    offset: float
    novelty: float  # see `TargetScale.novelty`
    fade_floor: float  # see `Evaluator.fade_floor`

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
) -> Outlook:
    """A peak over 14 days cannot be below the peak over the first 7, given as `shorter`."""
    blended = float(evaluator.predict(day_inputs.row)[0])
    log_value = max(blended, 0.0)
    wider = widening(day_inputs.age, meta_ensemble.usual_age, meta_ensemble.horizon)
    novelty = evaluator.novelty(day_inputs.row)
    errors = meta_ensemble.error_distribution.quantiles(day_inputs.row, novelty)[0]
    quantiles = quantiles_around(log_value, errors * wider)
    if shorter:
        log_value, quantiles = (
            max(log_value, shorter.log_value),
            np.maximum(quantiles, shorter.quantiles),
        )
    has_model = bool(evaluator.shares(day_inputs.row).any())
    return Outlook(
        blended=blended,
        log_value=log_value,
        quantiles=quantiles,
        has_model=has_model,
        offset=meta_ensemble.offset,
        novelty=float(novelty[0]),
        fade_floor=float(evaluator.fade_floor(day_inputs.row)[0]),
    )


def quantiles_around(log_value: ArrayLike, errors: Floats) -> Floats:
    """[..., probabilities]. The 80% range always holds the forecast itself."""
    errors = errors.copy()
    errors[..., : LOW80 + 1] = np.minimum(errors[..., : LOW80 + 1], 0)
    errors[..., HIGH80:] = np.maximum(errors[..., HIGH80:], 0)
    return np.asarray(log_value)[..., None] + errors


def widening(age: ArrayLike, usual_age: int, horizon: int) -> Floats:
    """An overdue sample makes the forecast reach further, and error grows as in a random walk."""
    return np.sqrt(1 + np.maximum(np.asarray(age) - usual_age, 0) / horizon)
