"""Give each past day of a track the range that earlier errors would have given it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from models.arrays import Flags, Floats, Ints
from models.days import apart_in_year, days_of_year
from models.forecast.error_distribution import HIGH80, LOW80, PROBABILITIES, error_distribution_of
from models.forecast.inputs import latest_log_value
from models.forecast.model import PastForecasts
from models.forecast.outlook import quantiles_around
from models.forecast.scale import from_log, to_log
from models.forecast.target import trusted_peaks
from models.record import Series

_SEASON_WIDTH_DAYS = 15
_EVER = -(2**31)


@dataclass(frozen=True, eq=False)
class Predictions:
    """One entry for each day of a track, in the target's unit. NaN where there was no forecast."""

    forecast: Floats
    quantiles: Floats

    def on(self, days: Flags | Ints) -> Predictions:
        return Predictions(self.forecast[days], self.quantiles[days])

    def as_log_values(self, offset: float) -> Predictions:
        return Predictions(to_log(self.forecast, offset), to_log(self.quantiles, offset))


def with_own_errors(
    track: PastForecasts, forecast: Floats, target: Series, horizon: int, since: int
) -> Predictions:
    """Give a forecast of the track's days the range that its earlier errors imply.

    Baselines get theirs in the same way.
    """
    quantiles = np.full((len(track.days), len(PROBABILITIES)), np.nan)
    novelty = np.zeros(len(track.days)) if track.novelty is None else track.novelty
    for cutoff, span, offset in _refits(track, since):
        rows, log_values = track.rows_with(offset), to_log(forecast, offset)
        errors = to_log(trusted_peaks(target, track.days, horizon, cutoff - 1), offset) - log_values
        distribution = error_distribution_of(
            track.days, track.sampled, rows, errors / track.widening, track.prior_rmse[span][0]
        )
        if len(distribution.errors) or distribution.prior_rmse:
            spread = distribution.quantiles(rows[span], novelty[span]) * track.widening[span, None]
            quantiles[span] = from_log(quantiles_around(log_values[span], spread), offset)
    # Rounding must not leave a forecast outside its own range.
    within = np.clip(forecast, quantiles[:, LOW80], quantiles[:, HIGH80])
    return Predictions(within, quantiles)


def replay(
    tracks: Mapping[int, PastForecasts], target: Series, horizon: int, since: int = _EVER
) -> Predictions:
    """Return what the model predicted for `horizon`, never below what it predicted for a shorter
    one.

    Days before `since` may be left NaN.
    """
    track = tracks[horizon]
    predicted = with_own_errors(track, track.values(track.forecast), target, horizon, since)
    for shorter, other in tracks.items():
        if shorter < horizon:
            floor = with_own_errors(other, other.values(other.forecast), target, shorter, since)
            _, here, there = np.intersect1d(track.days, other.days, return_indices=True)
            both = ~np.isnan(predicted.forecast[here] + floor.forecast[there])
            here, there = here[both], there[both]
            predicted.forecast[here] = np.maximum(predicted.forecast[here], floor.forecast[there])
            predicted.quantiles[here] = np.maximum(
                predicted.quantiles[here], floor.quantiles[there]
            )
    return predicted


def usual_for_season(track: PastForecasts, target: Series, horizon: int, since: int) -> Floats:
    """Return the seasonal forecast: the mean peak around this time of year, in earlier years."""
    usual = track.values(latest_log_value(track.rows))
    season, dates = days_of_year(track.days), np.arange(366)
    # The small constant gives the overall mean for a time of year that was never sampled.
    near = np.exp(-((apart_in_year(dates[:, None], dates) / _SEASON_WIDTH_DAYS) ** 2) / 2) + 1e-3
    for cutoff, span, offset in _refits(track, since):
        outcome = to_log(trusted_peaks(target, track.days, horizon, cutoff - 1), offset)
        known = ~np.isnan(outcome)
        if known.any():
            sums = np.bincount(season[known], outcome[known], len(dates))
            counts = np.bincount(season[known], minlength=len(dates))
            usual[span] = from_log((near @ sums / (near @ counts))[season[span]], offset)
    return usual


def _refits(track: PastForecasts, since: int) -> Iterator[tuple[int, Flags, float]]:
    """Yield each refit's cutoff, the days that it predicted, and its offset."""
    wanted = (track.fitted_before > 0) & (track.days >= since)
    for cutoff in np.unique(track.fitted_before[wanted]).tolist():
        span = track.fitted_before == cutoff
        yield cutoff, span, 1.0 if track.offset is None else float(track.offset[span][0])
