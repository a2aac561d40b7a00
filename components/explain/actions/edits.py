"""Proposing, undoing and saving edits."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from components.explain.actions.common import (
    changed,
    known_variable,
    propose,
    require_editor,
    up_to_date,
    with_draft,
    with_edit,
)
from components.explain.controls import control
from components.explain.screen import Screen
from components.explain.view import Message
from models.errors import BloomwheelError, ConflictError
from models.forecast.edits import Edit
from workflows.forecast import edits
from workflows.forecast.open_site import open_site
from workflows.typed_values import parse_day

Day = Annotated[int, Field(ge=-50_000, le=100_000)]


@control
def distrust_variable(screen: Screen, variable: str) -> Screen:
    name = known_variable(screen, variable)
    return propose(changed(screen, variable=name, lit=True), Edit(0, variable=name))


@control
def tick_day(screen: Screen, day: Day, value: bool) -> Screen:
    ticked = set(screen.view.proposal.days if screen.view.proposal else ())
    return _propose_days(screen, ticked | {day} if value else ticked - {day})


@control
def lasso_days(screen: Screen, days: list[Day]) -> Screen:
    return _propose_days(screen, days)


@control
def choose_days(screen: Screen, first: str, last: str) -> Screen:
    start, end = sorted(map(parse_day, (first, last)))
    days = edits.training_days(screen.site.model_and_data)
    days = days[(days >= start) & (days <= end)]
    if not len(days):
        raise BloomwheelError("There is no training day between those dates.")
    return _propose_days(screen, days.tolist())


@control
def propose_trust(screen: Screen, value: Annotated[int, Field(ge=0, le=100)]) -> Screen:
    proposal = screen.view.proposal
    return changed(screen, proposal=proposal and replace(proposal, trust=value / 100))


@control
def adjust_by_hand(screen: Screen, factor: str) -> Screen:
    return with_edit(screen, edits.adjustment_of(screen.forecast, screen.view.horizon, factor))


@control
def restore_edit(screen: Screen, edit: Edit, version: int) -> Screen:
    """Take one saved edit back.

    It names the edit itself, so it restores no other after a colleague's save.
    """
    if edit.addresses and version != screen.view.version:
        raise BloomwheelError("That edit ended when the model was retrained.")
    restored = replace(edit, trust=1.0)
    edits.check_edit(screen.site.model_and_data, restored)
    return with_edit(screen, restored)


@control
def undo_edit(screen: Screen) -> Screen:
    draft, undone = screen.view.draft, screen.view.undone
    return with_draft(screen, draft[:-1], undone + draft[-1:])


@control
def redo_edit(screen: Screen) -> Screen:
    draft, undone = screen.view.draft, screen.view.undone
    return with_draft(screen, draft + undone[-1:], undone[:-1])


@control
def discard_draft(screen: Screen) -> Screen:
    """Redo brings the edits back."""
    return with_draft(screen, (), screen.view.undone + screen.view.draft[::-1])


@control
def save_draft(screen: Screen, reason: str, author: str = "", seen: int | None = None) -> Screen:
    """Save the draft's edits. `seen` is the length of the log that the form was drawn beside."""
    require_editor(screen)
    view, author = screen.view, screen.visitor.name or author
    if not view.draft:
        return screen
    seen, message = view.seen if seen is None else seen, None
    try:
        edits.save_edits(screen.home, screen.site, view.draft, seen, author, reason, view.token)
    except ConflictError as error:
        message = Message(str(error))
    screen = up_to_date(
        replace(screen, site=open_site(screen.home, view.site, target=view.target or ""))
    )
    return changed(screen, message, seen=len(screen.site.log))


def _propose_days(screen: Screen, days: Iterable[int]) -> Screen:
    if chosen := tuple(sorted(set(days))):
        edit = Edit(0, days=chosen)
        edits.check_edit(screen.site.model_and_data, edit)
        all_discounted = all(day in screen.overlay.days for day in chosen)
        return changed(screen, proposal=replace(edit, trust=1.0 if all_discounted else 0.0))
    if selected := screen.view.selected:
        return propose(changed(screen, rule=None), Edit(0, address=selected))
    return changed(screen, proposal=None)
