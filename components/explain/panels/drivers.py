"""Drivers: from the typical forecast to this one, a variable at a time."""

from dataclasses import dataclass
from itertools import accumulate
from math import isnan

from components.explain.screen import Panel, Screen
from models.explain import words

_NAMED = 7


@dataclass(frozen=True)
class Step:
    label: str
    effect: float
    variable: str = ""
    value: str = ""


def panel(screen: Screen) -> Panel:
    drivers, outlook = screen.drivers, screen.outlook
    ranked = sorted(drivers.effects.items(), key=lambda item: -abs(item[1]))
    ranked = [(name, effect) for name, effect in ranked if effect]
    named = _NAMED if len(ranked) > _NAMED + 1 else len(ranked)
    steps = [_step(screen, name, effect) for name, effect in ranked[:named]]
    if rest := ranked[named:]:
        steps.append(Step(f"{len(rest)} smaller drivers", sum(effect for _, effect in rest)))
    if outlook.log_value > outlook.blended:
        floor = "zero" if outlook.log_value == 0 else "the 7-day peak"
        steps.append(Step(f"Cannot be below {floor}", outlook.log_value - outlook.blended))
    running = list(accumulate((step.effect for step in steps), initial=drivers.typical))
    return Panel(
        screen.render(
            "drivers",
            steps=zip(steps, running[1:], strict=True),
            typical=drivers.typical,
            largest=max([abs(step.effect) for step in steps] + [0.05]),
        )
    )


def _step(screen: Screen, name: str, effect: float) -> Step:
    variable, value = screen.variables[name], screen.value_of(name)
    label = f"{variable.label} so far" if variable == screen.target else variable.label
    return Step(label, effect, name, "" if isnan(value) else words.amount(value, variable, 3))
