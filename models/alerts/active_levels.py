"""The levels that call for action: due now where measured, and to prepare for where likely."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from models.alerts.levels import AlertLevel, Judgement, judge, levels_for
from models.alerts.measured import latest_of
from models.daily_values import DailyValues, completions, current_values, same_value, series_of
from models.explain import words
from models.forecast.summary import Summary
from models.json_keys import json_keys
from models.record import STALE_AFTER_DAYS, Series, Variable
from models.variable_kinds import is_toxin

# A variable's newest result is still news at this age, since a lab can take weeks.
SLOW_LAB_DAYS = 45


class Cause(StrEnum):
    """Strongest first."""

    MEASURED = "measured"
    UNCONFIRMED = "unconfirmed"  # measured, but not yet in enough samples in a row
    FORECAST = "forecast"


@json_keys("level variable cause headline evidence is_old result sampled")
@dataclass(frozen=True)
class ActiveLevel:
    level: AlertLevel
    variable: Variable
    cause: Cause
    headline: str
    evidence: str  # the result or the chance, as a sentence
    is_old: bool
    result: str = ""  # where it was measured
    sampled: int = 0

    @property
    def is_due(self) -> bool:
        return self.cause is Cause.MEASURED

    @property
    def is_forecast(self) -> bool:
        return self.cause is Cause.FORECAST

    @property
    def is_measured_toxin(self) -> bool:
        return is_toxin(self.variable) and not self.is_forecast

    @property
    def concern(self) -> str:
        """Stays the same from day to day, while the chance or the result moves."""
        if self.is_forecast:
            return f"{self.variable.label} likely to reach “{self.level.name}”"
        return self.headline


def measured_levels(known: Series, levels: Iterable[AlertLevel], on: int) -> list[ActiveLevel]:
    """Those that the last result reaches, lowest first. `known` has one value for each day."""
    own = levels_for(known.variable.name, levels)
    latest, found = latest_of(known, own), []
    label, result, sampled = (
        known.variable.label,
        latest.result(own),
        words.day_name(latest.sampled),
    )
    for level in own:
        in_a_row, needed = _reached_in_a_row(known, level), level.samples_in_a_row
        if not in_a_row:
            continue
        cause = Cause.MEASURED
        headline = f"{label} measured at or above “{level.name}”"
        evidence = f"{label}: {result}, sampled {sampled}"
        if in_a_row < needed:
            cause = Cause.UNCONFIRMED
            headline += f" in {in_a_row} of {needed} samples"
            evidence += f". That is {in_a_row} of the {needed} samples in a row that it needs"
        found.append(
            ActiveLevel(
                level=level,
                variable=known.variable,
                cause=cause,
                headline=headline,
                evidence=f"{evidence}.",
                is_old=latest.is_old(on),
                result=result,
                sampled=latest.sampled,
            )
        )
    return found


def likely_levels(summary: Summary, target: Variable, is_old: bool) -> Iterator[ActiveLevel]:
    longest = max(summary.horizons)
    for each in summary.horizons[longest].chances:
        level = each.level
        if level.is_likely(each.chance):
            chance = words.capital(words.chance(each.chance, level.trigger_chance))
            headline = (
                f"{target.label}: {chance.lower()} chance of “{level.name}” within {longest} days"
            )
            evidence = (
                f"Not measured yet. {target.label}: {chance.lower()} chance within {longest} days."
            )
            yield ActiveLevel(level, target, Cause.FORECAST, headline, evidence, is_old)


def in_order(active: Iterable[ActiveLevel]) -> tuple[ActiveLevel, ...]:
    """The most pressing first, and each level once, for its strongest cause."""

    def urgency(each: ActiveLevel) -> tuple[bool, bool, int, float]:
        strength = list(Cause).index(each.cause)
        return each.is_old, not each.is_measured_toxin, strength, -each.level.threshold

    by_level: dict[AlertLevel, ActiveLevel] = {}
    for each in sorted(active, key=urgency):
        by_level.setdefault(each.level, each)
    return tuple(by_level.values())


def newly_reached(
    variable: Variable, history: DailyValues, import_id: int, levels: Iterable[AlertLevel], on: int
) -> list[ActiveLevel]:
    """The levels that each of an import's new or corrected results reaches. Old history has none.

    More readings of the same day, as a logger sends them, count only where they reach a new level.
    """
    own = levels_for(variable.name, levels)
    if not own:
        return []
    age = on - history["sampled"]
    is_news = (age <= STALE_AFTER_DAYS) | ((age == age.min()) & (age <= SLOW_LAB_DAYS))
    is_completion, current, found = completions(history), current_values(history), []
    for place in np.flatnonzero(is_news & (history["import_id"] == import_id)).tolist():
        new = history[place : place + 1]
        before: DailyValues = history[:place]
        earlier = before[before["sampled"] == new["sampled"]]
        if len(earlier) and same_value(earlier[-1:], new)[0]:
            continue
        series = series_of(variable, current[current["sampled"] <= new["sampled"]], 0, (), ())
        assert series is not None
        reached = measured_levels(series, own, on)
        if reached and is_completion[place]:
            judged = judge(earlier["value"], earlier["qualifier"], reached[-1].level.threshold)
            if (judged == Judgement.REACHED).any():
                continue
        found += reached
    return found


def _reached_in_a_row(known: Series, level: AlertLevel) -> int:
    """Counted back from the last result. An inconclusive one neither counts nor breaks the row."""
    judgements = judge(*known.results, level.threshold)
    if judgements[-1] != Judgement.REACHED:
        return 0
    last_below = np.flatnonzero(judgements == Judgement.BELOW).max(initial=-1)
    return int((judgements[last_below + 1 :] == Judgement.REACHED).sum())
