"""Open the screen as its address describes it."""

from collections.abc import Callable
from dataclasses import replace
from urllib.parse import parse_qs

from components.explain.actions import common
from components.explain.actions.common import changed
from components.explain.actions.navigation import choose_day, choose_horizon, focus_on
from components.explain.actions.what_if import choose_second_variable
from components.explain.controls import control
from components.explain.screen import Screen
from components.explain.view import MOST_COMPARED, WHAT_IF_PREFIX, Message, Tab
from models.errors import BloomwheelError
from workflows.typed_values import parse_number

# In the order in which they apply.
_PARTS: dict[str, Callable[[Screen, str], Screen]] = {
    "show": lambda screen, text: changed(screen, outline=text == "outline"),
    "focus": focus_on,
    "arc": lambda screen, text: common.with_selection(
        screen, common.address_in(screen, text), True
    ),
    "rule": lambda screen, text: common.with_rule(screen, int(parse_number(text))),
    "variable": lambda screen, text: changed(screen, variable=common.known_variable(screen, text)),
    "against": choose_second_variable,
    "tab": lambda screen, text: changed(screen, tab=Tab.__members__.get(text.upper(), Tab.DRIVERS)),
}
_OF_ONE_MODEL = ("focus", "arc", "rule")


@control
def open_link(screen: Screen, query: str = "") -> Screen:
    """Set the view from a link's query.

    A part that no longer applies is reported, and the rest still open.
    """
    every = parse_qs(query.lstrip("?"))
    asked = {key: values[-1] for key, values in every.items()}
    screen = choose_horizon(screen, 14 if asked.get("days") == "14" else 7)
    screen = changed(screen, compared=tuple(every.get("compare", []))[:MOST_COMPARED])
    if asked.get("model", str(screen.view.version)) != str(screen.view.version):
        news = Message("This link was made with another model, so its numbers may differ.")
        screen = changed(screen, news)
        asked = {key: text for key, text in asked.items() if key not in _OF_ONE_MODEL}
    screen = _tried(screen, choose_day, asked.get("day", ""))
    for key, text in asked.items():
        if key.startswith(WHAT_IF_PREFIX):
            screen = _tried(screen, _suppose, key.removeprefix(WHAT_IF_PREFIX), text)
    for key, part in _PARTS.items():
        if key in asked:
            screen = _tried(screen, part, asked[key])
    return screen


def _suppose(screen: Screen, name: str, text: str) -> Screen:
    return common.suppose(screen, name, parse_number(text))


def _tried(screen: Screen, step: Callable[..., Screen], *arguments: str) -> Screen:
    try:
        return step(screen, *arguments)
    except BloomwheelError as error:
        return replace(screen, message=Message(str(error)))
