"""One season of a variable: its peak, its days above each level, and where sampling was thin."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from models.alerts.levels import AlertLevel, Judgement
from models.alerts.measured import Measured, latest_of
from models.alerts.results import Results, results_in
from models.arrays import Ints
from models.days import days_of_year, to_date, to_day
from models.record import Series

_STANDS_FOR_DAYS = 14  # a sample does, at most
_SHORTEST_GAP_DAYS = 15
_THIN_SHARE = 0.25  # of the bloom months


@dataclass(frozen=True)
class Season:
    """A calendar year, or in the southern hemisphere the July to June that ends in `year`."""

    year: int
    is_southern: bool

    @property
    def first(self) -> int:
        return to_day(date(self.year - 1, 7, 1) if self.is_southern else date(self.year, 1, 1))

    @property
    def last(self) -> int:
        return Season(self.year + 1, self.is_southern).first - 1

    def holds(self, day: int) -> bool:
        return self.first <= day <= self.last

    def __str__(self) -> str:
        return f"{self.year - 1}–{self.year % 100:02}" if self.is_southern else str(self.year)


@dataclass(frozen=True)
class AtLevel:
    level: AlertLevel
    samples: int  # that reached it
    inconclusive: int
    days: int  # counting each of those samples until the next, for up to two weeks
    onset: int | None  # the first of them
    last_below: int | None  # the sample before that, in the same season


@dataclass(frozen=True)
class SeasonSummary:
    season: Season
    samples: int
    peak: Measured | None
    levels: tuple[AtLevel, ...]
    gaps: tuple[tuple[int, int], ...]  # first and last days with no sample, in the bloom months
    is_thin: bool


def season_holding(day: int, is_southern: bool) -> Season:
    when = to_date(day)
    return Season(when.year + 1 if is_southern and when.month >= 7 else when.year, is_southern)


def blooms_in_southern_summer(known: Series, latitude: float | None) -> bool:
    """Return whether a site is south of the equator.

    With no latitude, that goes by when its highest quarter of samples lie.
    """
    if latitude is not None:
        return latitude < 0
    day = days_of_year(_high_days(known))
    return bool(((day <= 105) | (day >= 335)).mean() > 0.5)


def summarise_season(
    known: Series,
    season: Season,
    levels: Sequence[AlertLevel],
    length: int,
    singles: Results | None = None,
) -> SeasonSummary:
    """Sum up a season's first `length` days, so that one under way compares with others.

    Levels judge the season's `singles` where those are given, and otherwise its daily values.
    """
    end = min(season.first + length - 1, season.last)
    own = known.only((known.sampled >= season.first) & (known.sampled <= end))
    start, stop = (season.first + each for each in _bloom_months(known, season.is_southern))
    gaps = _gaps(own.sampled, start, min(stop, end), _usual_interval(known))
    if not len(own.sampled) and end >= season.first:
        gaps = ((season.first, end),)
    unsampled = sum(last - first + 1 for first, last in gaps)
    judged = singles or results_in(own)
    return SeasonSummary(
        season=season,
        samples=len(own.sampled),
        peak=highest_of(own, levels),
        levels=tuple(_at_level(judged, level, end, _usual_interval(known)) for level in levels),
        gaps=gaps,
        is_thin=not len(own.sampled) or unsampled > _THIN_SHARE * max(min(stop, end) - start, 1),
    )


def highest_of(own: Series, levels: Sequence[AlertLevel]) -> Measured | None:
    """Return the highest result. A non-detect is the highest only where nothing was detected."""
    if not len(own.sampled):
        return None
    values, qualifiers = own.results
    place = np.lexsort((-own.sampled, values, qualifiers != "<"))[-1:]
    return latest_of(own.only(place), levels)


def stand_in_level(known: Series) -> list[AlertLevel]:
    """Return a level for a variable that has none: what a quarter of its samples have reached."""
    threshold, variable = float(f"{np.quantile(known.value, 0.75):.2g}"), known.variable
    origin = "the highest quarter of its samples, since no alert level is set"
    level = AlertLevel(
        "High for this site", threshold, variable.unit, variable.name, framework=origin
    )
    return [level] if threshold > 0 else []


def detected_value(result: Measured | None) -> float:
    return result.value if result and result.is_detected else 0.0


def _at_level(own: Results, level: AlertLevel, end: int, interval: int) -> AtLevel:
    judged = own.judged(level.threshold)
    days, judgements = np.array(list(judged), np.int64), np.array(list(judged.values()), np.int64)
    reached = judgements == Judgement.REACHED
    following = np.append(days[1:], np.minimum(days[-1:] + interval, end + 1))
    lasted = np.minimum(following - days, _STANDS_FOR_DAYS)
    onset = int(days[reached][0]) if reached.any() else None
    below = days[(judgements == Judgement.BELOW) & (days < (onset or 0))]
    return AtLevel(
        level=level,
        samples=int(reached.sum()),
        inconclusive=int((judgements == Judgement.INCONCLUSIVE).sum()),
        days=int(lasted[reached].sum()),
        onset=onset,
        last_below=int(below[-1]) if len(below) else None,
    )


def _high_days(known: Series) -> Ints:
    high = known.value >= np.quantile(known.value, 0.75)
    above_least = high & (known.value > known.value.min())
    return known.sampled[above_least if above_least.any() else high]


def _bloom_months(known: Series, is_southern: bool) -> tuple[int, int]:
    """Return span that holds 8 in 10 of the site's high samples, in days from a season's start."""
    into = (days_of_year(_high_days(known)) - (182 if is_southern else 1)) % 365
    start, stop = np.quantile(into, [0.1, 0.9]).round().astype(int).tolist()
    return start, stop


def _usual_interval(known: Series) -> int:
    return int(np.median(np.diff(known.sampled))) if len(known.sampled) > 1 else 1


def _gaps(sampled: Ints, start: int, stop: int, interval: int) -> tuple[tuple[int, int], ...]:
    """Return the gaps of more than two weeks without a sample, and more than one sample missed."""
    inside = sampled[(sampled >= start) & (sampled <= stop)]
    edges = np.concatenate([[start - 1], inside, [stop + 1]])
    wide = np.flatnonzero(np.diff(edges) > max(_SHORTEST_GAP_DAYS, min(2 * interval + 2, 35)))
    return tuple((int(edges[place]) + 1, int(edges[place + 1]) - 1) for place in wide)
