"""A variable's latest result, and how it stands against levels and earlier results."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from models import words
from models.alerts.levels import AlertLevel, Judgement, judge, levels_for, thresholds_for
from models.alerts.results import Result, Results, results_in
from models.days import YEAR
from models.record import STALE_AFTER_DAYS, Record, Series, Variable
from models.variable_kinds import is_early_sign


@dataclass(frozen=True)
class Measured:
    variable: Variable
    sampled: int
    value: float
    qualifier: str  # "<" or ">" where `value` is a limit of the method
    reached: AlertLevel | None  # the highest
    new_high: str = ""  # a sentence, where an odour compound or a toxin gene is at one
    lacks: str = ""  # for a total: the parts that are missing
    among: int = 1  # it is the highest of so many results of that day
    is_sensor: bool = False

    def result(self, levels: Iterable[AlertLevel] = ()) -> str:
        """Return it as text, with enough digits to show on which side of each level it lies."""
        thresholds = thresholds_for(self.variable.name, levels)
        result = Result(self.sampled, self.value, self.qualifier, lacks=self.lacks)
        return result.text(self.variable.unit, thresholds)

    def not_ruled_out(self, levels: Iterable[AlertLevel]) -> AlertLevel | None:
        """Return the lowest level that the result may or may not have reached."""
        for level in levels_for(self.variable.name, levels):
            if judge(self.value, self.qualifier, level.threshold) == Judgement.INCONCLUSIVE:
                return level
        return None

    @property
    def is_detected(self) -> bool:
        return self.value > 0 and self.qualifier != "<"

    def is_old(self, on: int) -> bool:
        return on - self.sampled > STALE_AFTER_DAYS


def latest_of(known: Series, levels: Iterable[AlertLevel]) -> Measured:
    """Return a series' latest value. `known` has one value for each day."""
    latest = latest_result(results_in(known.only(np.array([-1]))), levels)
    return replace(latest, new_high=new_high(known))


def latest_result(results: Results, levels: Iterable[AlertLevel]) -> Measured:
    """Return the highest result of the latest day."""
    latest = results.latest
    reached = [
        level
        for level in levels_for(results.variable.name, levels)
        if latest.against(level.threshold) is Judgement.REACHED
    ]
    return Measured(
        variable=results.variable,
        sampled=latest.sampled,
        value=latest.value,
        qualifier=latest.qualifier,
        reached=reached[-1] if reached else None,
        lacks=latest.lacks,
        among=len(results.by_day[latest.sampled]),
        is_sensor=results.is_sensor,
    )


def latest_values(
    record: Record, names: Iterable[str], on: int, levels: Sequence[AlertLevel]
) -> tuple[Measured, ...]:
    """Return the latest result of the variables named that had a result by the day `on`."""
    known = [record[name].known_by(on) for name in names if name in record]
    return tuple(latest_of(each, levels) for each in known if len(each.value))


def height_passed(known: Series) -> float | None:
    """Return the highest result of the year before, if the latest is higher. It can be 0."""
    values, qualifiers = known.results
    found = (values > 0) & (qualifiers != "<") & (known.sampled > known.sampled[-1] - YEAR)
    height = float(values[:-1][found[:-1]].max(initial=0))
    return height if found[-1] and values[-1] > height else None


def new_high(known: Series) -> str:
    """Say so, where an odour compound or a toxin gene is at its highest for a year."""
    height = height_passed(known) if is_early_sign(known.variable) else None
    if height is None:
        return ""
    if not height:
        return "New high: none was found in the year before."
    return f"New high: the year before reached {words.result(height, '', known.variable.unit)}."
