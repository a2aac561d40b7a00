"""What earlier refits predicted for later days, and the weight that it has earned each source."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from models.arrays import Flags, Floats, Ints
from models.days import samples_a_week
from models.forecast.trees import Recipe

MIN_SCORED_PEAKS = 10
_BLOCK_DAYS = 30  # errors closer together than this are not independent
_FEWEST_BLOCKS = 4
# A group weighs as much as the season at this R², and its odds go with its fourth power.
_EVEN_R2, _R2_POWER, _R2_WEEKS = 0.125, 4, 10
LEAST_ODDS = 0.002  # so that a source with no skill is still there to be seen and edited
_MOST_SHARE = 0.97
_DOUBT = 1.8  # standard errors, within which a gain earns nothing


@dataclass(frozen=True, eq=False)
class Evidence:
    """Log values for mornings that the refit which predicted them had not seen. NaN if none did."""

    days: Ints
    peak_days: Ints  # mornings that share one are one piece of evidence
    outcome: Floats
    plain: Floats  # the forecast of the recent samples and the conditions together
    by_recipe: Mapping[Recipe, Floats]  # the mean of a source's ensembles
    # For the sources that read both recent samples and a group, by their `Recipe.branch` in the
    # plan. The one on all other groups is under None, since those groups can change.
    combined: Mapping[Recipe | None, Floats]

    def peaks_among(self, mornings: Flags) -> int:
        return len(np.unique(self.peak_days[mornings]))

    def weeks_among(self, mornings: Flags) -> float:
        """Count the independent weeks. Daily peaks move together, so a week of them counts once."""
        peak_days = np.unique(self.peak_days[mornings])
        return len(peak_days) / samples_a_week(peak_days)

    def predictions_of(self, recipe: Recipe) -> Floats:
        return self.by_recipe.get(recipe, np.full(len(self.days), np.nan))

    def r2_of(self, recipe: Recipe) -> float | None:
        """Return the share of the peaks' variance that a source explained. None if untested."""
        predicted = self.predictions_of(recipe)
        tested = ~np.isnan(predicted)
        if self.peaks_among(tested) < MIN_SCORED_PEAKS:
            return None
        outcome = self.outcome[tested]
        errors = np.maximum(predicted[tested], 0) - outcome
        return float(1 - (np.mean(errors**2) + 1e-9) / (outcome.var() + 1e-9))

    def odds_of_conditions(self, recipe: Recipe) -> float:
        """Return a group's weight against that of the season alone."""
        weeks = self.weeks_among(~np.isnan(self.predictions_of(recipe)))
        r2 = max(self.r2_of(recipe) or 0, 0) * weeks / (weeks + _R2_WEEKS)
        return LEAST_ODDS + round((r2 / _EVEN_R2) ** _R2_POWER, 4)

    def share_of_combined(self, branch: Recipe | None) -> float:
        """Return how far outcomes lay from the plain forecast toward a combined source's.

        That is shrunk by how much of it could be chance, so it grows smoothly with the evidence.
        """
        apart = self.combined.get(branch, np.nan) - self.plain
        agreement = apart * (self.outcome - self.plain)
        slope = np.nansum(agreement) / (np.nansum(apart**2) + 1e-12)
        share = slope * self.beyond_chance(agreement)
        return round(float(np.clip(share, LEAST_ODDS, _MOST_SHARE)), 3)

    def beyond_chance(self, gains: Floats) -> float:
        """Return the share of the mornings' total gain that chance does not explain."""
        tested = ~np.isnan(gains)
        _, block = np.unique(self.days[tested] // _BLOCK_DAYS, return_inverse=True)
        totals = np.bincount(block, gains[tested])
        if len(totals) < _FEWEST_BLOCKS or totals.sum() <= 0:
            return 0.0
        return max(0.0, 1 - _DOUBT**2 * totals.var(ddof=1) / len(totals) / totals.mean() ** 2)
