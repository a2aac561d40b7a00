"""What each thing that the user does makes of the view."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from urllib.parse import parse_qsl

import numpy as np

from components.explain import surface
from components.explain.screen import Screen
from components.explain.view import WHAT_IF_PREFIX, Action, Message, Tab
from models.errors import BloomwheelError, ConflictError
from models.explain import words
from models.explain.rules import split_at
from models.forecast.edits import Address, Edit, check_address
from workflows import editing, scenarios
from workflows.conditions import condition_of, require_possible, typed_number
from workflows.forecasting import forecast_on, neighbouring_sample, parse_day
from workflows.sites import open_site

Handler = Callable[[Screen, Action], Screen]
_HANDLERS: dict[str, Handler] = {}


def perform(screen: Screen, actions: Iterable[Action]) -> Screen:
    """An action that fails leaves the view as it was, with a message."""
    screen = _up_to_date(screen)
    for action in actions:
        try:
            if action.do not in _HANDLERS:
                raise BloomwheelError("This page is out of date. Reload it.")
            screen = _HANDLERS[action.do](screen, action)
        except BloomwheelError as error:
            screen = replace(screen, message=Message(str(error)))
    return screen


def _action(handler: Handler) -> Handler:
    _HANDLERS[handler.__name__] = handler
    return handler


def _with(screen: Screen, message: Message | None = None, **changes: object) -> Screen:
    return replace(screen, view=replace(screen.view, **changes), message=message or screen.message)  # type: ignore[arg-type]


def _up_to_date(screen: Screen) -> Screen:
    """Follow a retraining, and check what the browser sent."""
    view, site = screen.view, screen.site
    if view.version != site.basis.version.number:
        kept = tuple(edit for edit in view.draft if not edit.address)
        lost = words.count(len(view.draft) - len(kept), "unsaved edit")
        news = f"The model was retrained. {lost} to its old arcs no longer applied."
        screen = _with(
            screen,
            Message(news) if view.draft != kept else None,
            selected=None,
            focus=None,
            proposal=None,
            draft=kept,
            undone=(),
            version=site.basis.version.number,
        )
        view = screen.view
    for edit in (*view.draft, *view.undone, *filter(None, [view.proposal])):
        editing.check_edit(site.basis, edit)
    for address in filter(None, [view.selected, view.focus]):
        check_address(site.model, address)
    for name in filter(None, [view.variable, view.second_variable, *view.what_if]):
        condition = condition_of(site.basis, screen.forecast.day, name)
        if name in view.what_if:
            require_possible(condition, view.what_if[name])
    return screen if view.draft else _with(screen, seen=len(site.log))


# Moving about


@_action
def open_link(screen: Screen, action: Action) -> Screen:
    query = dict(parse_qsl(action.value.lstrip("?")))
    screen = horizon(screen, Action("horizon", query.get("days", "")))
    screen = day(screen, Action("day", value=query.get("day", "")))
    for key, text in query.items():
        if key.startswith(WHAT_IF_PREFIX):
            name = key.removeprefix(WHAT_IF_PREFIX)
            screen = _suppose(screen, name, typed_number(text))
    if "arc" in query:
        screen = select(screen, Action("select", query["arc"], "explain"))
    if query.get("model", str(screen.view.version)) != str(screen.view.version):
        return _with(
            screen, Message("This link was made with an earlier model, so its numbers may differ.")
        )
    return screen


@_action
def day(screen: Screen, action: Action) -> Screen:
    return _on_day(screen, parse_day(action.value) if action.value else None)


@_action
def step(screen: Screen, action: Action) -> Screen:
    forward = action.key == "next"
    return _on_day(screen, neighbouring_sample(screen.site.basis, screen.forecast.day, forward))


def _on_day(screen: Screen, day: int | None) -> Screen:
    """What-ifs belong to their day, so they do not follow to another."""
    forecast = forecast_on(screen.site.basis, day, screen.site.saved, {})
    same = forecast.day == screen.forecast.day
    return _with(screen, day=day, what_if=screen.view.what_if if same else {})


@_action
def horizon(screen: Screen, action: Action) -> Screen:
    days = 14 if action.key == "14" else 7
    if days == screen.view.horizon:
        return screen
    return _with(screen, horizon=days, selected=None, focus=None, proposal=None)


@_action
def tab(screen: Screen, action: Action) -> Screen:
    return _with(screen, tab=Tab.__members__.get(action.key, Tab.DRIVERS))


@_action
def outline(screen: Screen, action: Action) -> Screen:
    return _with(screen, outline=action.key == "on")


@_action
def select(screen: Screen, action: Action) -> Screen:
    """A click on the wheel also opens the rule. A click inside a tab stays in that tab."""
    if not action.key:
        return _with(screen, selected=None, proposal=None, lit=False)
    address = _address(screen, action.key)
    split = split_at(screen.forecaster, address)
    screen = _with(
        screen,
        selected=address,
        rule_page=0,
        lit=False,
        variable=split.input.variable if split else screen.view.variable,
        tab=Tab.RULE if action.value == "explain" else screen.view.tab,
    )
    return _propose(screen, Edit(0, address=address))


@_action
def focus(screen: Screen, action: Action) -> Screen:
    return _with(screen, focus=_address(screen, action.key).of_tree if action.key else None)


@_action
def rule_page(screen: Screen, action: Action) -> Screen:
    return _with(screen, rule_page=max(screen.view.rule_page + (action.key == "older") * 2 - 1, 0))


def _address(screen: Screen, text: str) -> Address:
    address = Address.parse(text)
    check_address(screen.site.model, address)
    if address.horizon != screen.view.horizon:
        raise BloomwheelError(f"That arc belongs to the {address.horizon}-day forecast.")
    return address


# What-ifs


@_action
def variable(screen: Screen, action: Action) -> Screen:
    name = _known(screen, action.key or action.value)
    again = screen.view.lit and screen.view.variable == name
    return _with(screen, variable=name, lit=not again)


@_action
def second_variable(screen: Screen, action: Action) -> Screen:
    return _with(screen, second_variable=_known(screen, action.value))


@_action
def type_value(screen: Screen, action: Action) -> Screen:
    name = _known(screen, action.key)
    try:
        return _with(_suppose(screen, name, typed_number(action.value)), variable=name)
    except BloomwheelError as error:
        return _with(screen, Message(str(error), variable=name, typed=action.value))


@_action
def slide(screen: Screen, action: Action) -> Screen:
    name = _known(screen, action.key)
    value = screen.axis_of(name).rounded(_numbers(action, 1)[0])
    return _with(_suppose(screen, name, value), variable=name)


@_action
def point_at_dependence(screen: Screen, action: Action) -> Screen:
    return _point(screen, screen.variable.name, _numbers(action, 1)[0])


@_action
def point_at_surface(screen: Screen, action: Action) -> Screen:
    pair = surface.pair_of(screen)
    for name, position in zip(pair, _numbers(action, 2), strict=True):
        screen = _point(screen, name, position)
    return _with(screen, second_variable=pair[1])


@_action
def reset(screen: Screen, action: Action) -> Screen:
    what_if = screen.view.what_if
    kept = {name: value for name, value in what_if.items() if action.key and name != action.key}
    return _with(screen, what_if=kept)


@_action
def save_scenario(screen: Screen, action: Action) -> Screen:
    name = action.form.get("name", "")
    scenarios.save_scenario(
        screen.home, screen.site, name, screen.forecast.day, screen.view.what_if
    )
    return _with(screen, Message(f"Saved the scenario “{name.strip()}”.", is_problem=False))


@_action
def open_scenario(screen: Screen, action: Action) -> Screen:
    scenario = scenarios.saved_scenarios(screen.home, screen.site).get(action.key)
    if scenario is None:
        raise BloomwheelError("That scenario has been removed.")
    return _with(_on_day(screen, scenario.day), what_if=scenario.what_if)


@_action
def compare_scenario(screen: Screen, action: Action) -> Screen:
    return _with(screen, compared=None if action.key == screen.view.compared else action.key)


@_action
def remove_scenario(screen: Screen, action: Action) -> Screen:
    scenarios.remove_scenario(screen.home, screen.site, action.key)
    return screen


def _known(screen: Screen, name: str) -> str:
    return condition_of(screen.site.basis, screen.forecast.day, name).variable.name


def _numbers(action: Action, count: int) -> tuple[float, ...]:
    if len(action.numbers) < count:
        raise BloomwheelError("Click inside the plot.")
    return action.numbers[:count]


def _point(screen: Screen, name: str, position: float) -> Screen:
    return _suppose(screen, name, screen.plot_axis_of(name).rounded(position))


def _suppose(screen: Screen, name: str, value: float) -> Screen:
    condition = condition_of(screen.site.basis, screen.forecast.day, name)
    what_if = {**screen.view.what_if, name: require_possible(condition, value)}
    if condition.fresh and value == condition.value:
        del what_if[name]
    return _with(screen, what_if=what_if)


# Edits


@_action
def doubt_variable(screen: Screen, action: Action) -> Screen:
    name = _known(screen, action.key)
    return _propose(_with(screen, variable=name, lit=True), Edit(0, variable=name))


@_action
def tick_day(screen: Screen, action: Action) -> Screen:
    ticked = set(screen.view.proposal.days if screen.view.proposal else ())
    return _propose_days(screen, ticked ^ {parse_day(action.key)})


@_action
def lasso_days(screen: Screen, action: Action) -> Screen:
    return _propose_days(screen, map(int, action.numbers))


@_action
def range_of_days(screen: Screen, action: Action) -> Screen:
    first, last = sorted(parse_day(action.form.get(end, "")) for end in ("first", "last"))
    days = editing.training_days(screen.site.basis)
    days = days[(days >= first) & (days <= last)]
    if not len(days):
        raise BloomwheelError("There is no training day between those dates.")
    return _propose_days(screen, days.tolist())


@_action
def trust(screen: Screen, action: Action) -> Screen:
    if screen.view.proposal is None:
        return screen
    share = float(np.clip(round(_numbers(action, 1)[0]), 0, 100)) / 100
    return _with(screen, proposal=replace(screen.view.proposal, trust=share))


@_action
def make_edit(screen: Screen, action: Action) -> Screen:
    edit = screen.view.proposal
    if edit is None or screen.proposed.overlay == screen.forecast.overlay:
        return screen
    return _propose(_drafted(screen, edit), edit)


@_action
def restore(screen: Screen, action: Action) -> Screen:
    """Restore one of the edits in force, by its place among them."""
    for place, edit in enumerate(screen.forecast.overlay.as_edits()):
        if str(place) == action.key:
            return _repropose(_drafted(screen, replace(edit, trust=1.0)))
    return screen


@_action
def undo(screen: Screen, action: Action) -> Screen:
    draft, undone = screen.view.draft, screen.view.undone
    return _repropose(_with(screen, draft=draft[:-1], undone=undone + draft[-1:]))


@_action
def redo(screen: Screen, action: Action) -> Screen:
    draft, undone = screen.view.draft, screen.view.undone
    return _repropose(_with(screen, draft=draft + undone[-1:], undone=undone[:-1]))


@_action
def discard(screen: Screen, action: Action) -> Screen:
    """Redo brings the edits back."""
    view = screen.view
    return _repropose(_with(screen, draft=(), undone=view.undone + view.draft[::-1]))


@_action
def save(screen: Screen, action: Action) -> Screen:
    view, form = screen.view, action.form
    author, reason = form.get("author", ""), form.get("reason", "")
    try:
        entry = editing.save_edits(screen.home, screen.site, view.draft, view.seen, author, reason)
    except ConflictError as error:
        screen = _up_to_date(replace(screen, site=open_site(screen.home, view.site)))
        return _with(screen, Message(str(error)), seen=len(screen.site.log))
    done = Message("Saved. Everyone now sees these edits.", is_problem=False)
    screen = replace(screen, site=open_site(screen.home, view.site))
    return _with(screen, done, draft=(), undone=(), seen=entry.revision)


def _drafted(screen: Screen, edit: Edit) -> Screen:
    if len(screen.view.draft) >= editing.MAX_DRAFT:
        raise BloomwheelError(f"A draft holds up to {editing.MAX_DRAFT} edits. Save these first.")
    return _with(screen, draft=(*screen.view.draft, edit), undone=())


def _propose(screen: Screen, about: Edit) -> Screen:
    """Offer to prune what is fully trusted, and to restore what is not."""
    trusted = screen.site.saved.after(screen.view.draft).trust_in(about) > 0.999
    return _with(screen, proposal=replace(about, trust=0.0 if trusted else 1.0))


def _repropose(screen: Screen) -> Screen:
    return _propose(screen, screen.view.proposal) if screen.view.proposal else screen


def _propose_days(screen: Screen, days: Iterable[int]) -> Screen:
    if chosen := tuple(sorted(set(days))):
        edit = Edit(0, days=chosen)
        editing.check_edit(screen.site.basis, edit)
        overlay = screen.site.saved.after(screen.view.draft)
        all_doubted = all(day in overlay.days for day in chosen)
        return _with(screen, proposal=replace(edit, trust=float(all_doubted)))
    selected = screen.view.selected
    return _propose(screen, Edit(0, address=selected)) if selected else _with(screen, proposal=None)
