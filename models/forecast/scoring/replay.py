"""Give each past day of a track the range that earlier errors would have given it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from models.arrays import Flags, Floats
from models.days import apart_in_year, days_of_year
from models.forecast.error_distribution import PROBABILITIES, error_distribution_of
from models.forecast.model import PastForecasts
from models.forecast.outlook import quantiles_around
from models.forecast.starting_points import latest_log_value
from models.forecast.target import learnable_peaks
from models.record import Series

_SEASON_WIDTH_DAYS = 15
_EVER = -(2**31)


@dataclass(frozen=True, eq=False)
class Predictions:
    """One entry for each day of a track, NaN where there was no forecast."""

    log_value: Floats
    quantiles: Floats

    def on(self, days: Flags) -> "Predictions":
        return Predictions(self.log_value[days], self.quantiles[days])


def with_own_errors(
    track: PastForecasts, forecast: Floats, target: Series, horizon: int, since: int
) -> Predictions:
    """Works for any forecast of the track's days, so baselines get their range the same way."""
    quantiles = np.full((len(track.days), len(PROBABILITIES)), np.nan)
    for cutoff in _cutoffs(track, since):
        errors = learnable_peaks(target, track.days, horizon, cutoff - 1) - forecast
        span = track.fitted_before == cutoff
        error_distribution = error_distribution_of(
            track.days, track.rows, errors, track.prior_rmse[span][0]
        )
        if len(error_distribution.errors) or error_distribution.prior_rmse:
            offsets = error_distribution.offsets(track.rows[span]) * track.widening[span, None]
            quantiles[span] = quantiles_around(forecast[span], offsets)
    return Predictions(np.where(np.isnan(quantiles[:, 0]), np.nan, forecast), quantiles)


def replay(
    tracks: Mapping[int, PastForecasts], target: Series, horizon: int, since: int = _EVER
) -> Predictions:
    """What the model predicted for `horizon`, never below what it predicted for a shorter one.

    Days before `since` may be left NaN.
    """
    track = tracks[horizon]
    predicted = with_own_errors(track, track.forecast, target, horizon, since)
    for shorter, other in tracks.items():
        if shorter < horizon:
            floor = with_own_errors(other, other.forecast, target, shorter, since)
            _, here, there = np.intersect1d(track.days, other.days, return_indices=True)
            both = ~np.isnan(predicted.log_value[here] + floor.log_value[there])
            here, there = here[both], there[both]
            predicted.log_value[here] = np.maximum(
                predicted.log_value[here], floor.log_value[there]
            )
            predicted.quantiles[here] = np.maximum(
                predicted.quantiles[here], floor.quantiles[there]
            )
    return predicted


def usual_for_season(track: PastForecasts, target: Series, horizon: int, since: int) -> Floats:
    """The seasonal forecast: the mean peak around this time of year, in earlier years."""
    usual = latest_log_value(track.rows).copy()
    season = days_of_year(track.days)
    for cutoff in _cutoffs(track, since):
        outcome = learnable_peaks(target, track.days, horizon, cutoff - 1)
        known, span = ~np.isnan(outcome), track.fitted_before == cutoff
        apart = apart_in_year(season[span, None], season[known])
        # The small constant gives the overall mean for a time of year that was never sampled.
        near = np.exp(-((apart / _SEASON_WIDTH_DAYS) ** 2) / 2) + 1e-3
        if known.any():
            usual[span] = near @ outcome[known] / near.sum(axis=1)
    return usual


def _cutoffs(track: PastForecasts, since: int) -> list[int]:
    return np.unique(
        track.fitted_before[(track.fitted_before > 0) & (track.days >= since)]
    ).tolist()
