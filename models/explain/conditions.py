"""The conditions on a tree's paths, in words that are true of the samples shown beside them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from models import words
from models.arrays import Flags, Floats
from models.explain import model_words
from models.forecast.inputs import DATES, HALF_YEAR, SEASON, Input, InputKind
from models.forecast.scale import from_log
from models.record import Variable

_DAYS = np.arange(1, 366)
_EXACT_DIGITS = 7  # trees compare in float32, and nothing beyond this is real
# For a ratio: its lower side, and its higher. Each is true only against the other.
_BRIEF_SIDES = {
    InputKind.SINCE_PREVIOUS: ("Weaker last move", "Stronger last move"),
    InputKind.SINCE_WEEK: ("Weaker week", "Stronger week"),
    InputKind.OVER_MONTH_MEAN: ("Lower for the month", "Higher for the month"),
    InputKind.OVER_MONTH_LOW: ("Nearer the month’s low", "Well off the month’s low"),
    InputKind.OVER_RECENT_PEAK: ("Lower against the recent peak", "Higher against the recent peak"),
    InputKind.OVER_YEAR_MEAN: ("Lower for the year", "Higher for the year"),
    InputKind.OVER_USUAL: ("Lower for the date", "Higher for the date"),
    InputKind.USUAL_CHANGE: ("Slower time of year", "Faster time of year"),
}


@dataclass(frozen=True)
class Condition:
    input: Input
    limit: float  # as `in_units` gives it
    above: bool


def in_units(kind: InputKind, value: ArrayLike, offset: float) -> Floats:
    """Return an input as people read it: a measurement, a day's number, or a ratio."""
    if kind in model_words.RATIOS:
        return 10 ** np.asarray(value, np.float64)
    return from_log(value, offset) if kind is InputKind.LOG_VALUE else np.asarray(value, np.float64)


def round_between(threshold: float, below: float, above: float) -> float:
    """Round a threshold with as few digits, from three, as leave the values `below` and `above` on
    their sides.
    """
    below, above = (float(f"{each:.{_EXACT_DIGITS}g}") for each in (below, above))
    for digits in range(3, _EXACT_DIGITS + 1):
        if below <= (rounded := float(f"{threshold:.{digits}g}")) < above:
            return rounded
    return threshold


def value_text(kind: InputKind, value: float, limit: float | None = None) -> str:
    """Word a value from `in_units`, with no unit. It is never rounded across the `limit`."""
    if kind in DATES:
        return _date(_day_of_year(kind, value))
    just_over = [] if limit is None else [float(np.nextafter(limit, np.inf))]
    text = words.number(float(f"{value:.{_EXACT_DIGITS}g}"), 3, just_over)
    if kind in model_words.RATIOS:
        return f"×{text}"
    return f"+{text}" if kind is InputKind.WEEK_CHANGE and value > 0 else text


def limit_text(variable: Variable, kind: InputKind, limit: float) -> str:
    """Word a limit for a label, with all of its digits and its unit."""
    if kind in DATES:
        return _date(_day_of_year(kind, limit))
    if kind is InputKind.AGE:
        return words.count(int(limit), "day")
    return f"×{_exact(limit)}" if kind in model_words.RATIOS else _amount(limit, variable)


def brief(condition: Condition, variable: Variable) -> str:
    """Word one condition as a label, such as "Water above 22 °C"."""
    kind, limit, above = condition.input.kind, condition.limit, condition.above
    side = "above" if above else "up to"
    if kind is InputKind.DAY_FROM_JULY:
        return (
            f"{limit_text(variable, kind, limit + 1)} to Jun"
            if above
            else f"Jul to {limit_text(variable, kind, limit)}"
        )
    if kind in DATES:
        return f"{'After' if above else 'Up to'} {limit_text(variable, kind, limit)}"
    if kind is InputKind.AGE:
        return f"Sample {'over' if above else 'up to'} {limit_text(variable, kind, limit)} old"
    if kind in _BRIEF_SIDES:
        return _BRIEF_SIDES[kind][above]
    if kind is InputKind.WEEK_CHANGE:
        return f"{variable.label} change {side} {_signed(limit, variable)}"
    name = "Sample" if kind is InputKind.LOG_VALUE else variable.label.split(" (")[0]
    # The degrees say that it is a temperature.
    name = name.removesuffix(" temperature") if "°" in variable.unit else name
    return f"{name} {side} {_amount(limit, variable)}"


def sentences(conditions: Sequence[Condition], variables: Mapping[str, Variable]) -> list[str]:
    """Return a sentence for each input, so that two limits on it read as a range.

    All dates make one.
    """
    by_input: dict[Input | None, list[Condition]] = {}
    for each in conditions:
        by_input.setdefault(None if each.input.kind in DATES else each.input, []).append(each)
    found = []
    for item, own in by_input.items():
        low = max((each.limit for each in own if each.above), default=None)
        high = min((each.limit for each in own if not each.above), default=None)
        found.append(
            _about(variables[item.variable], item.kind, low, high) if item else _dates(own)
        )
    return found


def _about(variable: Variable, kind: InputKind, low: float | None, high: float | None) -> str:
    if kind is InputKind.AGE:
        first, last = 0 if low is None else int(low) + 1, None if high is None else int(high)
        if last is None:
            return f"the latest sample is at least {words.count(first, 'day')} old"
        span = f"{first} to " if first < last else ""
        return f"the latest sample is {span}{words.count(last, 'day')} old"
    if kind is InputKind.WEEK_CHANGE:
        return f"{variable.label} {_change(variable, low, high)} over the week"

    def text(limit: float) -> str:
        if kind not in model_words.RATIOS:
            return _amount(limit, variable)
        return f"{_exact(100 * limit)}% of" if limit <= 1 else f"{_exact(limit)} times"

    sides = [f"above {text(low)}"] if low is not None else []
    sides += [f"at most {text(high)}"] if high is not None else []
    within = " but ".join(sides).replace(" of but ", " but ")
    if kind is InputKind.USUAL_CHANGE:
        return f"at this time of year the peak is usually {within} the sample"
    if kind in model_words.COMPARED_WITH:
        return f"the latest sample is {within} {model_words.COMPARED_WITH[kind]}"
    if kind is InputKind.WEEK_MEAN:
        return f"{variable.label} averaged {within} over the week"
    if kind is InputKind.SAMPLE_WEEK_MEAN:
        return f"{variable.label} averaged {within} in the week up to the latest sample"
    if kind is InputKind.ON_SAMPLE_DAY:
        return f"{variable.label} was {within} on the day of the latest sample"
    return f"{'the latest sample' if kind is InputKind.LOG_VALUE else variable.label} is {within}"


def _change(variable: Variable, low: float | None, high: float | None) -> str:
    if low is not None and high is not None:
        return (
            f"changed by more than {_signed(low, variable)} but at most {_signed(high, variable)}"
        )
    limit = high if low is None else low
    assert limit is not None
    size = _amount(abs(limit), variable)
    if low is not None:
        return f"rose by more than {size}" if limit >= 0 else f"did not fall by {size} or more"
    return f"did not rise by more than {size}" if limit >= 0 else f"fell by {size} or more"


def _dates(conditions: Sequence[Condition]) -> str:
    meets: Flags = np.ones(len(_DAYS), np.bool_)
    for condition in conditions:
        is_from_july = condition.input.kind is InputKind.DAY_FROM_JULY
        value = (_DAYS - HALF_YEAR - 1) % 365 + 1 if is_from_july else _DAYS
        meets &= (value > condition.limit) == condition.above
    firsts, lasts = _DAYS[meets & ~np.roll(meets, 1)], _DAYS[meets & ~np.roll(meets, -1)]
    if not len(firsts):
        return "it is any time of year" if meets.all() else "it is no time of year"
    if lasts[0] < firsts[0]:  # one span runs through the new year
        lasts = np.roll(lasts, -1)
    spans = [
        f"on {_date(first)}" if first == last else f"from {_date(first)} to {_date(last)}"
        for first, last in zip(firsts.tolist(), lasts.tolist(), strict=True)
    ]
    return f"the date is {' or '.join(spans)}"


def _day_of_year(kind: InputKind, value: float) -> float:
    return (value + HALF_YEAR - 1) % 365 + 1 if kind is InputKind.DAY_FROM_JULY else value


def _date(day_of_year: float) -> str:
    return words.amount(day_of_year, SEASON)


def _exact(limit: float) -> str:
    return words.number(limit, _EXACT_DIGITS + 2)


def _amount(limit: float, variable: Variable) -> str:
    return f"{_exact(limit)} {variable.unit}".strip()


def _signed(limit: float, variable: Variable) -> str:
    return f"+{_amount(limit, variable)}" if limit > 0 else _amount(limit, variable)
