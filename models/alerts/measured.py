"""A variable's latest result, and how it stands against levels and earlier results."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from models.alerts.levels import AlertLevel, Judgement, judge, levels_for, thresholds_for
from models.days import YEAR
from models.explain import words
from models.json_keys import json_keys
from models.record import STALE_AFTER_DAYS, Record, Series, Variable
from models.variable_kinds import is_early_sign


@json_keys("variable sampled value qualifier reached new_high")
@dataclass(frozen=True)
class Measured:
    variable: Variable
    sampled: int
    value: float
    qualifier: str  # "<" or ">" where `value` is a limit of the method
    reached: AlertLevel | None  # the highest
    new_high: str = ""  # a sentence, where an odour compound or a toxin gene is at one

    def result(self, levels: Iterable[AlertLevel] = ()) -> str:
        """As text, with enough digits to show on which side of each level it lies."""
        thresholds = thresholds_for(self.variable.name, levels)
        return words.result(self.value, self.qualifier, self.variable.unit, thresholds)

    def not_ruled_out(self, levels: Iterable[AlertLevel]) -> AlertLevel | None:
        """The lowest level that the result may or may not have reached."""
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
    """`known` has one value for each day."""
    value, qualifier = known.last_result
    reached = [
        level
        for level in levels_for(known.variable.name, levels)
        if judge(value, qualifier, level.threshold) == Judgement.REACHED
    ]
    return Measured(
        variable=known.variable,
        sampled=int(known.sampled[-1]),
        value=value,
        qualifier=qualifier,
        reached=reached[-1] if reached else None,
        new_high=_new_high(known) if is_early_sign(known.variable) else "",
    )


def latest_values(
    record: Record, names: Iterable[str], on: int, levels: Sequence[AlertLevel]
) -> tuple[Measured, ...]:
    """Of the variables named that had a result by the day `on`."""
    known = [record[name].known_by(on) for name in names if name in record]
    return tuple(latest_of(each, levels) for each in known if len(each.value))


def _new_high(known: Series) -> str:
    values, qualifiers = known.results
    found = (values > 0) & (qualifiers != "<") & (known.sampled > known.sampled[-1] - YEAR)
    earlier = values[:-1][found[:-1]]
    if not found[-1] or values[-1] <= earlier.max(initial=0):
        return ""
    if not len(earlier):
        return "New high: none was found in the year before."
    highest = words.result(earlier.max(), "", known.variable.unit)
    return f"New high: the year before reached {highest}."
