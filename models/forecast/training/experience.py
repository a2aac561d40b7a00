"""What a refit has seen of its target: the usual for each date, and the edges of its experience."""

import numpy as np

from models.arrays import Floats
from models.days import apart_in_year
from models.forecast.inputs import day_of_year_in, latest_log_value
from models.forecast.model import MIN_DAYS, TrainingSamples
from models.forecast.scale import TargetScale
from models.forecast.training.smoother import usual_for_date

# A rule rests on several days, so a value that only the odd day has reached is not experience.
_EDGE_DAYS, _EDGE_SHARE = 3, 0.02
# Novelty starts this many days from any date in training, and is complete at this many.
_UNSEEN_FROM, _UNSEEN_BY = 30, 60


def scale_of(samples: TrainingSamples, offset: float, so_far: Floats, borrows: bool) -> TargetScale:
    """Return the range of values and dates that a model has seen.

    `so_far` holds every sample's log value, for a site that has no training day yet.
    """
    reached = np.sort(latest_log_value(samples.rows) if len(samples.days) else so_far)
    edge = max(min(_EDGE_DAYS, 1 + len(reached) // 3), int(_EDGE_SHARE * len(reached)))
    usual, unseen_season = np.zeros((2, 366)), None
    if len(samples.days) >= MIN_DAYS:
        usual[0] = usual_for_date(samples, latest_log_value(samples.rows))
        usual[1] = usual_for_date(samples, samples.steps)
    if not borrows:  # donors have seen the seasons
        dates = np.unique(day_of_year_in(samples.rows))
        nearest = apart_in_year(np.arange(366)[:, None], dates).min(axis=1)
        unseen_season = np.interp(nearest, (_UNSEEN_FROM, _UNSEEN_BY), (0, 1))
    return TargetScale(
        offset=offset,
        drops_spikes=True,
        usual=usual,
        experience=(float(reached[edge - 1]), float(reached[-edge])),
        unseen_season=unseen_season,
    )
