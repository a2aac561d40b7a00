"""Give each past day of a track the range that earlier errors would have given it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from models.arrays import Flags, Floats
from models.days import apart_in_year, days_of_year
from models.forecast.error_distribution import PROBABILITIES, spread_of
from models.forecast.model import Track
from models.forecast.outlook import quantiles_around
from models.forecast.starting_points import latest
from models.forecast.target import learnable_peaks
from models.record import Series

_SEASON_WIDTH_DAYS = 15
_EVER = -(2**31)


@dataclass(frozen=True, eq=False)
class Said:
    """One entry for each day of a track, NaN where there was no forecast."""

    level: Floats
    quantiles: Floats

    def on(self, days: Flags) -> "Said":
        return Said(self.level[days], self.quantiles[days])


def with_own_errors(
    track: Track, forecast: Floats, target: Series, horizon: int, since: int
) -> Said:
    """Works for any forecast of the track's days, so baselines get their range the same way."""
    quantiles = np.full((len(track.days), len(PROBABILITIES)), np.nan)
    for cut in _cuts(track, since):
        errors = learnable_peaks(target, track.days, horizon, cut - 1) - forecast
        span = track.fitted_before == cut
        spread = spread_of(track.days, track.rows, errors, track.guessed_miss[span][0])
        if len(spread.errors) or spread.guessed_miss:
            offsets = spread.offsets(track.rows[span]) * track.widening[span, None]
            quantiles[span] = quantiles_around(forecast[span], offsets)
    return Said(np.where(np.isnan(quantiles[:, 0]), np.nan, forecast), quantiles)


def replay(tracks: Mapping[int, Track], target: Series, horizon: int, since: int = _EVER) -> Said:
    """What the model said for `horizon`, never below what it said for a shorter one.

    Days before `since` may be left NaN.
    """
    track = tracks[horizon]
    said = with_own_errors(track, track.forecast, target, horizon, since)
    for shorter, other in tracks.items():
        if shorter < horizon:
            floor = with_own_errors(other, other.forecast, target, shorter, since)
            _, here, there = np.intersect1d(track.days, other.days, return_indices=True)
            both = ~np.isnan(said.level[here] + floor.level[there])
            here, there = here[both], there[both]
            said.level[here] = np.maximum(said.level[here], floor.level[there])
            said.quantiles[here] = np.maximum(said.quantiles[here], floor.quantiles[there])
    return said


def usual_for_season(track: Track, target: Series, horizon: int, since: int) -> Floats:
    """The seasonal forecast: the mean peak around this time of year, in earlier years."""
    usual = latest(track.rows).copy()
    season = days_of_year(track.days)
    for cut in _cuts(track, since):
        outcome = learnable_peaks(target, track.days, horizon, cut - 1)
        known, span = ~np.isnan(outcome), track.fitted_before == cut
        apart = apart_in_year(season[span, None], season[known])
        # The small constant gives the overall mean for a time of year that was never sampled.
        near = np.exp(-((apart / _SEASON_WIDTH_DAYS) ** 2) / 2) + 1e-3
        if known.any():
            usual[span] = near @ outcome[known] / near.sum(axis=1)
    return usual


def _cuts(track: Track, since: int) -> list[int]:
    return np.unique(
        track.fitted_before[(track.fitted_before > 0) & (track.days >= since)]
    ).tolist()
