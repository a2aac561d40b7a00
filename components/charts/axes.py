"""Plot axes that read in real units, even where they are drawn on a log scale."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from components.charts.figures import plain
from models import words
from models.arrays import Floats
from models.days import to_date, to_day
from models.forecast.inputs import SEASON
from models.forecast.scale import from_log, to_log
from models.record import Variable

_MONTH_STARTS = {1: "Jan", 60: "Mar", 121: "May", 182: "Jul", 244: "Sep", 305: "Nov"}
_DATE_TICKS = 6
# Spacings of dates: a pandas frequency, and about how many days that is.
_DATE_STEPS = (
    ("D", 1),
    ("2D", 2),
    ("W-MON", 7),
    ("SMS", 15),
    ("MS", 30),
    ("2MS", 61),
    ("QS", 91),
    ("6MS", 183),
    *((f"{years}YS", 365 * years) for years in (1, 2, 5, 10, 20, 100)),
)
_FEW_SAMPLES = 8  # too few to show how far the target can go
_SKEWED = 12  # the largest value over the median
_SUFFIXES = ((1e9, "B"), (1e6, "M"), (1e4, "k"))


@dataclass(frozen=True)
class Axis:
    """From `low` to `high` in real units. With a knee, position is log10(1 + value / knee)."""

    low: float
    high: float
    knee: float | None = None
    is_season: bool = False

    def position(self, value: ArrayLike) -> Floats:
        values = np.asarray(value, np.float64)
        return to_log(values, self.knee) if self.knee else values

    def value(self, position: ArrayLike) -> Floats:
        return from_log(position, self.knee) if self.knee else np.asarray(position, np.float64)

    @property
    def ends(self) -> tuple[float, float]:
        return float(self.position(self.low)), float(self.position(self.high))

    def including(self, value: float) -> Axis:
        low, high = float(np.fmin(self.low, value)), float(np.fmax(self.high, value))
        return Axis(low, high, self.knee if low >= 0 else None, self.is_season)

    def rounded(self, position: float) -> float:
        """Return the value at a pointer's position, with no more digits than a pointer can mean."""
        start, end = self.ends
        position = min(max(position, start), end)
        value = float(self.value(position))
        grain = float(self.value(position + (end - start) / 200)) - value
        return round(value, 0 if self.is_season else -math.floor(math.log10(grain)))

    def ticks(self, count: int = 5) -> dict[float, str]:
        """Return labels by position."""
        if self.is_season:
            return {float(day): month for day, month in _MONTH_STARTS.items()}
        values = self._round_values(count)
        return dict(zip(self.position(values).tolist(), map(_short, values), strict=True))

    def layout(self, title: str, count: int = 5) -> dict[str, Any]:
        ticks, (start, end) = self.ticks(count), self.ends
        margin = 0.03 * (end - start)
        return {
            "title": {"text": plain(title)},
            "range": [start - margin, end + margin],
            "tickvals": list(ticks),
            "ticktext": list(ticks.values()),
        }

    def _round_values(self, count: int) -> list[float]:
        start, end = self.ends
        if self.knee and end - start > 0.8:
            powers = range(math.floor(math.log10(self.knee)), math.ceil(math.log10(self.high)) + 1)
            every = math.ceil((end - start) / count)
            leading = _leading_digits(end - start)
            first = 1 if every > 1 else 0
            values = [lead * 10.0**power for power in powers[first::every] for lead in leading]
            apart = (end - start) / (3 * count)
            values = [0.0, *(v for v in values if self.low > 0 or self.position(v) > apart)]
        else:
            wanted = (self.high - self.low) / count
            unit = 10.0 ** math.floor(math.log10(wanted))
            step = next(lead * unit for lead in (1, 2, 5, 10) if lead * unit >= 0.8 * wanted)
            values = (step * np.arange(self.low // step, self.high // step + 2)).tolist()
        return [value for value in values if self.low <= value <= self.high]


def axis_over(seen: Floats, variable: Variable | None = None, offset: float | None = None) -> Axis:
    """Return an axis that spans some values.

    `seen` is in ascending order. With the target's `offset`, positions are its log values.
    """
    low, high = float(seen[0]), float(seen[-1])
    if offset and len(seen) < _FEW_SAMPLES:
        low, high = low / 10, high * 10
    if offset:
        return Axis(max(low, 0), max(high, 1.1 * low, offset), knee=offset)
    high = high if high > low else low + (abs(low) or 1)
    positive = seen[np.searchsorted(seen, 0, side="right") :]
    if low >= 0 and len(positive):
        median = positive[len(positive) // 2]
        if high > _SKEWED * median:
            return Axis(low, high, knee=float(median) / 3)
    return Axis(low, high, is_season=variable == SEASON)


def log_axis(*log_values: ArrayLike, offset: float, least: float = 0.1) -> Axis:
    """Return an axis that holds all of `log_values`, and spans at least `least`."""
    every = np.maximum(
        np.concatenate([np.ravel(part) for part in log_values]).astype(np.float64), 0
    )
    low, high = float(np.nanmin(every)), float(np.nanmax(every))
    short = max(least - (high - low), 0) / 2
    return Axis(float(from_log(low - short, offset)), float(from_log(high + short, offset)), offset)


def factor_axis(steps: Floats, title: str) -> dict[str, Any]:
    """Return plotly's axis for steps in log value, labelled as multipliers."""
    reach = float(np.abs(steps).max(initial=0))
    times = next(
        choices
        for limit, choices in (
            (0.15, (0.8, 0.9, 1, 1.1, 1.25)),
            (0.4, (0.5, 0.7, 1, 1.5, 2)),
            (0.9, (0.2, 0.5, 1, 2, 5)),
            (1.8, (0.03, 0.1, 0.3, 1, 3, 10, 30)),
            (math.inf, (1e-4, 1e-3, 0.01, 0.1, 1, 10, 100, 1e3, 1e4)),
        )
        if reach < limit
    )
    return {
        "title": {"text": plain(title)},
        "tickvals": np.log10(times).tolist(),
        "ticktext": [f"×{words.number(each, 3)}" for each in times],
    }


@lru_cache(256)
def date_ticks(first: int, last: int) -> dict[int, str]:
    """Return the labels of a few round dates between two days."""
    step, days = next(step for step in _DATE_STEPS if last - first <= _DATE_TICKS * step[1])
    ticks: dict[int, str] = {}
    for when in pd.date_range(to_date(first), to_date(last), freq=step):
        if days > 360:
            label = f"{when:%Y}"
        elif days > 20:
            label = f"{when:%b %Y}" if last - first > 366 else f"{when:%b}"
        else:
            label = f"{when.day} {when:%b}"
        ticks[to_day(when.date())] = label
    return ticks


def spaced(ticks: dict[float, str], apart: float) -> dict[float, str]:
    """Return the ticks without the labels that would touch another."""
    kept: dict[float, str] = {}
    for at, text in sorted(ticks.items()):
        if at - max(kept, default=-np.inf) >= apart:
            kept[at] = text
    return kept


def _leading_digits(decades: float) -> tuple[int, ...]:
    """Return the leading digits of a log axis's ticks.

    The more powers of ten an axis spans, the fewer ticks each one gets.
    """
    if decades > 2.6:
        return (1,)
    if decades > 1.5:
        return (1, 3)
    return (1, 2, 5)


def _short(value: float) -> str:
    for least, suffix in _SUFFIXES:
        if abs(value) >= least:
            return words.number(value / (1e3 if suffix == "k" else least), 4) + suffix
    return words.number(value, 5)
