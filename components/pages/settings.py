"""A site's alert levels, recipients, lab delays and embed links."""

from dataclasses import fields, replace
from itertools import zip_longest

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue

from components.web.access import is_single_user, needs
from components.web.context import current_author, current_home
from components.web.templating import page
from models.alerts.levels import AlertLevel
from models.alerts.presets import PRESETS
from models.errors import BloomwheelError
from models.explain import words
from models.user_roles import Role
from workflows.admin import keys
from workflows.alerts import levels
from workflows.alerts.levels import SiteSettings, TypedLevel
from workflows.alerts.notice_log import notice_log, send_test, stop_trying, try_now
from workflows.alerts.recipients import add_recipients, remove_recipient
from workflows.data import lab_delays

routes = Blueprint("settings", __name__, url_prefix="/sites/<site>/settings")


@routes.get("")
def show(
    site: str,
    problem: str = "",
    typed: list[TypedLevel] | None = None,
    new_key: str = "",
    notice_problem: str = "",
) -> str:
    home = current_home()
    settings = levels.settings_of(home, site)
    return page(
        "pages/settings.html",
        settings=settings,
        rows=_rows(settings, typed),
        presets={preset.framework: preset for preset in PRESETS},
        max_in_a_row=levels.MAX_IN_A_ROW,
        log=notice_log(home, site),
        notice_problem=notice_problem,
        posted=request.form,
        delays=lab_delays.delays_of(home, site),
        max_delay=lab_delays.MAX_DELAY_DAYS,
        problem=problem,
        saved=request.args.get("saved", "") if request.method == "GET" else "",
        links=keys.keys_of(home, site_name=site),
        new_key=new_key,
        single_user=is_single_user(),
        parents=home.settings.frame_parents,
    )


@routes.post("")
def change(site: str) -> ResponseReturnValue:
    form, typed = request.form, None
    if form.get("do") == "levels":
        columns = {field.name: form.getlist(field.name) for field in fields(TypedLevel)}
        typed = [TypedLevel(*row) for row in zip_longest(*columns.values(), fillvalue="")]
    try:
        _save(site, typed)
    except BloomwheelError as error:
        return show(site, str(error), typed), 400
    return redirect(url_for(".show", site=site, saved=form.get("do")), 303)


@routes.post("/notices")
@needs(Role.ADMIN)
def change_notices(site: str) -> ResponseReturnValue:
    home, form, author = current_home(), request.form, current_author()
    try:
        if "remove" in form:
            remove_recipient(home, site, form.get("remove", 0, int), author)
        elif "stop" in form:
            stop_trying(home, site, form.get("stop", 0, int), author)
        elif form.get("do") == "test":
            send_test(home, site, author)
        elif form.get("do") == "retry":
            try_now(home, site)
        else:
            add_recipients(home, site, form.get("channel", ""), form.get("address", ""))
    except BloomwheelError as error:
        return show(site, notice_problem=str(error)), 400
    return redirect(url_for(".show", site=site, _anchor="notices"), 303)


def _save(site: str, typed: list[TypedLevel] | None) -> None:
    home, form = current_home(), request.form
    if typed is not None:
        removed = form.getlist("remove")
        kept = [row for place, row in enumerate(typed) if str(place) not in removed]
        levels.set_levels(home, site, kept)
    elif form.get("do") == "preset":
        levels.add_preset(home, site, form["framework"], form["variable"])
    else:
        delays = dict(zip(form.getlist("group"), form.getlist("days"), strict=False))
        lab_delays.set_delays(home, site, delays)


def _rows(settings: SiteSettings, typed: list[TypedLevel] | None) -> list[tuple[TypedLevel, str]]:
    """Each row of the form with its framework. After a mistake, the rows are as they were typed."""
    if typed is not None:
        return [(row, "") for row in typed]
    blank = replace(_as_typed(AlertLevel("", 0, "", settings.target)), threshold="")
    return [*((_as_typed(level), level.framework) for level in settings.levels), (blank, "")]


def _as_typed(level: AlertLevel) -> TypedLevel:
    return TypedLevel(
        name=level.name,
        threshold=words.number(level.threshold, 12),
        variable=level.variable,
        action=level.action,
        trigger_percent=f"{level.trigger_chance * 100:.0f}",
        samples_in_a_row=str(level.samples_in_a_row),
    )
