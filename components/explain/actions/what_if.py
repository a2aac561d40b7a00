"""Choosing variables, and moving them."""

from pydantic import FiniteFloat

from components.explain.actions.common import changed, known_variable, suppose
from components.explain.controls import control
from components.explain.panels import surface
from components.explain.screen import Screen


@control
def choose_variable(screen: Screen, value: str) -> Screen:
    name = known_variable(screen, value)
    again = screen.view.lit and screen.view.variable == name
    return changed(screen, variable=name, lit=not again)


@control
def choose_second_variable(screen: Screen, value: str) -> Screen:
    return changed(screen, second_variable=known_variable(screen, value))


@control
def slide_what_if(screen: Screen, variable: str, value: FiniteFloat) -> Screen:
    name = known_variable(screen, variable)
    return changed(suppose(screen, name, screen.axis_of(name).rounded(value)), variable=name)


@control
def point_at_dependence(screen: Screen, x: FiniteFloat) -> Screen:
    return _point(screen, screen.variable.name, x)


@control
def point_at_surface(screen: Screen, x: FiniteFloat, y: FiniteFloat) -> Screen:
    across, up = surface.pair_of(screen)
    return changed(_point(_point(screen, across, x), up, y), second_variable=up)


@control
def reset_what_if(screen: Screen, variable: str | None = None) -> Screen:
    """Reset a variable's what-if, or with no variable all of them."""
    what_if = screen.view.what_if
    kept = {name: value for name, value in what_if.items() if variable not in (None, name)}
    return changed(screen, what_if=kept)


def _point(screen: Screen, name: str, position: float) -> Screen:
    return suppose(screen, name, screen.plot_axis_of(name).rounded(position))
