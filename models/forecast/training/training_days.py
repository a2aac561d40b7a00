"""The mornings of a record as the table that one horizon is trained and tested on."""

from collections.abc import Mapping

import numpy as np

from models.arrays import Flags, Floats
from models.days import YEAR
from models.forecast.model import TrainingSamples, trust_in_days
from models.forecast.scale import offset_of, to_log
from models.forecast.target import one_morning_each, trusted_peaks
from models.forecast.training.mornings import Mornings

_HALF_LIFE_YEARS = 6
_FRESH_DAYS = 3


class TrainingDays:
    """A `cutoff` is the first day that a refit knows nothing about.

    A refit learns from the record as it now stands, but forecasts from what was seen at the time.
    """

    def __init__(
        self,
        mornings: Mornings,
        horizon: int,
        discounts: Mapping[int, float] | None = None,
        freshest: bool = False,
    ) -> None:
        """Set up the table.

        A site lends its trees with no overlay, so those are fitted with its `discounts`. With
        `freshest`, each sample is learnt from at its youngest, and not at every age. One that is
        even then much older than the others is left out, unless most are.
        """
        self.mornings, self.horizon, self.freshest = mornings, horizon, freshest
        self.target, self.inputs, self.days = mornings.target, mornings.inputs, mornings.days
        self.trust = trust_in_days(discounts or {}, self.days, mornings.sampled)
        self._has_no_start = np.isnan(mornings.seen.latest + mornings.revised.latest)
        self._has_no_start |= np.isin(mornings.sampled, self.target.excluded_days)

    def offset(self, cutoff: int) -> float | None:
        return offset_of(self.target.known_by(cutoff - 1).value)

    def peaks(self, cutoff: int) -> Floats:
        """Return [days]: each morning's peak in the target's unit, where a refit may know it."""
        peaks = trusted_peaks(self.target, self.days, self.horizon, cutoff - 1)
        return np.where(self._has_no_start | (self.trust == 0), np.nan, peaks)

    def one_each(self, peaks: Floats) -> Floats:
        """Return `peaks` with only one morning left for each sample."""
        chosen = one_morning_each(self.days, self.mornings.sampled, ~np.isnan(peaks), self.freshest)
        if self.freshest and chosen.any():
            age = self.mornings.age
            is_fresh = chosen & (age <= age[chosen].min() + _FRESH_DAYS)
            chosen = is_fresh if is_fresh.sum() >= chosen.sum() / 3 else chosen
        return np.where(chosen, peaks, np.nan)

    def trainable(self, cutoff: int) -> int:
        """Count the samples that a refit could learn from."""
        return len(np.unique(self.mornings.sampled[~np.isnan(self.peaks(cutoff))]))

    def samples(self, peaks: Floats, offset: float) -> TrainingSamples:
        """Return the training table of the mornings that have a peak. Older ones weigh less."""
        known: Flags = ~np.isnan(peaks)
        days, rows = self.days[known], self.mornings.revised.rows(offset, self.horizon, known)
        weight = self.trust[known] * 0.5 ** ((days[-1:] - days) / YEAR / _HALF_LIFE_YEARS)
        outcome = to_log(peaks[known], offset)
        return TrainingSamples(days, rows, outcome, weight, self.mornings.age[known])

    def usual_age(self, cutoff: int) -> int:
        """Return the oldest that the latest sample usually gets, in days."""
        known = self.target.known_by(cutoff - 1)
        waits = known.known[1:] - known.sampled[:-1]
        return int(np.median(waits) if len(waits) else self.horizon) - 1
