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
    push: float
    variable: str = ""
    value: str = ""


def panel(screen: Screen) -> Panel:
    drivers, outlook = screen.drivers, screen.outlook
    ranked = sorted(drivers.pushes.items(), key=lambda item: -abs(item[1]))
    ranked = [(name, push) for name, push in ranked if push]
    named = _NAMED if len(ranked) > _NAMED + 1 else len(ranked)
    steps = [_step(screen, name, push) for name, push in ranked[:named]]
    if rest := ranked[named:]:
        steps.append(Step(f"{len(rest)} smaller drivers", sum(push for _, push in rest)))
    if outlook.level > outlook.blended:
        floor = "zero" if outlook.level == 0 else "the 7-day peak"
        steps.append(Step(f"Cannot be below {floor}", outlook.level - outlook.blended))
    running = list(accumulate((step.push for step in steps), initial=drivers.typical))
    return Panel(
        screen.render(
            "drivers",
            steps=zip(steps, running[1:], strict=True),
            typical=drivers.typical,
            largest=max([abs(step.push) for step in steps] + [0.05]),
        )
    )


def _step(screen: Screen, name: str, push: float) -> Step:
    variable, value = screen.variables[name], screen.value_of(name)
    label = f"{variable.label} so far" if variable == screen.target else variable.label
    return Step(label, push, name, "" if isnan(value) else words.amount(value, variable, 3))
