"""What is forecast for one horizon on one day: the forecast, its range and its chances."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from models.arrays import Floats
from models.forecast.day_inputs import DayInputs
from models.forecast.error_distribution import HIGH80, LOW80, chance_of_reaching
from models.forecast.evaluator import Evaluator
from models.forecast.model import MetaEnsemble
from models.forecast.target import from_log, to_log


@dataclass(frozen=True, eq=False)
class Outlook:
    blended: float  # the weighted average of the ensembles, as a log value
    log_value: float  # the same, but never below zero or a shorter horizon's log value
    quantiles: Floats
    has_model: bool  # False when every ensemble is dropped or sits out

    @property
    def forecast(self) -> float:
        return float(from_log(self.log_value))

    @property
    def low80(self) -> float:
        return float(from_log(self.quantiles[LOW80]))

    @property
    def high80(self) -> float:
        return float(from_log(self.quantiles[HIGH80]))

    def chance(self, threshold: float) -> float:
        return chance_of_reaching(self.quantiles, float(to_log(threshold)))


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
    quantiles = quantiles_around(
        log_value, meta_ensemble.error_distribution.offsets(day_inputs.row)[0] * wider
    )
    if shorter:
        log_value, quantiles = (
            max(log_value, shorter.log_value),
            np.maximum(quantiles, shorter.quantiles),
        )
    return Outlook(blended, log_value, quantiles, bool(evaluator.shares(day_inputs.row).any()))


def quantiles_around(log_value: ArrayLike, offsets: Floats) -> Floats:
    """[..., probabilities]. The 80% range always holds the forecast itself."""
    offsets = offsets.copy()
    offsets[..., : LOW80 + 1] = np.minimum(offsets[..., : LOW80 + 1], 0)
    offsets[..., HIGH80:] = np.maximum(offsets[..., HIGH80:], 0)
    return np.asarray(log_value)[..., None] + offsets


def widening(age: ArrayLike, usual_age: int, horizon: int) -> Floats:
    """An overdue sample makes the forecast reach further, and error grows as in a random walk."""
    return np.sqrt(1 + np.maximum(np.asarray(age) - usual_age, 0) / horizon)
