"""How well a donor's profile matches a site's, and why."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from models import words
from models.forecast.inputs import HALF_YEAR
from models.library import profile_words
from models.library.profile import Measure, Profile, Traits

# What is not known of both counts as this far apart: neither a match nor a mismatch.
_UNKNOWN = 0.35
_ALIKE, _UNLIKE = 0.3, 0.7
_AMPLE_SAMPLES = 150


@dataclass(frozen=True)
class Aspect:
    weight: float
    apart: float | None  # 0 when the same, and 1 when clearly different
    # About the donor. Worded on demand, as most matches are never shown.
    words: Callable[[], str] | None


@dataclass(frozen=True)
class Match:
    aspects: tuple[Aspect, ...]
    shift_days: int  # by which the donor's seasons are moved

    @cached_property
    def score(self) -> float:
        """From 0 to 1."""
        apart = sum(
            aspect.weight * (_UNKNOWN if aspect.apart is None else aspect.apart)
            for aspect in self.aspects
        )
        return math.exp(-2 * apart / sum(aspect.weight for aspect in self.aspects))

    @property
    def alike(self) -> list[str]:
        """The weightiest first."""
        return self._worded(0, _ALIKE)

    @property
    def unlike(self) -> list[str]:
        return self._worded(_UNLIKE, math.inf)

    def _worded(self, least: float, most: float) -> list[str]:
        known = (
            (aspect.words, aspect.apart) for aspect in self.aspects if aspect.apart is not None
        )
        return [worded() for worded, apart in known if worded and least <= apart <= most]


def match_of(site: Profile, donor: Profile) -> Match:
    """Return how alike a donor is to a site.

    A site whose hemisphere is unknown is taken to share the donor's.
    """
    opposite = {site.is_southern, donor.is_southern} == {True, False}
    shift = HALF_YEAR if opposite else 0
    aspects = (*_of_sampling(site.traits, donor.traits, shift), *_of_water(site, donor))
    return Match(aspects, shift)


def _of_sampling(site: Traits, donor: Traits, shift: int) -> Iterator[Aspect]:
    yield Aspect(
        4,
        _ratio(site.interval_days, donor.interval_days, 5, at_most=2),
        lambda: f"sampled {profile_words.interval(donor)}",
    )
    turn = 6 if shift else 0
    months = zip(site.months, donor.months[turn:] + donor.months[:turn], strict=True)
    differ = [ours != theirs for ours, theirs in months if None not in (ours, theirs)]
    sampled = donor.months.count(True)
    season = "sampled all year" if sampled == 12 else f"sampled {sampled} months a year"
    yield Aspect(
        2,
        min(1.0, 2.5 * sum(differ) / len(differ)) if len(differ) >= 4 else None,
        (lambda: season) if len(differ) >= 8 else None,
    )
    known = Measure.OTHER not in (site.measure, donor.measure)
    same = site.measure is donor.measure
    yield Aspect(1, float(not same) if known else None, lambda: f"measures {donor.measure}")
    yield Aspect(
        1,
        _ratio(site.swing, donor.swing, 3),
        lambda: f"swings by {words.factor(donor.swing or 0)}",
    )
    days = None
    if site.peak_day and donor.peak_day:
        days = abs((donor.peak_day + shift - site.peak_day + HALF_YEAR) % 365 - HALF_YEAR)
    yield Aspect(
        1,
        None if days is None else min(1.0, days / 75),
        lambda: f"peaks in {profile_words.peak_month(donor)}",
    )
    # A short record counts against a donor. A long one is no likeness, so it gets no words.
    short = donor.samples < _AMPLE_SAMPLES / 2
    yield Aspect(
        1,
        max(0.0, 1 - donor.samples / _AMPLE_SAMPLES),
        (lambda: f"only {words.count(donor.samples, 'sample')}") if short else None,
    )


def _of_water(site: Profile, donor: Profile) -> Iterator[Aspect]:
    ours, theirs = site.facts, donor.facts
    both = ours.waterbody and theirs.waterbody
    kind = float(ours.waterbody is not theirs.waterbody) if both else None
    yield Aspect(0.7, kind, lambda: f"{theirs.waterbody}")
    for own, other, times, text in (
        (ours.residence_days, theirs.residence_days, 10, "water stays {} days"),
        (ours.depth_m, theirs.depth_m, 4, "{} m deep"),
        (ours.area_km2, theirs.area_km2, 50, "{} km²"),
        (site.traits.phosphorus_ug_l, donor.traits.phosphorus_ug_l, 4, "phosphorus {} µg/L"),
        (site.traits.nitrogen_ug_l, donor.traits.nitrogen_ug_l, 4, "nitrogen {} µg/L"),
    ):
        yield Aspect(0.4, _ratio(own, other, times), _wording(text, other))
    warmth = donor.traits.summer_water_c
    yield Aspect(
        0.4, _gap(site.traits.summer_water_c, warmth, 8), _wording("summer water {} °C", warmth)
    )
    here, there = (None if f.latitude is None else abs(f.latitude) for f in (ours, theirs))
    yield Aspect(0.4, _gap(here, there, 15), _wording("{}° from the equator", there))


def _wording(text: str, value: float | None) -> Callable[[], str]:
    return lambda: text.format(words.number(value or 0))


def _ratio(
    ours: float | None, theirs: float | None, times: float, at_most: float = 1.0
) -> float | None:
    if ours is None or theirs is None or min(ours, theirs) <= 0:
        return None
    return min(at_most, abs(math.log(ours) - math.log(theirs)) / math.log(times))


def _gap(ours: float | None, theirs: float | None, width: float) -> float | None:
    return None if ours is None or theirs is None else min(1.0, abs(ours - theirs) / width)
