"""A site's alert levels, lab delays and recipients."""

from dataclasses import fields, replace
from itertools import zip_longest

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue

from components.api import status_of
from components.web.access import needs
from components.web.context import current_author, current_home, current_target
from components.web.forms import seen
from components.web.navigation import STEPS
from components.web.templating import page
from models.alerts.levels import AlertLevel, levels_for
from models.alerts.presets import PRESETS
from models.errors import BloomwheelError
from models.user_roles import Role
from workflows.alerts import levels
from workflows.alerts.levels import SiteSettings, TypedLevel, as_typed
from workflows.alerts.notice_log import notice_log, send_test, stop_trying, try_now
from workflows.alerts.recipients import add_recipients, remove_recipient, set_reminder_wait
from workflows.alerts.setup_steps import SetupStep, missing_steps
from workflows.alerts.suggested_levels import suggested_levels, suggested_rows
from workflows.data import lab_delays

routes = Blueprint("settings", __name__, url_prefix="/sites/<site>")


@routes.get("/setup")
def next_step(site: str) -> ResponseReturnValue:
    """Lead to the first thing that the site lacks. Data have a tab of their own."""
    first = next(iter(missing_steps(current_home(), site)), SetupStep.FORECAST)
    endpoint = STEPS[SetupStep.FORECAST if first is SetupStep.DATA or current_target() else first]
    return redirect(url_for(endpoint, site=site, target=current_target() or None))


@routes.get("/settings")
def show(site: str, problem: str = "", typed: list[TypedLevel] | None = None) -> str:
    home = current_home()
    settings, delays = levels.settings_of(home, site), lab_delays.delays_of(home, site)
    return page(
        "pages/settings.html",
        settings=settings,
        rows=_rows(settings, typed),
        presets={preset.framework: preset for preset in PRESETS},
        fits={preset: settings.suited_to(preset) for preset in PRESETS},
        suggestions=suggested_levels(home, site),
        max_hours=levels.MAX_HOURS,
        max_in_a_row=levels.MAX_IN_A_ROW,
        typed_days=dict(zip(*map(request.form.getlist, ("group", "days")), strict=False)),
        delays=delays,
        max_delay=lab_delays.MAX_DELAY_DAYS,
        problem=problem,
        saved=request.args.get("saved", "") if request.method == "GET" else "",
        described_levels=levels.described(settings.rows),
        described_delays=lab_delays.described(delays),
        suggested={e.variable.group: e.suggested for e in lab_delays.unset_delays(home, site)},
    )


@routes.post("/settings")
def change(site: str) -> ResponseReturnValue:
    """Save the levels or the lab delays.

    A framework's Add is a button of the levels' form, so what was typed there is saved too.
    """
    home, form, typed = current_home(), request.form, None
    try:
        if form.get("do") == "delays":
            delays = zip(form.getlist("group"), form.getlist("days"), strict=False)
            lab_delays.set_delays(
                home, site, {g: days for g, days in delays if days.strip()}, seen()
            )
        else:
            columns = [form.getlist(field.name) for field in fields(TypedLevel)]
            rows = [TypedLevel(*row) for row in zip_longest(*columns, fillvalue="")]
            typed = [
                row for place, row in enumerate(rows) if str(place) not in form.getlist("remove")
            ]
            typed = _adopting(site, typed, rows)
            typed += suggested_rows(home, site, form.getlist("suggestion"))
            framework = form.get("framework", "")
            preset = (
                (framework, form.get(f"measurement for {framework}", "")) if framework else None
            )
            levels.set_levels(home, site, typed, seen(), preset, current_author())
    except BloomwheelError as error:
        if typed is not None:
            typed = levels.with_colleagues_changes(levels.settings_of(home, site), typed, seen())
        return show(site, str(error), typed), status_of(error)[0]
    return redirect(url_for(".show", site=site, saved=form.get("do", "levels")), 303)


@routes.get("/settings/notices")
def notices(site: str, problem: str = "") -> str:
    log = notice_log(current_home(), site)
    return page("pages/notices.html", log=log, problem=problem, posted=request.form)


@routes.post("/settings/notices")
@needs(Role.ADMIN)
def change_notices(site: str) -> ResponseReturnValue:
    home, form, author = current_home(), request.form, current_author()
    try:
        if "remove" in form:
            remove_recipient(home, site, form.get("remove", 0, int), author)
        elif "stop" in form:
            stop_trying(home, site, form.get("stop", 0, int), author)
        elif form.get("do") == "wait":
            set_reminder_wait(home, site, form.get("minutes", ""))
        elif form.get("do") == "retry":
            try_now(home, site)
        else:
            is_test, address = form.get("do") == "test", form.get("address", "")
            if address.strip() or not is_test:
                is_second = form.get("list") == "second"
                add_recipients(home, site, form.get("channel", ""), address, is_second)
            if is_test:
                send_test(home, site, author)
    except BloomwheelError as error:
        return notices(site, str(error)), 400
    return redirect(url_for(".notices", site=site), 303)


def _adopting(site: str, kept: list[TypedLevel], rows: list[TypedLevel]) -> list[TypedLevel]:
    """Fill in the suggested action of the row whose Adopt was pressed."""
    place = request.form.get("adopt", -1, int)
    if not 0 <= place < len(rows):
        return kept
    action = levels.settings_of(current_home(), site).suggested_action(rows[place])
    return [
        replace(row, action=row.action or action) if row is rows[place] else row for row in kept
    ]


def _rows(settings: SiteSettings, typed: list[TypedLevel] | None) -> list[tuple[TypedLevel, str]]:
    """Return each row of the form with its framework.

    After a mistake, the rows are as they were typed.
    """
    target = settings.target
    is_for_lake = settings.lake and not levels_for(target, settings.own_levels)
    blank = replace(
        as_typed(AlertLevel("", 0, "", target)),
        threshold="",
        applies_to=levels.LAKE if is_for_lake else "",
    )
    if typed is not None:
        return [*((row, "") for row in typed if row.is_filled), (blank, "")]
    frameworks = [level.framework for level in settings.levels]
    return [*zip(settings.rows, frameworks, strict=True), (blank, "")]
