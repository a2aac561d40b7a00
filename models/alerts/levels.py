"""Alert levels, and the one rule that compares a result with a level."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike

from models.arrays import Ints
from models.forecast.outlook import Outlook

# The point forecast alone misses most crossings, so a warning comes from the chance of one.
DEFAULT_TRIGGER_CHANCE = 0.2
# Converting 300 ng/L to µg/L, or averaging a day's readings, can miss 0.3 in the last digit.
_SLACK = 1e-9


@dataclass(frozen=True)
class AlertLevel:
    name: str
    threshold: float
    unit: str
    variable: str
    action: str = ""
    framework: str = ""  # the preset that it came from, if any
    trigger_chance: float = DEFAULT_TRIGGER_CHANCE  # a forecast warns of it from this chance on
    samples_in_a_row: int = 1  # that must reach it before its action is due
    deadline_hours: int = 0  # within which its action must be done; 0 for no deadline

    def is_likely(self, chance: float) -> bool:
        return chance >= self.trigger_chance


class Judgement(IntEnum):
    BELOW = 0
    INCONCLUSIVE = 1  # the result is a limit that leaves both sides open
    REACHED = 2


def judge(value: ArrayLike, qualifier: ArrayLike, threshold: float) -> Ints:
    """Judge each result as the lab gave it: a value, or a limit with "<" or ">"."""
    value, qualifier = np.asarray(value), np.asarray(qualifier)
    cases = [
        ((qualifier == "<") & (value <= threshold * (1 + _SLACK)), Judgement.BELOW),
        (qualifier == "<", Judgement.INCONCLUSIVE),
        (value >= threshold * (1 - _SLACK), Judgement.REACHED),
        (qualifier == ">", Judgement.INCONCLUSIVE),
    ]
    return np.select([test for test, _ in cases], [then for _, then in cases], Judgement.BELOW)


def levels_for(variable: str, levels: Iterable[AlertLevel]) -> list[AlertLevel]:
    """Return the levels on a variable, lowest first."""
    own = [level for level in levels if level.variable == variable]
    return sorted(own, key=lambda level: level.threshold)


def pair_levels(before: Sequence[AlertLevel], after: Sequence[AlertLevel]) -> dict[int, AlertLevel]:
    """Return what each earlier level has become, by its place among them.

    A level stays the same one while it keeps its variable, and its name or its threshold.
    """
    pairs: dict[int, AlertLevel] = {}
    for shared in ("name", "threshold"), ("name",), ("threshold",):
        for place, old in enumerate(before):
            for new in levels_for(old.variable, after):
                is_same = all(getattr(new, key) == getattr(old, key) for key in shared)
                if is_same and place not in pairs and new not in pairs.values():
                    pairs[place] = new
    return pairs


def with_distinct_names(levels: Iterable[AlertLevel]) -> list[AlertLevel]:
    """Number a level whose name an earlier one on the same variable has."""
    named: dict[tuple[str, str], AlertLevel] = {}
    for level in levels:
        name, number = level.name, 1
        while (level.variable, name.casefold()) in named:
            number += 1
            name = f"{level.name} ({number})"
        named[level.variable, name.casefold()] = replace(level, name=name)
    return list(named.values())


def thresholds_for(variable: str, levels: Iterable[AlertLevel]) -> list[float]:
    return [level.threshold for level in levels_for(variable, levels)]


def lowered_levels(
    levels: Iterable[AlertLevel], before: Iterable[Outlook], after: Iterable[Outlook]
) -> tuple[str, ...]:
    """Return levels that `before` warned of or forecast at some horizon, and `after` does not."""
    pairs = list(zip(before, after, strict=True))
    return tuple(
        level.name
        for level in levels
        if any(
            old.chance(level.threshold) >= level.trigger_chance > new.chance(level.threshold)
            or old.forecast >= level.threshold > new.forecast
            for old, new in pairs
        )
    )
