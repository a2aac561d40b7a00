"""A site's profile: facts that the user enters, and traits read from its data."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated

import numpy as np
from pydantic import Field

from models.arrays import Floats, Ints
from models.days import YEAR, days_of_year
from models.forecast.scale import from_log, offset_of, to_log
from models.json_keys import JsonFormat, json_keys
from models.record import Record, Series, Variable
from models.variable_kinds import LIKELY_TARGETS, likeliest_targets

Positive = Annotated[float, Field(gt=0, le=1e6)]
Amount = Annotated[float, Field(ge=-1e3, le=1e9)]


_FEWEST_SAMPLES = 8
_SEASON_DAYS = 120  # a shorter record cannot say when anything peaks
_MOST_OF_A_YEAR = 300
_NORTHERN_SUMMER = 215  # day of the year
_CLEARLY_WINTER = -0.3  # cosine of the distance from the northern summer
_MONTH_DAYS = YEAR / 12
# For each unit, the factor and the offset that give the unit of the trait.
_UG_L = {"µg/L": (1.0, 0.0), "mg/m³": (1.0, 0.0), "mg/L": (1000.0, 0.0)}
_CELSIUS = {"°C": (1.0, 0.0), "°F": (5 / 9, -160 / 9)}


class Waterbody(StrEnum):
    RESERVOIR = "reservoir"
    LAKE = "lake"
    RIVER = "river"
    POND = "pond"
    ESTUARY = "estuary"


class Measure(StrEnum):
    CELLS = "cell counts"
    PHYCOCYANIN = "phycocyanin"
    BIOVOLUME = "biovolume"
    CHLOROPHYLL = "chlorophyll"
    OTHER = "other"


_MEASURES = {
    Measure.PHYCOCYANIN: "phyco|bga",
    Measure.BIOVOLUME: "biovol|biomass",
    Measure.CELLS: "cells|cyano",
    Measure.CHLOROPHYLL: "chl",
}


@json_keys(extra="forbid")
@dataclass(frozen=True)
class Facts:
    """None where the user has not said."""

    waterbody: Waterbody | None = None
    depth_m: Annotated[float, Field(gt=0, le=2_000)] | None = None
    area_km2: Positive | None = None
    residence_days: Positive | None = None
    latitude: Annotated[float, Field(ge=-90, le=90)] | None = None


@json_keys(extra="forbid")
@dataclass(frozen=True)
class Traits:
    """None where the data cannot say yet. Rounded, so that no single sample can be worked out."""

    measure: Measure
    unit: Annotated[str, Field(max_length=60)]
    samples: Annotated[int, Field(ge=0, le=10**6)]
    interval_days: Positive | None
    # From January: whether it was sampled. None for a month that the record has not lived through.
    months: Annotated[tuple[bool | None, ...], Field(min_length=12, max_length=12)]
    typical: Annotated[float, Field(ge=0, le=40)] | None  # log10(typical value + 1)
    swing: Annotated[float, Field(ge=0, le=40)] | None  # the standard deviation of log values
    peak_day: Annotated[int, Field(ge=1, le=365)] | None
    warmest_day: Annotated[int, Field(ge=1, le=365)] | None
    summer_water_c: Amount | None
    phosphorus_ug_l: Amount | None
    nitrogen_ug_l: Amount | None


NO_TRAITS = Traits(
    measure=Measure.OTHER,
    unit="",
    samples=0,
    interval_days=None,
    months=(None,) * 12,
    typical=None,
    swing=None,
    peak_day=None,
    warmest_day=None,
    summer_water_c=None,
    phosphorus_ug_l=None,
    nitrogen_ug_l=None,
)


@dataclass(frozen=True)
class Profile:
    facts: Facts
    traits: Traits

    @property
    def is_southern(self) -> bool | None:
        """From the latitude, else from when it is warmest, else from when the target peaks."""
        if self.facts.latitude is not None:
            return self.facts.latitude < 0
        # Any few months have their own peak, even in winter.
        has_seen_a_year = self.traits.months.count(None) <= 3
        summer = self.traits.warmest_day or (self.traits.peak_day if has_seen_a_year else None)
        if summer is None:
            return None
        return bool(np.cos(2 * np.pi * (summer - _NORTHERN_SUMMER) / YEAR) < _CLEARLY_WINTER)


def inferred_target(variables: Iterable[Variable], like: str) -> str | None:
    """Return what an untrained site would forecast: the variable named `like`, or a measure of
    blooms.
    """
    names = [variable.name for variable in likeliest_targets(variables)]
    if like in names:
        return like
    return next((name for name in names if any(word in name for word in LIKELY_TARGETS)), None)


def measure_of(name: str) -> Measure:
    return next((each for each, word in _MEASURES.items() if re.search(word, name)), Measure.OTHER)


def traits_of(record: Record, target: str, cutoff: int) -> Traits:
    """Return a target's traits, from what was known before the day `cutoff`."""
    series = record[target].known_by(cutoff - 1)
    variable, days, offset = series.variable, series.sampled, offset_of(series.value) or 1.0
    log_values = to_log(series.value, offset).round(9)  # so that ties are ties in any unit
    typical = _rounded(float(from_log(log_values.mean(), offset))) if len(days) else 0.0
    water = _converted(record, cutoff, r"^(water_|w_?)?temp", _CELSIUS)
    warmth = water or _converted(record, cutoff, r"air_temp", _CELSIUS)
    phosphorus = _converted(record, cutoff, r"^(total_p(hosphorus)?|tp)_", _UG_L)
    nitrogen = _converted(record, cutoff, r"^(total_n(itrogen)?|tn)_", _UG_L)
    warmest = _peak_day(*warmth) if warmth else None
    enough = len(days) >= _FEWEST_SAMPLES
    return Traits(
        measure=measure_of(variable.name),
        unit=variable.unit[:60],
        samples=len(days),
        interval_days=float(np.median(np.diff(days))) if len(days) > 1 else None,
        months=_months(days, cutoff),
        typical=float(to_log(typical, 1.0)) if enough else None,
        swing=_rounded(log_values.std()) if enough else None,
        peak_day=_peak_day(days, log_values),
        warmest_day=warmest,
        summer_water_c=_rounded(_highest_quarter(water[1])) if water and warmest else None,
        phosphorus_ug_l=_rounded(phosphorus[1].mean()) if phosphorus else None,
        nitrogen_ug_l=_rounded(nitrogen[1].mean()) if nitrogen else None,
    )


def _converted(
    record: Record, cutoff: int, pattern: str, units: Mapping[str, tuple[float, float]]
) -> tuple[Ints, Floats] | None:
    """Return the days and values of the most plainly named variable of a kind."""
    for name in sorted(filter(re.compile(pattern).search, record), key=lambda n: (len(n), n)):
        series: Series = record[name].known_by(cutoff - 1)
        if series.variable.unit in units and len(series.sampled) >= _FEWEST_SAMPLES:
            factor, offset = units[series.variable.unit]
            return series.sampled, np.clip(series.value * factor + offset, -1e3, 1e9)
    return None


def _months(days: Ints, cutoff: int) -> tuple[bool | None, ...]:
    def months_of(some: Ints) -> set[int]:
        return set((some.astype("M8[D]").astype("M8[M]").astype(np.int64) % 12).tolist())

    lived = (
        months_of(np.arange(days[0], cutoff - _MONTH_DAYS, dtype=np.int64)) if len(days) else set()
    )
    sampled = months_of(days)
    return tuple(month in sampled if month in lived | sampled else None for month in range(12))


def _highest_quarter(values: Floats) -> float:
    return float(values[values >= np.quantile(values, 0.75)].mean())


def _peak_day(days: Ints, values: Floats) -> int | None:
    """Return the circular mean of the days with the highest quarter of the values."""
    if len(days) < _FEWEST_SAMPLES or days[-1] - days[0] < _SEASON_DAYS:
        return None
    high = values > np.quantile(values, 0.75)
    # Values that are still rising, or fell from the start, have not shown their peak.
    if not high.any() or (days[-1] - days[0] < _MOST_OF_A_YEAR and high[[0, 1, -2, -1]].any()):
        return None
    angle = np.angle(np.exp(2j * np.pi * days_of_year(days[high]) / 365).sum())
    return round(angle / (2 * np.pi) * 365 - 1) % 365 + 1


def _rounded(value: float) -> float:
    return float(f"{value:.2g}")


FACTS_JSON, TRAITS_JSON = JsonFormat(Facts), JsonFormat(Traits)
