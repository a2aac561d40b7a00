"""Runs actions against a screen, and holds the steps that they share."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from components.explain.screen import Screen
from components.explain.view import Action, Message
from models.errors import BloomwheelError, ForbiddenError
from models.explain import words
from models.forecast.edits import check_address
from models.user_roles import Role
from workflows.forecast import edits
from workflows.forecast.current_values import current_value_of, require_possible
from workflows.forecast.predict import forecast_on

Handler = Callable[[Screen, Action], Screen]
_HANDLERS: dict[str, Handler] = {}


def perform(screen: Screen, actions: Iterable[Action]) -> Screen:
    """An action that fails leaves the view as it was, with a message."""
    screen = up_to_date(screen)
    for action in actions:
        try:
            if action.do not in _HANDLERS:
                raise BloomwheelError("This page is out of date. Reload it.")
            screen = _HANDLERS[action.do](screen, action)
        except BloomwheelError as error:
            screen = replace(screen, message=Message(str(error)))
    return screen


def action_handler(handler: Handler) -> Handler:
    _HANDLERS[handler.__name__] = handler
    return handler


def changed(screen: Screen, message: Message | None = None, **changes: object) -> Screen:
    return replace(screen, view=replace(screen.view, **changes), message=message or screen.message)  # type: ignore[arg-type]


def require_editor(screen: Screen) -> None:
    if not screen.visitor.may(Role.EDITOR):
        raise ForbiddenError("You can try anything here, but only an editor can save.")


def up_to_date(screen: Screen) -> Screen:
    """Follow a retraining, and check what the browser sent."""
    view, site = screen.view, screen.site
    if view.version != site.version.number:
        kept = tuple(edit for edit in view.draft if not edit.address)
        lost = words.count(len(view.draft) - len(kept), "unsaved edit")
        news = f"The model was retrained. {lost} to its old arcs no longer applied."
        screen = changed(
            screen,
            Message(news) if view.draft != kept else None,
            selected=None,
            focus=None,
            proposal=None,
            draft=kept,
            undone=(),
            version=site.version.number,
        )
        view = screen.view
    for edit in (*view.draft, *view.undone, *filter(None, [view.proposal])):
        edits.check_edit(site.model_and_data, edit)
    for address in filter(None, [view.selected, view.focus]):
        check_address(site.model, address)
    for name in filter(None, [view.variable, view.second_variable, *view.what_if]):
        current = current_value_of(site.model_and_data, screen.forecast.day, name)
        if name in view.what_if:
            require_possible(current, view.what_if[name])
    if view.draft:
        return screen
    return changed(screen, seen=len(site.log))


def on_day(screen: Screen, day: int | None) -> Screen:
    """What-ifs belong to their day, so they do not follow to another."""
    forecast = forecast_on(screen.site.model_and_data, day, screen.site.saved, {})
    same = forecast.day == screen.forecast.day
    return changed(screen, day=day, what_if=screen.view.what_if if same else {})


def known_variable(screen: Screen, name: str) -> str:
    return current_value_of(screen.site.model_and_data, screen.forecast.day, name).variable.name


def numbers_in(action: Action, count: int) -> tuple[float, ...]:
    if len(action.numbers) < count:
        raise BloomwheelError("Click inside the plot.")
    return action.numbers[:count]
