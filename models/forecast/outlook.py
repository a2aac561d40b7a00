"""What is said about one horizon on one day: the forecast, its range and its chances."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from models.arrays import Floats
from models.forecast.day_inputs import Situation
from models.forecast.error_distribution import HIGH80, LOW80, chance_of_reaching
from models.forecast.evaluator import Evaluator
from models.forecast.model import Forecaster
from models.forecast.target import to_level, to_value


@dataclass(frozen=True, eq=False)
class Outlook:
    blended: float  # the weighted average of the ensembles, as a level
    level: float  # the same, but never below zero or a shorter horizon's level
    quantiles: Floats
    has_model: bool  # False when every ensemble is dropped or sits out

    @property
    def forecast(self) -> float:
        return float(to_value(self.level))

    @property
    def low80(self) -> float:
        return float(to_value(self.quantiles[LOW80]))

    @property
    def high80(self) -> float:
        return float(to_value(self.quantiles[HIGH80]))

    def chance(self, threshold: float) -> float:
        return chance_of_reaching(self.quantiles, float(to_level(threshold)))


def outlook_of(
    forecaster: Forecaster, evaluator: Evaluator, situation: Situation, shorter: Outlook | None
) -> Outlook:
    """A peak over 14 days cannot be below the peak over the first 7, given as `shorter`."""
    blended = float(evaluator.levels(situation.row)[0])
    level = max(blended, 0.0)
    wider = widening(situation.age, forecaster.usual_age, forecaster.horizon)
    quantiles = quantiles_around(level, forecaster.spread.offsets(situation.row)[0] * wider)
    if shorter:
        level, quantiles = max(level, shorter.level), np.maximum(quantiles, shorter.quantiles)
    return Outlook(blended, level, quantiles, bool(evaluator.shares(situation.row).any()))


def quantiles_around(level: ArrayLike, offsets: Floats) -> Floats:
    """[..., probabilities]. The 80% range always holds the forecast itself."""
    offsets = offsets.copy()
    offsets[..., : LOW80 + 1] = np.minimum(offsets[..., : LOW80 + 1], 0)
    offsets[..., HIGH80:] = np.maximum(offsets[..., HIGH80:], 0)
    return np.asarray(level)[..., None] + offsets


def widening(age: ArrayLike, usual_age: int, horizon: int) -> Floats:
    """An overdue sample makes the forecast reach further, and error grows as in a random walk."""
    return np.sqrt(1 + np.maximum(np.asarray(age) - usual_age, 0) / horizon)
