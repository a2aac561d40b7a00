"""Drivers: from the latest sample to the forecast, a variable at a time."""

from itertools import accumulate
from math import isnan

from components.explain.screen import Panel, Screen
from models.explain import words
from models.explain.reasons import NOTICEABLE, Step, steps_to_forecast
from models.forecast.inputs import latest_log_value

_NAMED = 7


def panel(screen: Screen) -> Panel:
    row = screen.day_inputs.row
    every = steps_to_forecast(
        screen.meta_ensemble, screen.drivers, row, screen.outlook, screen.variables
    )
    small = [each for each in every if each.variable and abs(each.effect) < NOTICEABLE]
    small += [each for each in every if each.variable and each not in small][_NAMED:]
    steps = [each for each in every if each not in small]
    if rest := [each.effect for each in small if each.effect]:
        steps.append(Step(words.count(len(rest), "smaller driver"), sum(rest)))
    start = float(latest_log_value(row)[0])
    running = list(accumulate((step.effect for step in steps), initial=start))[1:]
    values = [_value(screen, step.variable) for step in steps]
    html = screen.render(
        "drivers",
        start=start,
        steps=zip(steps, values, running, strict=True),
        largest=max([abs(step.effect) for step in steps] + [0.05]),
    )
    return Panel(html)


def _value(screen: Screen, name: str) -> str:
    if name in ("", screen.target.name) or isnan(value := screen.value_of(name)):
        return ""
    return words.amount(value, screen.variables[name], 3)
