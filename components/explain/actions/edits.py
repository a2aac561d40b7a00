"""Proposing, making, undoing and saving edits."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from components.explain.actions.dispatch import (
    action_handler,
    changed,
    known_variable,
    numbers_in,
    require_editor,
    up_to_date,
)
from components.explain.screen import Screen
from components.explain.view import Action, Message
from models.errors import BloomwheelError, ConflictError
from models.forecast.edits import Edit
from workflows.forecast import edits
from workflows.forecast.open_site import open_site
from workflows.typed_values import parse_day


@action_handler
def doubt_variable(screen: Screen, action: Action) -> Screen:
    name = known_variable(screen, action.key)
    return propose(changed(screen, variable=name, lit=True), Edit(0, variable=name))


@action_handler
def tick_day(screen: Screen, action: Action) -> Screen:
    ticked = set(screen.view.proposal.days if screen.view.proposal else ())
    return _propose_days(screen, ticked ^ {parse_day(action.key)})


@action_handler
def lasso_days(screen: Screen, action: Action) -> Screen:
    return _propose_days(screen, map(int, action.numbers))


@action_handler
def range_of_days(screen: Screen, action: Action) -> Screen:
    first, last = sorted(parse_day(action.form.get(end, "")) for end in ("first", "last"))
    days = edits.training_days(screen.site.model_and_data)
    days = days[(days >= first) & (days <= last)]
    if not len(days):
        raise BloomwheelError("There is no training day between those dates.")
    return _propose_days(screen, days.tolist())


@action_handler
def trust(screen: Screen, action: Action) -> Screen:
    if screen.view.proposal is None:
        return screen
    share = float(np.clip(round(numbers_in(action, 1)[0]), 0, 100)) / 100
    return changed(screen, proposal=replace(screen.view.proposal, trust=share))


@action_handler
def make_edit(screen: Screen, action: Action) -> Screen:
    edit = screen.view.proposal
    if edit is None or screen.proposed.overlay == screen.forecast.overlay:
        return screen
    return propose(_drafted(screen, edit), edit)


@action_handler
def restore(screen: Screen, action: Action) -> Screen:
    """Restore one of the edits in force, by its place among them."""
    for place, edit in enumerate(screen.forecast.overlay.as_edits()):
        if str(place) == action.key:
            return _repropose(_drafted(screen, replace(edit, trust=1.0)))
    return screen


@action_handler
def undo(screen: Screen, action: Action) -> Screen:
    draft, undone = screen.view.draft, screen.view.undone
    return _repropose(changed(screen, draft=draft[:-1], undone=undone + draft[-1:]))


@action_handler
def redo(screen: Screen, action: Action) -> Screen:
    draft, undone = screen.view.draft, screen.view.undone
    return _repropose(changed(screen, draft=draft + undone[-1:], undone=undone[:-1]))


@action_handler
def discard(screen: Screen, action: Action) -> Screen:
    """Redo brings the edits back."""
    view = screen.view
    return _repropose(changed(screen, draft=(), undone=view.undone + view.draft[::-1]))


@action_handler
def save(screen: Screen, action: Action) -> Screen:
    require_editor(screen)
    view, form = screen.view, action.form
    author, reason = screen.visitor.name or form.get("author", ""), form.get("reason", "")
    try:
        entry = edits.save_edits(screen.home, screen.site, view.draft, view.seen, author, reason)
    except ConflictError as error:
        screen = up_to_date(replace(screen, site=open_site(screen.home, view.site)))
        return changed(screen, Message(str(error)), seen=len(screen.site.log))
    done = Message("Saved. Everyone now sees these edits.", is_problem=False)
    screen = replace(screen, site=open_site(screen.home, view.site))
    return changed(screen, done, draft=(), undone=(), seen=entry.revision)


def _drafted(screen: Screen, edit: Edit) -> Screen:
    if len(screen.view.draft) >= edits.MAX_DRAFT:
        raise BloomwheelError(f"A draft holds up to {edits.MAX_DRAFT} edits. Save these first.")
    return changed(screen, draft=(*screen.view.draft, edit), undone=())


def propose(screen: Screen, about: Edit) -> Screen:
    """Offer to prune what is fully trusted, and to restore what is not."""
    trusted = screen.site.saved.after(screen.view.draft).trust_in(about) > 0.999
    return changed(screen, proposal=replace(about, trust=0.0 if trusted else 1.0))


def _repropose(screen: Screen) -> Screen:
    return propose(screen, screen.view.proposal) if screen.view.proposal else screen


def _propose_days(screen: Screen, days: Iterable[int]) -> Screen:
    if chosen := tuple(sorted(set(days))):
        edit = Edit(0, days=chosen)
        edits.check_edit(screen.site.model_and_data, edit)
        overlay = screen.site.saved.after(screen.view.draft)
        all_discounted = all(day in overlay.days for day in chosen)
        return changed(screen, proposal=replace(edit, trust=1.0 if all_discounted else 0.0))
    selected = screen.view.selected
    if selected:
        return propose(screen, Edit(0, address=selected))
    return changed(screen, proposal=None)
