"""Every variable, with a slider and a number box. Those that move the forecast come first."""

from dataclasses import dataclass
from math import isnan

from components.charts.axes import Axis
from components.explain.controls import calls
from components.explain.screen import Screen
from components.explain.view import Message
from components.web.templating import fragment
from models import words
from models.memoize import memoize
from workflows.forecast.current_values import CurrentValue
from workflows.forecast.influence import moving_variables


@dataclass(frozen=True)
class VariableGroup:
    title: str
    slots: dict[str, str]  # the variable in each


def grouped(screen: Screen) -> list[VariableGroup]:
    moving = moving_variables(screen.site, screen.day, screen.view.horizon)
    names = sorted(
        screen.variables, key=lambda n: (n != screen.target.name, screen.variables[n].group)
    )
    slots = {f"variable-{place}": name for place, name in enumerate(names)}
    groups = [
        VariableGroup("Move this forecast", {s: n for s, n in slots.items() if n in moving}),
        VariableGroup("Have not helped here", {s: n for s, n in slots.items() if n not in moving}),
    ]
    return [group for group in groups if group.slots]


def rows(screen: Screen, groups: list[VariableGroup]) -> dict[str, str]:
    """Draw the list of variables by slot, so that a what-if sends only the rows that it changes."""
    message = screen.message
    return {
        slot: _row(
            screen.current_values[name],
            screen.axis_of(name),
            screen.view.what_if.get(name),
            name == screen.variable.name,
            message if message and message.variable == name else None,
        )
        for group in groups
        for slot, name in group.slots.items()
    }


@memoize(4)
def _row(
    current: CurrentValue, axis: Axis, changed: float | None, chosen: bool, problem: Message | None
) -> str:
    value = current.value if changed is None else changed
    return fragment(
        "explain/variable.html",
        calls=calls,
        current=current,
        variable=current.variable,
        measured=not isnan(current.value),
        text=""
        if isnan(value)
        else words.result(value, "", "", digits=4 if changed is None else 12),
        position=axis.ends[0] if isnan(value) else float(axis.position(value)),
        ends=axis.ends,
        changed=changed is not None,
        chosen=chosen,
        problem=problem,
    )
