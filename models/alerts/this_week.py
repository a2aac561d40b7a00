"""What is happening at a site besides its latest results: its sensor, conditions and lab."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from models import words
from models.alerts.measured import Measured
from models.days import YEAR, apart_in_year, days_of_year
from models.measures.counterparts import quantity_of
from models.record import STALE_AFTER_DAYS, Record, Series, Variable

# Each condition with the quantities that stand for it, and whether a week's mean is compared.
_CONDITIONS = (
    ("temperature", ("water_temp", "temp(erature)?", "air_temp(_mean)?"), True),
    ("wind", ("wind(_speed)?(_mean)?", r"wind_speed\w*"), True),
    ("flow", ("discharge", "(in)?flow", r"\w*(discharge|flow)"), True),
    ("phosphorus", ("total_p", "soluble_reactive_p", "orthophosphate"), False),
    ("nitrogen", ("total_n", r"nitrate\w*", "ammonia(_n)?"), False),
)
_WEEK, _NEAR_DAYS = 7, 14
_FEWEST_YEARS, _FEWEST_SAMPLES = 2, 6
# A value outside the middle 80% of past years is unusual, if it is also this far from their median.
_LEAST_DEGREES, _LEAST_SHARE = 1.0, 0.25
_ROUTINE = 8  # the last so many samples show a site's routine
_GRACE_DAYS = 2
_NOISE = 0.1  # of a sensor's median: a reading below it is too small to scale by


@dataclass(frozen=True)
class Sensed:
    """A pigment sensor's days since the last sample, scaled so that it starts at that sample."""

    variable: Variable
    scaled: tuple[tuple[int, float], ...]


@dataclass(frozen=True)
class ThisWeek:
    sensed: Sensed | None = None
    genus: str = ""  # this, `unusual` and `sampling` are sentences
    unusual: tuple[str, ...] = ()
    usual: tuple[str, ...] = ()  # the conditions that were compared, and are normal for the date
    sampling: tuple[str, ...] = ()


def sensed_since(sample: Measured, sensors: Iterable[Series]) -> Sensed | None:
    """Scale the first of some sensors that was reading on the sample's day, and has since."""
    for sensor in sensors:
        is_then = (sensor.sampled <= sample.sampled) & (sensor.sampled >= sample.sampled - 2)
        since = sensor.only(sensor.sampled > sample.sampled)
        if is_then.any() and len(since.value) and sample.value > 0:
            then = max(sensor.value[is_then][-1], _NOISE * np.median(sensor.value))
            if then > 0 and since.sampled[-1] - sample.sampled <= 2 * STALE_AFTER_DAYS:
                values = (sample.value * since.value.clip(0) / then).tolist()
                scaled = zip(since.sampled.tolist(), values, strict=True)
                return Sensed(sensor.variable, ((sample.sampled, sample.value), *scaled))
    return None


def compare_conditions(raw: Record, on: int) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return a sentence on each unusual condition, and the names of those that are normal."""
    quantities = {name: quantity_of(series.variable) for name, series in raw.items()}
    unusual, usual = [], []
    for condition, patterns, is_weekly in _CONDITIONS:
        names = (n for p in patterns for n in raw if re.fullmatch(p, quantities[n]))
        compared = (_against_past_years(raw[name].known_by(on), on, is_weekly) for name in names)
        if sentence := next((said for said in compared if said is not None), None):
            unusual.append(sentence)
        elif sentence is not None:
            usual.append(condition)
    return tuple(unusual), tuple(usual)


def _against_past_years(known: Series, on: int, is_weekly: bool) -> str | None:
    """Say how a series is unusual for the date. Empty if it is not, and None if nobody can tell."""
    days, variable = known.sampled, known.variable
    if not len(days) or on - days[-1] > (_WEEK if is_weekly else STALE_AFTER_DAYS):
        return None
    values = known.value
    if is_weekly:
        starts, sums = days.searchsorted(days - _WEEK, "right"), np.append(0, values.cumsum())
        values = (sums[1:] - sums[starts]) / (np.arange(len(days)) + 1 - starts)
    is_near = apart_in_year(days_of_year(days), days_of_year(days[-1:])) <= _NEAR_DAYS
    is_near &= days < days[-1] - YEAR / 2
    years = np.unique(np.rint((days[-1] - days[is_near]) / YEAR))
    if len(years) < _FEWEST_YEARS or is_near.sum() < _FEWEST_SAMPLES:
        return None
    low, middle, high = np.quantile(values[is_near], [0.1, 0.5, 0.9]).tolist()
    now, least = float(values[-1]), _LEAST_SHARE * abs(middle)
    if variable.unit.startswith("°"):
        least = _LEAST_DEGREES
    if low <= now <= high or abs(now - middle) <= least:
        return ""
    said = words.amount(now, variable) + " this week"
    if not is_weekly:
        said = f"{words.result(*known.last_result, variable.unit)} on {words.day_name(days[-1])}"
    return (
        f"{variable.label} is {'high' if now > high else 'low'} for the date: {said}, where "
        f"{words.number(middle)} is usual."
    )


def about_sampling(main: Series, others: Sequence[Series], on: int) -> Iterator[str]:
    """Say when the next sample is due, and which results have yet to come, by the site's routine.

    Every series is a lab's, as it was known on the day `on`.
    """
    days = main.sampled[-_ROUTINE:]
    last = int(days[-1])
    if len(days) < 3:
        return
    interval = round(float(np.median(np.diff(days))))
    delay = round(float(np.median(main.known[-_ROUTINE:] - days)))
    due = last + interval
    if due >= on:
        when = "today" if due == on else f"on {words.day_name(due)}"
        yield f"The next sample is due {when}. They come every {words.count(interval, 'day')}."
    elif on <= due + delay + _GRACE_DAYS:
        expected = f"by {words.day_name(due + delay)}" if due + delay > on else "now"
        yield f"A sample was due on {words.day_name(due)}. Its result is expected {expected}."
    else:
        yield f"A sample was due on {words.day_name(due)}, and no result has come. Sample again."
    awaited = [
        other.variable.label
        for other in others
        if other.sampled[-1] < last and np.isin(days[-4:-1], other.sampled).sum() >= 2
    ]
    if awaited and on - last <= STALE_AFTER_DAYS:
        yield f"No result yet from the sample of {words.day_name(last)}: {words.listed(awaited)}."
