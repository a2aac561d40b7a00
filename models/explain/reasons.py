"""From the latest sample to the forecast, a driver at a time, in every screen's words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from models.arrays import Floats
from models.explain import words
from models.explain.drivers import Drivers
from models.forecast.inputs import SEASON, latest_log_value
from models.forecast.model import MetaEnsemble
from models.forecast.outlook import Outlook
from models.record import Variable

NOTICEABLE = np.log10(1.015)  # anything less would read as 1%


@dataclass(frozen=True)
class Step:
    label: str
    effect: float  # in log values
    variable: str = ""


def steps_to_forecast(
    meta_ensemble: MetaEnsemble,
    drivers: Drivers,
    row: Floats,
    outlook: Outlook,
    variables: Mapping[str, Variable],
) -> list[Step]:
    """They add up from the latest log value to the forecast's. The strongest come first.

    These are the drivers of the move. The latest sample is all the target's own, so its distance
    from a typical day's comes out of the target's share.
    """
    target, usual = meta_ensemble.variables[0], latest_log_value(meta_ensemble.typical).mean()
    effects = {**drivers.effects}
    effects[target] -= latest_log_value(row)[0] - usual
    if outlook.is_rough:  # the usual for the date stands in for the sample
        effects[SEASON.name] += effects.pop(target)
    steps = [Step(_label(name, target, variables), effects[name], name) for name in effects]
    steps.append(
        Step(f"The usual {meta_ensemble.horizon}-day change here", drivers.typical - usual)
    )
    steps.sort(key=lambda each: -abs(each.effect))
    floor = "zero" if outlook.unadjusted == 0 else "the 7-day peak"
    last = [
        Step(f"The floor at {floor}", outlook.unadjusted - outlook.blended),
        Step("The adjustment by hand", outlook.log_value - outlook.unadjusted),
    ]
    return steps + [each for each in last if each.effect]


def reasons_for(steps: Sequence[Step], results: Mapping[str, str]) -> tuple[str, ...]:
    """The three strongest. `results` has the value to quote for a variable."""
    ranked = sorted(steps, key=lambda each: -abs(each.effect))[:3]
    return tuple(
        f"{each.label}{_at(results.get(each.variable))} "
        f"{'raises' if each.effect > 0 else 'lowers'} it {_by(each.effect)}."
        for each in ranked
        if abs(each.effect) >= NOTICEABLE
    )


def change_since(
    since: str,
    then: float,
    now: float,
    old: Mapping[str, float],
    new: Mapping[str, float],
    variables: Mapping[str, Variable],
) -> str:
    """How the 7-day peak has moved since an earlier forecast, and which driver moved most."""
    target = variables[next(iter(new))]
    if words.number(then) == words.number(now):
        return f"Unchanged from {since}."
    sign = 1 if now > then else -1
    moved = {name: sign * (effect - old.get(name, 0.0)) for name, effect in new.items()}
    most = max(moved, key=moved.__getitem__)
    why = f", mostly through {_subject(most, new, variables)}" if moved[most] > 0 else ""
    return f"{'Up' if sign > 0 else 'Down'} from {words.amount(then, target)} ({since}){why}."


def _subject(name: str, effects: Mapping[str, float], variables: Mapping[str, Variable]) -> str:
    if name == next(iter(effects)):
        return "the latest sample"
    return "the time of year" if name == SEASON.name else variables[name].label


def _label(name: str, target: str, variables: Mapping[str, Variable]) -> str:
    if name == target:
        return "The run of recent samples"
    return "The time of year" if name == SEASON.name else words.capital(variables[name].label)


def _at(result: str | None) -> str:
    if not result:
        return ""
    return f", {result}," if result[0].isalpha() else f", at {result},"


def _by(effect: float) -> str:
    if abs(effect) < 0.3:
        return f"by {abs(10**effect - 1):.0%}"
    return f"{words.number(10 ** abs(effect))}-fold"
