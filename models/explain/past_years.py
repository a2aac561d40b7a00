"""What a variable has been at each time of year, in earlier years."""

import numpy as np

from models.arrays import Floats, Ints
from models.days import YEAR, apart_in_year, days_of_year
from models.record import Series

_NEAR_DAYS = 14
_LEAST_SAMPLES = 3


def band_of_past_years(known: Series, days: Ints) -> Floats:
    """Return the middle 80% of the samples near each day's date, as [2, days].

    NaN where few are.
    """
    apart = apart_in_year(days_of_year(known.sampled), days_of_year(days)[:, None])
    near = (apart <= _NEAR_DAYS) & (known.sampled < days[:, None] - YEAR / 2)
    band = np.full((2, len(days)), np.nan)
    for place in np.flatnonzero(near.sum(axis=1) >= _LEAST_SAMPLES):
        samples: Floats = known.value[near[int(place)]]
        band[:, int(place)] = np.quantile(samples, [0.1, 0.9])
    return band
