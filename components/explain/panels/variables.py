"""Every variable by group, each with a slider and a number box."""

from itertools import groupby
from math import isnan

from markupsafe import Markup

from components.charts.axes import Axis
from components.explain.screen import Screen
from components.explain.view import Message
from components.web.templating import fragment
from models.explain import words
from models.memoize import memoize
from workflows.forecast.current_values import CurrentValue


def html(screen: Screen) -> str:
    view, message = screen.view, screen.message
    read = set(screen.meta_ensemble.variables)
    first = dict(zip(screen.meta_ensemble.variables[:2], (0, 1), strict=True))

    def heading(name: str) -> tuple[int, str]:
        if name in first:
            return 0, "History and season"
        group = words.capital(screen.variables[name].group)
        return (1, group) if name in read else (2, f"{group}: no rule reads these")

    names = sorted(screen.variables, key=lambda name: (heading(name), first.get(name, 0)))
    groups = [
        (
            title,
            [
                _row(
                    screen.current_values[name],
                    screen.axis_of(name),
                    view.what_if.get(name),
                    name == screen.variable.name,
                    message if message and message.variable == name else None,
                )
                for name in members
            ],
        )
        for (_, title), members in groupby(names, heading)
    ]
    return screen.render("variables", groups=groups)


@memoize(4)
def _row(
    current: CurrentValue, axis: Axis, changed: float | None, chosen: bool, problem: Message | None
) -> Markup:
    value = current.value if changed is None else changed
    row = fragment(
        "explain/variable.html",
        current=current,
        variable=current.variable,
        measured=not isnan(current.value),
        text="" if isnan(value) else words.number(value, 4 if changed is None else 12),
        position=axis.ends[0] if isnan(value) else float(axis.position(value)),
        ends=axis.ends,
        changed=changed is not None,
        chosen=chosen,
        problem=problem,
    )
    return Markup(row)
