"""Each variable as it stood on a day, and the values that a what-if may give it."""

from dataclasses import dataclass

import numpy as np

from ingest.values.variables import possible_range
from models import words
from models.arrays import Floats
from models.days import apart_in_year, days_of_year
from models.errors import BloomwheelError, NotFoundError
from models.forecast.inputs import SEASON
from models.memoize import memoize
from models.record import Series, Variable
from workflows.forecast.open_site import ModelAndData

_SEASON_DAYS = 30
_USUAL_SAMPLES = 10


@dataclass(frozen=True, eq=False)
class CurrentValue:
    variable: Variable
    value: float  # the latest known, however old; NaN before the first
    age: float
    usual: tuple[float, float] | None  # the middle 80% for the time of year
    seen: Floats  # every value on record, in ascending order
    fresh: bool
    limit: str = ""  # such as "<0.3", where the lab gave a limit and not a value


@memoize(4)
def current_values_on(model_and_data: ModelAndData, day: int) -> dict[str, CurrentValue]:
    season = float(days_of_year(np.array([day]))[0])
    measured = {
        name: _current_value(series, day, season) for name, series in model_and_data.record.items()
    }
    gone = {
        name: CurrentValue(
            variable,
            value=np.nan,
            age=np.nan,
            usual=(0.0, 0.0),
            seen=np.array([0.0, 1.0]),
            fresh=False,
        )
        for name, variable in model_and_data.variables.items()
    }
    return {
        **gone,
        **measured,
        SEASON.name: CurrentValue(SEASON, season, 0, None, np.array([1.0, 365.0]), True),
    }


def current_value_of(model_and_data: ModelAndData, day: int, name: str) -> CurrentValue:
    try:
        return current_values_on(model_and_data, day)[name]
    except KeyError:
        raise NotFoundError(f'This site has no variable "{name}".') from None


def limit_on(series: Series, sampled: float) -> str:
    """Return the limit that a day's result was given as, such as "<0.3", or "" for a value."""
    place = np.flatnonzero(series.sampled == sampled)[-1:]
    if series.censored is None or not series.censored[place].any():
        return ""
    limit, sign = series.only(place).last_result
    return f"{sign}{words.number(limit, 4)}"


def measured_together(
    model_and_data: ModelAndData, day: int, first: str, second: str
) -> tuple[Floats, Floats]:
    """Return two variables' latest values on days up to `day` that the rarer one was sampled."""
    if not {first, second} <= {*model_and_data.record, SEASON.name}:
        return np.empty(0), np.empty(0)
    series = [model_and_data.record[name] for name in (first, second) if name != SEASON.name]
    days = min((each.known_by(day).sampled for each in series), key=len)

    def values(name: str) -> Floats:
        if name == SEASON.name:
            return days_of_year(days).astype(np.float64)
        return model_and_data.record[name].recent(days, 1)[1][:, 0]

    return values(first), values(second)


def require_possible(current: CurrentValue, value: float) -> float:
    """Refuse an impossible value.

    Values that the site has recorded are allowed, whatever physics says of them.
    """
    variable = current.variable
    low, high = (1, 365) if variable is SEASON else possible_range(variable)
    low, high = min(low, current.seen[0]), max(high, current.seen[-1])
    if low <= value <= high:
        return round(value) if variable is SEASON else value
    side, bound = ("below", low) if value < low else ("above", high)
    limit = f"{words.number(bound, 3)} {variable.unit}".strip()
    raise BloomwheelError(f"{variable.label} cannot be {side} {limit}.")


def _current_value(series: Series, day: int, season: float) -> CurrentValue:
    known, every = series.known_by(day), series.known_by(int(series.known.max()))
    in_season = every.value[apart_in_year(days_of_year(every.sampled), season) <= _SEASON_DAYS]
    low, high = np.quantile(
        in_season if len(in_season) >= _USUAL_SAMPLES else every.value, [0.1, 0.9]
    )
    value, age, limit = np.nan, np.nan, ""
    if len(known.value):
        value, age = known.value[-1], day - known.sampled[-1]
        limit = limit_on(known, int(known.sampled[-1]))
    (fresh,) = series.is_fresh(np.array([day]), np.array([age])).tolist()
    return CurrentValue(
        series.variable, float(value), float(age), (low, high), np.sort(every.value), fresh, limit
    )
