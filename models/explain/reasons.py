"""Drivers as short sentences."""

from collections.abc import Mapping

from models.explain import words
from models.forecast.inputs import SEASON
from models.record import Variable

_NOTICEABLE = 0.004  # in log values: 1%


def reasons_for(
    effects: Mapping[str, float], variables: Mapping[str, Variable], results: Mapping[str, str]
) -> tuple[str, ...]:
    """The three strongest. `effects` has the target first."""
    ranked = sorted(effects, key=lambda name: -abs(effects[name]))[:3]
    return tuple(
        f"{words.capital(_subject(name, effects, variables))}{_at(results.get(name))} "
        f"{'raises' if effects[name] > 0 else 'lowers'} the forecast {_by(effects[name])}."
        for name in ranked
        if effects[name]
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


def _at(result: str | None) -> str:
    if not result:
        return ""
    return f", {result}," if result[0].isalpha() else f", at {result},"


def _by(effect: float) -> str:
    if abs(effect) < _NOTICEABLE:
        return "by under 1%"
    if abs(effect) < 0.3:
        return f"by {abs(10**effect - 1):.0%}"
    return f"{words.number(10 ** abs(effect))}-fold"
