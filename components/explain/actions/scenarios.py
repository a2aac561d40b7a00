"""Saving, opening and comparing scenarios."""

from components.explain.actions.common import changed, on_day, require_editor, with_what_if
from components.explain.controls import control
from components.explain.screen import Screen
from components.explain.view import MOST_COMPARED, Message
from models.errors import BloomwheelError
from workflows.forecast import scenarios


@control
def save_scenario(screen: Screen, name: str) -> Screen:
    require_editor(screen)
    scenarios.save_scenario(screen.home, screen.site, name, screen.day, screen.view.what_if)
    return changed(screen, Message(f"Saved the scenario “{name.strip()}”.", is_problem=False))


@control
def open_scenario(screen: Screen, name: str) -> Screen:
    scenario = scenarios.saved_scenarios(screen.home, screen.site).get(name)
    if scenario is None:
        raise BloomwheelError("That scenario has been removed.")
    return with_what_if(on_day(screen, scenario.day), scenario.what_if)


@control
def compare_scenario(screen: Screen, name: str, wanted: bool) -> Screen:
    saved = scenarios.saved_scenarios(screen.home, screen.site)
    others = [each for each in screen.view.compared if each != name and each in saved]
    if wanted and len(others) >= MOST_COMPARED:
        raise BloomwheelError(f"Compare up to {MOST_COMPARED} scenarios. Take one away first.")
    return changed(screen, compared=(*others, name) if wanted else tuple(others))


@control
def remove_scenario(screen: Screen, name: str, seen: str | None = None) -> Screen:
    require_editor(screen)
    scenarios.remove_scenario(screen.home, screen.site, name, seen)
    return compare_scenario(screen, name, wanted=False)
