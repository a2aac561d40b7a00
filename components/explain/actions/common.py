"""The steps that controls share."""

import secrets
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from components.explain.screen import Screen
from components.explain.view import Message, Tab
from models import words
from models.errors import BloomwheelError, ForbiddenError
from models.explain.leading_rules import DayRule
from models.explain.rules import split_at, typical_arc
from models.forecast.edits import Address, Edit, Overlay, check_address
from models.user_roles import Role
from workflows.forecast import edits
from workflows.forecast.current_values import current_value_of, require_possible
from workflows.forecast.predict import forecast_on

SAVED = Message("Saved. Everyone now sees these edits.", is_problem=False)
Trust = Annotated[float, Field(ge=0, le=1)]


def changed(screen: Screen, message: Message | None = None, **changes: Any) -> Screen:
    return replace(screen, view=replace(screen.view, **changes), message=message or screen.message)


def require_editor(screen: Screen) -> None:
    if not screen.visitor.may(Role.EDITOR):
        raise ForbiddenError("You can try anything here, but only an editor can save.")


def up_to_date(screen: Screen) -> Screen:
    """Drop what no longer applies, after a retraining or an undone import, and say so."""
    screen = _without_what_was_saved(screen)
    view, site = screen.view, screen.site
    is_retrained = view.version != site.version.number

    def applies(edit: Edit) -> bool:
        is_of_old_arcs = is_retrained and edit.addresses
        return not is_of_old_arcs and _passes(edits.check_edit, site.model_and_data, edit)

    def if_there(address: Address | None) -> Address | None:
        if not address or is_retrained or address.horizon != view.horizon:
            return None
        return address if _passes(check_address, site.model, address) else None

    draft, news = tuple(filter(applies, view.draft)), []
    if lost := len(view.draft) - len(draft):
        cause = "The model was retrained" if is_retrained else "The site’s data have changed"
        news.append(f"{cause}. {words.count(lost, 'unsaved edit')} no longer applied.")
    day = view.day
    if day is not None and not _passes(forecast_on, site.model_and_data, day, Overlay(), {}):
        news.append(f"There is no longer a forecast for {words.day_name(day)}.")
        day = None
    screen = changed(
        screen,
        version=site.version.number,
        day=day,
        selected=if_there(view.selected),
        rule=view.rule if if_there(view.selected) else None,
        focus=if_there(view.focus),
        variable=view.variable if view.variable in site.variables else None,
        second_variable=view.second_variable if view.second_variable in site.variables else None,
        proposal=view.proposal if view.proposal and applies(view.proposal) else None,
        draft=draft,
        undone=tuple(filter(applies, view.undone)),
        seen=view.seen if draft else len(site.log),
    )
    screen = with_what_if(screen, view.what_if)
    return changed(screen, Message(" ".join(news))) if news else screen


def _without_what_was_saved(screen: Screen) -> Screen:
    """Drop a draft that has already been saved.

    A save can go through and its answer be lost. The log then holds the draft's token.
    """
    view = screen.view
    for seen, entry in enumerate(screen.site.log if view.token else (), 1):
        if entry.token == view.token:
            rest = tuple(edit for edit in view.draft if edit not in entry.edits)
            token = secrets.token_hex(16) if rest else ""
            return changed(screen, SAVED, draft=rest, undone=(), token=token, seen=seen)
    return screen


def with_what_if(screen: Screen, values: dict[str, float]) -> Screen:
    """Set a what-if, without the values that can no longer be set, which a message names."""
    what_if = {
        name: value for name, value in values.items() if _passes(_possible, screen, name, value)
    }
    gone = words.listed([name.replace("_", " ") for name in values if name not in what_if])
    message = Message(f"The what-if on {gone} no longer applies to this site.") if gone else None
    return changed(screen, message, what_if=what_if)


def suppose(screen: Screen, name: str, value: float) -> Screen:
    current = current_value_of(screen.site.model_and_data, screen.day, name)
    what_if = {**screen.view.what_if, name: require_possible(current, value)}
    if current.fresh and value == current.value:
        del what_if[name]
    return changed(screen, what_if=what_if)


def on_day(screen: Screen, day: int | None) -> Screen:
    """Move the screen to another day.

    What-ifs and leading rules belong to their day, so they do not follow to another.
    """
    if forecast_on(screen.site.model_and_data, day, Overlay(), {}).day == screen.day:
        return changed(screen, day=day)
    screen = changed(screen, day=day, what_if={})
    is_of_rule = screen.view.rule is not None
    return with_selection(screen, screen.view.selected, False) if is_of_rule else screen


def known_variable(screen: Screen, name: str) -> str:
    return current_value_of(screen.site.model_and_data, screen.day, name).variable.name


def address_in(screen: Screen, text: str) -> Address | None:
    if not text:
        return None
    address = Address.parse(text)
    check_address(screen.site.model, address)
    if address.horizon != screen.view.horizon:
        raise BloomwheelError(f"That arc belongs to the {address.horizon}-day forecast.")
    return address


def day_rule(screen: Screen, number: int) -> DayRule:
    for rule in screen.day_rules:
        if rule.number == number:
            return rule
    raise BloomwheelError("That rule no longer moves this forecast.")


def with_selection(screen: Screen, address: Address | None, explain: bool) -> Screen:
    view = screen.view
    if address is None:
        return changed(screen, selected=None, rule=None, proposal=None, lit=False)
    split = split_at(screen.meta_ensemble, address)
    # In the outline, the marks of a lit variable are how one finds the way to its arcs.
    lit = view.lit and view.outline
    screen = changed(
        screen,
        selected=address,
        rule=None,
        rule_page=0,
        lit=lit,
        variable=split.input.variable if split and not lit else view.variable,
        tab=Tab.RULE if explain else view.tab,
    )
    return propose(screen, Edit(0, address=address))


def with_rule(screen: Screen, number: int) -> Screen:
    rule = day_rule(screen, number)
    screen = with_selection(screen, typical_arc(screen.meta_ensemble, rule.arcs_met), explain=True)
    return propose(changed(screen, rule=number), rule.edit)


def with_edit(screen: Screen, edit: Edit) -> Screen:
    """Put an edit in the draft, unless it would change nothing."""
    if screen.overlay.after([edit]) == screen.overlay:
        return screen
    if len(screen.view.draft) >= edits.MAX_DRAFT:
        raise BloomwheelError(f"A draft holds up to {edits.MAX_DRAFT} edits. Save these first.")
    return with_draft(screen, (*screen.view.draft, edit), undone=())


def with_draft(screen: Screen, draft: tuple[Edit, ...], undone: tuple[Edit, ...]) -> Screen:
    screen = changed(
        screen,
        draft=draft,
        undone=undone[-edits.MAX_DRAFT :],
        token=screen.view.token or secrets.token_hex(16),
    )
    return propose(screen, screen.view.proposal) if screen.view.proposal else screen


def propose(screen: Screen, about: Edit) -> Screen:
    """Offer to prune what is fully trusted, and to restore what is not."""
    trusted = screen.overlay.trust_in(about) > 0.999
    return changed(screen, proposal=replace(about, trust=0.0 if trusted else 1.0))


def _possible(screen: Screen, name: str, value: float) -> None:
    require_possible(current_value_of(screen.site.model_and_data, screen.day, name), value)


def _passes(check: Callable[..., object], *arguments: object) -> bool:
    try:
        check(*arguments)
    except BloomwheelError:
        return False
    return True
