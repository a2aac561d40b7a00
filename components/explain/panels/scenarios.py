"""Scenarios: link to a what-if, save it, and compare it with another."""

from flask import url_for

from components.explain.screen import Panel, Screen
from components.explain.view import query_for
from models.errors import BloomwheelError
from workflows.forecast.scenarios import described, forecast_of, saved_scenarios


def panel(screen: Screen) -> Panel:
    view, forecast = screen.view, screen.forecast
    saved = saved_scenarios(screen.home, screen.site)
    columns = [("As measured", forecast.as_measured)]
    if view.what_if:
        columns.append(("This what-if", forecast))
    problems = []
    for other in (saved[name] for name in view.compared if name in saved):
        try:
            columns.append((f"“{other.name}”", forecast_of(screen.site, other, screen.overlay)))
        except BloomwheelError as error:
            problems.append(f"“{other.name}” cannot be shown. {error}")
    names = dict.fromkeys(name for _, each in columns for name in each.what_if)
    if view.key:
        address = url_for("embed.explain", _external=True)
    else:
        address = url_for("explain", site=view.site, _external=True)
    link = address + query_for(view, forecast.day)
    return Panel(
        screen.render(
            "scenarios",
            saved=saved.values(),
            columns=columns,
            names=names,
            link=link,
            problems=problems,
            described=described,
        )
    )
