"""What-ifs and scenarios."""

from components.explain.actions.dispatch import (
    action_handler,
    changed,
    known_variable,
    numbers_in,
    on_day,
    require_editor,
)
from components.explain.panels import surface
from components.explain.screen import Screen
from components.explain.view import Action, Message
from models.errors import BloomwheelError
from workflows.forecast import scenarios
from workflows.forecast.current_values import current_value_of, require_possible
from workflows.typed_values import parse_number


@action_handler
def variable(screen: Screen, action: Action) -> Screen:
    name = known_variable(screen, action.key or action.value)
    again = screen.view.lit and screen.view.variable == name
    return changed(screen, variable=name, lit=not again)


@action_handler
def second_variable(screen: Screen, action: Action) -> Screen:
    return changed(screen, second_variable=known_variable(screen, action.value))


@action_handler
def type_value(screen: Screen, action: Action) -> Screen:
    name = known_variable(screen, action.key)
    try:
        return changed(suppose(screen, name, parse_number(action.value)), variable=name)
    except BloomwheelError as error:
        return changed(screen, Message(str(error), variable=name, typed=action.value))


@action_handler
def slide(screen: Screen, action: Action) -> Screen:
    name = known_variable(screen, action.key)
    value = screen.axis_of(name).rounded(numbers_in(action, 1)[0])
    return changed(suppose(screen, name, value), variable=name)


@action_handler
def point_at_dependence(screen: Screen, action: Action) -> Screen:
    return _point(screen, screen.variable.name, numbers_in(action, 1)[0])


@action_handler
def point_at_surface(screen: Screen, action: Action) -> Screen:
    pair = surface.pair_of(screen)
    for name, position in zip(pair, numbers_in(action, 2), strict=True):
        screen = _point(screen, name, position)
    return changed(screen, second_variable=pair[1])


@action_handler
def reset(screen: Screen, action: Action) -> Screen:
    what_if = screen.view.what_if
    kept = {name: value for name, value in what_if.items() if action.key and name != action.key}
    return changed(screen, what_if=kept)


@action_handler
def save_scenario(screen: Screen, action: Action) -> Screen:
    require_editor(screen)
    name = action.form.get("name", "")
    scenarios.save_scenario(
        screen.home, screen.site, name, screen.forecast.day, screen.view.what_if
    )
    return changed(screen, Message(f"Saved the scenario “{name.strip()}”.", is_problem=False))


@action_handler
def open_scenario(screen: Screen, action: Action) -> Screen:
    scenario = scenarios.saved_scenarios(screen.home, screen.site).get(action.key)
    if scenario is None:
        raise BloomwheelError("That scenario has been removed.")
    return changed(on_day(screen, scenario.day), what_if=scenario.what_if)


@action_handler
def compare_scenario(screen: Screen, action: Action) -> Screen:
    return changed(screen, compared=None if action.key == screen.view.compared else action.key)


@action_handler
def remove_scenario(screen: Screen, action: Action) -> Screen:
    require_editor(screen)
    scenarios.remove_scenario(screen.home, screen.site, action.key)
    return screen


def _point(screen: Screen, name: str, position: float) -> Screen:
    return suppose(screen, name, screen.plot_axis_of(name).rounded(position))


def suppose(screen: Screen, name: str, value: float) -> Screen:
    current = current_value_of(screen.site.model_and_data, screen.forecast.day, name)
    what_if = {**screen.view.what_if, name: require_possible(current, value)}
    if current.fresh and value == current.value:
        del what_if[name]
    return changed(screen, what_if=what_if)
