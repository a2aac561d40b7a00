"""Whether a series comes from a logger or from samples, which are never one variable."""

import numpy as np

from ingest.readings import Rows
from ingest.text.dates import DAY
from models.arrays import Ints
from models.daily_values import DailyValues
from models.import_choices import Sampling

ENOUGH_DAYS = 7
_LOGGED_READINGS, _LOGGED_SECONDS = 4, 3 * 3600
_RECENT_DAYS = 60
_SCATTERED_DAYS = 3  # fewer may be a logger's, with a gap between them


def sampling_of_rows(rows: Rows, is_clocked: bool = False) -> Sampling | None:
    """Return how some rows were sampled, or None where they are too few to tell."""
    seconds = rows.time.view(np.int64)
    starts = np.flatnonzero(np.diff(seconds // DAY, prepend=seconds[0] // DAY - 1))
    readings = np.diff(starts, append=len(seconds))
    first, last = seconds[starts], seconds[starts + readings - 1]
    found = _sampling(first // DAY, readings, last - first, is_clocked or bool((last % DAY).any()))
    return found or (Sampling.SAMPLES if rows.sample.any() else None)


def sampling_of_values(values: DailyValues) -> Sampling | None:
    recent = values[-_RECENT_DAYS:]
    span = recent["last_second"] - recent["first_second"]
    is_timed = bool((span < DAY - 1).any())
    return _sampling(
        recent["sampled"], recent["readings"], np.where(span < DAY - 1, span, 0), is_timed
    )


def _sampling(days: Ints, readings: Ints, span: Ints, is_timed: bool) -> Sampling | None:
    if np.mean((readings >= _LOGGED_READINGS) & (span >= _LOGGED_SECONDS)) >= 1 / 3:
        return Sampling.LOGGER
    is_unbroken = len(days) == 1 or np.median(np.diff(days)) == 1
    if is_unbroken and len(days) >= ENOUGH_DAYS:
        return Sampling.DAILY
    return None if is_timed and (is_unbroken or len(days) < _SCATTERED_DAYS) else Sampling.SAMPLES
