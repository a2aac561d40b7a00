"""What earlier refits predicted for later days, and what that proves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Ints
from models.days import samples_a_week
from models.forecast.trees import HISTORY_RECIPE, Recipe

# The share of an outcome's distance from the smoother that trees on history learn, before there is
# evidence, and the weeks of evidence that this guess is worth.
_RAW_SHARE, _RAW_SHARE_WEEKS = 0.25, 60
_LEAST_RAW_SHARE = 0.15
_BLOCK_DAYS = 30  # errors closer together than this are not independent
_FEWEST_BLOCKS = 6
_BLEND = 0.35
_PROOF = 2.2  # standard errors
_LEAST_SHARE, _MOST_SHARE = 0.4, 0.97


@dataclass(frozen=True, eq=False)
class Evidence:
    """Log values for days that the refit which predicted them had not seen. NaN where none did."""

    days: Ints
    outcome: Floats
    smoothed: Floats
    by_recipe: Mapping[Recipe, Floats]  # the mean of a recipe's ensembles in the model
    trials: Mapping[Recipe, Floats]

    def raw_share(self) -> float:
        """Higher where trees that learnt outcomes in full have found more than the smoother."""
        if HISTORY_RECIPE not in self.trials:
            return _RAW_SHARE
        slope, days = self._slope(self.smoothed, self.trials[HISTORY_RECIPE])
        weeks = len(days) / samples_a_week(days)
        share = (weeks * slope + _RAW_SHARE_WEEKS * _RAW_SHARE) / (weeks + _RAW_SHARE_WEEKS)
        return round(float(np.clip(share, _LEAST_RAW_SHARE, 1)), 2)

    def best_proven(self, recipes: Sequence[Recipe]) -> tuple[Recipe | None, float]:
        """The recipe whose trial has best proved itself, and the share of the weight it has earned.

        One small ensemble is noisy, so each trial is judged as part of a blend with the family on
        history and season. It must clearly improve that family, and by more than a trial with no
        outside variable does.
        """
        if HISTORY_RECIPE not in self.trials:
            return None, 0.0
        family, gains = self.by_recipe[HISTORY_RECIPE], {}
        control = family + _BLEND * (self.trials[HISTORY_RECIPE] - family)
        for recipe in (each for each in recipes if each in self.trials):
            blend = family + _BLEND * (self.trials[recipe] - family)
            over_family = self._gains(family, blend)
            if _is_clear(over_family) and _is_clear(self._gains(control, blend)):
                gains[recipe] = over_family.sum()
        if not gains:
            return None, 0.0
        best = max(gains, key=gains.__getitem__)
        slope, _ = self._slope(family, self.trials[best])
        # A family does better than the one small ensemble that was tried.
        return best, round(float(np.clip(1.4 * slope, _LEAST_SHARE, _MOST_SHARE)), 2)

    def _slope(self, base: Floats, other: Floats) -> tuple[float, Ints]:
        """How far from `base` toward `other` the outcomes lay, and on which days."""
        both = ~np.isnan(base + other)
        apart, error = (other - base)[both], (self.outcome - base)[both]
        return float(apart @ error / (apart @ apart + 1e-12)), self.days[both]

    def _gains(self, base: Floats, other: Floats) -> Floats:
        """The squared error that `other` removed from `base`, in each block of days."""
        both = ~np.isnan(base + other)
        gain = ((base - self.outcome) ** 2 - (other - self.outcome) ** 2)[both]
        _, block = np.unique(self.days[both] // _BLOCK_DAYS, return_inverse=True)
        return np.bincount(block, gain).astype(np.float64)


def _is_clear(gains: Floats) -> bool:
    if len(gains) < _FEWEST_BLOCKS:
        return False
    return bool(gains.mean() > _PROOF * gains.std(ddof=1) / np.sqrt(len(gains)))
