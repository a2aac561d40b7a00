"""A site's overview: its alarms, its results and forecast, the lake this week, and its log."""

import re
from collections.abc import Sequence

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue

from components.api import status_of
from components.charts.site_charts import chart_of_status
from components.data import charts
from components.web.context import current_author, current_home
from components.web.looks import note_after_answering
from components.web.templating import page
from models.errors import BloomwheelError
from models.record import Variable
from models.site_log import EVENTS, Event
from workflows import site_log
from workflows.alerts.answer_alarms import answer_alarms
from workflows.alerts.status_cache import cached_status
from workflows.data.gates import pigment_profiles

routes = Blueprint("overview", __name__, url_prefix="/sites/<site>")
_PROFILE_DAYS = 90
_ID = re.compile("[0-9]{1,9}")


@routes.get("")
def show(site: str, problem: str = "") -> str:
    home, before = current_home(), request.args.get("before", None, int)
    site_status = cached_status(home, site)
    entries, older = site_log.log_page(home, site, before)
    events = site_log.events_of(home, site)
    note_after_answering([site_status], in_full=True)
    return page(
        "pages/overview.html",
        chart=chart_of_status(site_status, events),
        chart_of=chart_of_status,
        site_status=site_status,
        depths=_depths(site, events) if site_status.gates else None,
        entries=entries,
        described=site_log.described,
        loggable=[*site_log.WRITTEN, *EVENTS],
        withdrawable=site_log.WITHDRAWABLE,
        before=before,
        older=older,
        problem=problem,
        typed=request.form,
    )


def _depths(
    site: str, events: Sequence[Event]
) -> tuple[Variable, charts.DepthProfile, charts.Timeline] | None:
    """Return the chart of depth against time, for the weeks up to the latest profile."""
    if not (pigment := pigment_profiles(current_home(), site)):
        return None
    variable, profiles = pigment
    recent = [day for day in profiles if day > max(profiles) - _PROFILE_DAYS]
    span = charts.Span(min(*recent, max(recent) - 14), max(recent))
    profile = charts.profile(profiles, span)
    timeline = charts.timeline(span, events)
    return (variable, profile, timeline) if profile else None


@routes.post("/alarms")
def answer(site: str) -> ResponseReturnValue:
    form = request.form
    reply, *chosen = form.get("reply", "").split(" ")
    shown = (value.partition(" ") for value in form.getlist("alarm"))
    seen = {int(key): version for key, _, version in shown if key in chosen and _ID.fullmatch(key)}
    author = current_author() or form.get("author", "")
    try:
        answer_alarms(current_home(), site, seen, reply, author, form.get("note", ""))
    except BloomwheelError as error:
        return show(site, str(error)), status_of(error)[0]
    is_from_today = request.args.get("back") == "today"
    return redirect(
        f"{request.script_root}/" if is_from_today else url_for(".show", site=site), 303
    )


@routes.post("/log")
def change_log(site: str) -> ResponseReturnValue:
    home, form = current_home(), request.form
    try:
        if "withdraw" in form:
            site_log.withdraw_entry(home, site, form.get("withdraw", 0, int))
        else:
            what, day, text = (form.get(name, "") for name in ("what", "day", "text"))
            site_log.add_entry(
                home, site, what, day, text, current_author() or form.get("author", "")
            )
    except BloomwheelError as error:
        return show(site, str(error)), status_of(error)[0]
    return redirect(url_for(".show", site=site, _anchor="log"), 303)
