"""Give each past day of a track the range that earlier errors would have given it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from models.arrays import Floats
from models.forecast.model import Track
from models.forecast.outlook import quantiles_around
from models.forecast.spread import PROBABILITIES, spread_of
from models.forecast.target import learnable_peaks
from models.record import Series


@dataclass(frozen=True, eq=False)
class Said:
    """One entry for each day of a track, NaN where there was no forecast."""

    level: Floats
    quantiles: Floats


def with_own_errors(track: Track, forecast: Floats, target: Series, horizon: int) -> Said:
    """Works for any forecast of the track's days, so baselines get their range the same way."""
    quantiles = np.full((len(track.days), len(PROBABILITIES)), np.nan)
    for cut in np.unique(track.fitted_before[track.fitted_before > 0]).tolist():
        errors = learnable_peaks(target, track.days, horizon, cut - 1) - forecast
        spread = spread_of(track.days, track.rows, errors)
        span = track.fitted_before == cut
        if len(spread.errors):
            offsets = spread.offsets(track.rows[span]) * track.widening[span, None]
            quantiles[span] = quantiles_around(forecast[span], offsets)
    return Said(np.where(np.isnan(quantiles[:, 0]), np.nan, forecast), quantiles)


def replay(tracks: Mapping[int, Track], target: Series, horizon: int) -> Said:
    """What the model said for `horizon`, never below what it said for a shorter one."""
    track = tracks[horizon]
    said = with_own_errors(track, track.forecast, target, horizon)
    for shorter, other in tracks.items():
        if shorter < horizon:
            floor = with_own_errors(other, other.forecast, target, shorter)
            _, here, there = np.intersect1d(track.days, other.days, return_indices=True)
            both = ~np.isnan(said.level[here] + floor.level[there])
            here, there = here[both], there[both]
            said.level[here] = np.maximum(said.level[here], floor.level[there])
            said.quantiles[here] = np.maximum(said.quantiles[here], floor.quantiles[there])
    return said
