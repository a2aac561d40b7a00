"""Moving about: the day, the horizon, tabs and the selection."""

from urllib.parse import parse_qsl

from components.explain.actions.dispatch import action_handler, changed, on_day
from components.explain.actions.edits import propose
from components.explain.actions.what_if import suppose
from components.explain.screen import Screen
from components.explain.view import WHAT_IF_PREFIX, Action, Message, Tab
from models.errors import BloomwheelError
from models.explain.rules import split_at
from models.forecast.edits import Address, Edit, check_address
from workflows.forecast.predict import neighbouring_sample
from workflows.typed_values import parse_day, parse_number


@action_handler
def open_link(screen: Screen, action: Action) -> Screen:
    query = dict(parse_qsl(action.value.lstrip("?")))
    screen = horizon(screen, Action("horizon", query.get("days", "")))
    screen = day(screen, Action("day", value=query.get("day", "")))
    for key, text in query.items():
        if key.startswith(WHAT_IF_PREFIX):
            name = key.removeprefix(WHAT_IF_PREFIX)
            screen = suppose(screen, name, parse_number(text))
    if "arc" in query:
        screen = select(screen, Action("select", query["arc"], "explain"))
    if query.get("model", str(screen.view.version)) != str(screen.view.version):
        return changed(
            screen, Message("This link was made with an earlier model, so its numbers may differ.")
        )
    return screen


@action_handler
def day(screen: Screen, action: Action) -> Screen:
    return on_day(screen, parse_day(action.value) if action.value else None)


@action_handler
def step(screen: Screen, action: Action) -> Screen:
    forward = action.key == "next"
    return on_day(
        screen, neighbouring_sample(screen.site.model_and_data, screen.forecast.day, forward)
    )


@action_handler
def horizon(screen: Screen, action: Action) -> Screen:
    days = 14 if action.key == "14" else 7
    if days == screen.view.horizon:
        return screen
    return changed(screen, horizon=days, selected=None, focus=None, proposal=None)


@action_handler
def tab(screen: Screen, action: Action) -> Screen:
    return changed(screen, tab=Tab.__members__.get(action.key, Tab.DRIVERS))


@action_handler
def outline(screen: Screen, action: Action) -> Screen:
    return changed(screen, outline=action.key == "on")


@action_handler
def select(screen: Screen, action: Action) -> Screen:
    """A click on the wheel also opens the rule. A click inside a tab stays in that tab."""
    if not action.key:
        return changed(screen, selected=None, proposal=None, lit=False)
    address = _address(screen, action.key)
    split = split_at(screen.meta_ensemble, address)
    screen = changed(
        screen,
        selected=address,
        rule_page=0,
        lit=False,
        variable=split.input.variable if split else screen.view.variable,
        tab=Tab.RULE if action.value == "explain" else screen.view.tab,
    )
    return propose(screen, Edit(0, address=address))


@action_handler
def focus(screen: Screen, action: Action) -> Screen:
    return changed(screen, focus=_address(screen, action.key).of_tree if action.key else None)


@action_handler
def rule_page(screen: Screen, action: Action) -> Screen:
    pages = 1 if action.key == "older" else -1
    return changed(screen, rule_page=max(screen.view.rule_page + pages, 0))


def _address(screen: Screen, text: str) -> Address:
    address = Address.parse(text)
    check_address(screen.site.model, address)
    if address.horizon != screen.view.horizon:
        raise BloomwheelError(f"That arc belongs to the {address.horizon}-day forecast.")
    return address
