"""Moving about: the day, the horizon, tabs and the focus."""

from typing import Literal

from components.explain.actions.common import address_in, changed, on_day, with_rule
from components.explain.controls import control
from components.explain.screen import Screen
from components.explain.view import Tab
from workflows.forecast.predict import neighbouring_sample
from workflows.typed_values import parse_day


@control
def choose_day(screen: Screen, value: str = "") -> Screen:
    """Open a day. With no date, open the latest."""
    return on_day(screen, parse_day(value) if value else None)


@control
def step_to_sample(screen: Screen, forward: bool) -> Screen:
    return on_day(screen, neighbouring_sample(screen.site.model_and_data, screen.day, forward))


@control
def choose_horizon(screen: Screen, days: Literal[7, 14]) -> Screen:
    if days == screen.view.horizon:
        return screen
    return changed(screen, horizon=days, selected=None, rule=None, focus=None, proposal=None)


@control
def choose_tab(screen: Screen, tab: Tab) -> Screen:
    return changed(screen, tab=tab)


@control
def choose_display(screen: Screen, outline: bool) -> Screen:
    return changed(screen, outline=outline)


@control
def select_rule(screen: Screen, number: int) -> Screen:
    return with_rule(screen, number)


@control
def focus_on(screen: Screen, arc: str = "") -> Screen:
    address = address_in(screen, arc)
    return changed(screen, focus=address and address.of_tree)


@control
def turn_page(screen: Screen, page: int) -> Screen:
    return changed(screen, rule_page=max(page, 0))
