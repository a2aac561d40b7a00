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
    return steps + last_steps(outlook)


def last_steps(outlook: Outlook) -> list[Step]:
    """Return the steps from the sources' weighted average to the forecast, if there are any."""
    floor = "zero" if outlook.unadjusted == 0 else "the 7-day peak"
    steps = [
        Step(f"The floor at {floor}", outlook.unadjusted - outlook.blended),
        Step("The adjustment by hand", outlook.log_value - outlook.unadjusted),
    ]
    return [step for step in steps if step.effect]


def reasons_for(steps: Sequence[Step], results: Mapping[str, str]) -> tuple[str, ...]:
    """The three strongest. `results` has the value to quote for a variable."""
    ranked = sorted(steps, key=lambda each: -abs(each.effect))[:3]
    return tuple(
        f"{each.label}{_at(results.get(each.variable))} "
        f"{'raises' if each.effect > 0 else 'lowers'} it {_by(each.effect)}."
        for each in ranked
        if abs(each.effect) >= NOTICEABLE
    )


@dataclass(frozen=True)
class Change:
    """How a forecast has moved from an earlier one, as steps in log value that add up to it."""

    data: float
    model: float
    edits: float
    data_through: str = ""  # what moved the data's part most


def change_since(since: str, then: float, now: float, change: Change, target: Variable) -> str:
    """Say how the 7-day peak has moved, and how much of that each cause made."""
    through = f" (mostly {change.data_through})" if change.data_through else ""
    parts = {
        f"newer data{through}": change.data,
        "the new model": change.model,
        "edits and adjustments": change.edits,
    }
    causes = [
        f"{words.factor(step)} from {cause}"
        for cause, step in sorted(parts.items(), key=lambda part: -abs(part[1]))
        if abs(step) >= NOTICEABLE / 3
    ]
    is_same = words.number(then) == words.number(now)
    why = f": {words.listed(causes)}" if causes[is_same:] else ""
    if is_same:
        return f"Unchanged from {since}{why}."
    return f"{'Up' if now > then else 'Down'} from {words.amount(then, target)} ({since}){why}."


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
