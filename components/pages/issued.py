"""The briefing, and the permanent record of issued forecasts."""

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue

from components.api import status_of
from components.charts.site_charts import chart_of_status
from components.pages.audit_export import audit_zip, briefing_file
from components.web.context import current_author, current_home, current_target
from components.web.downloads import attachment
from components.web.templating import page
from models.days import to_date
from models.errors import BloomwheelError
from models.forecast.target import HORIZONS
from models.site_log import Entry
from workflows.issued import issue
from workflows.issued.affected import affected_by
from workflows.issued.corrections import (
    CorrectedBy,
    Correction,
    by_cause,
    corrected_since,
    corrections_of,
)
from workflows.issued.history import history_in_full, issued_history, period, tally
from workflows.issued.look_back import known_on

routes = Blueprint("issued", __name__, url_prefix="/sites/<site>")
_LISTED = 60


@routes.get("/briefing")
def briefing(site: str, problem: str = "") -> ResponseReturnValue:
    """Show an issued briefing, or else what would be issued now."""
    home, number = current_home(), request.args.get("issued", None, int)
    decisions: list[Entry] = []
    corrections: list[Correction] = []
    if number is None:
        issued = issue.draft_briefing(home, site, request.form.get("text", ""))
    else:
        issued, decisions = issue.find_issued(home, site, number)
        corrections = corrected_since(issued, corrections_of(home, site))
    if "download" in request.args:
        name = f"{site} briefing {to_date(issued.day)}.html"
        return attachment(briefing_file(issued, decisions, corrections).encode(), name)
    return page(
        "pages/briefing.html",
        issued=issued,
        decisions=decisions,
        chart=chart_of_status(issued.briefing.site_status),
        corrections=corrections,
        problem=problem,
        typed=request.form,
    )


@routes.post("/briefing")
def issue_or_note(site: str) -> ResponseReturnValue:
    if "download" in request.args:  # a draft, with the recommendation that is typed beside it
        return briefing(site)
    home, form, number = current_home(), request.form, request.args.get("issued", None, int)
    author, text = current_author() or form.get("author", ""), form.get("text", "")
    try:
        if number is None:
            number = issue.issue(home, site, author, text, form.get("seen", ""))
        else:
            issue.note_decision(home, site, number, author, text)
    except BloomwheelError as error:
        status, message = status_of(error)
        return briefing(site, message), status  # type: ignore[return-value]
    return redirect(url_for(".briefing", site=site, issued=number), 303)


@routes.get("/issued")
def history(site: str) -> ResponseReturnValue:
    first, last = request.args.get("from", ""), request.args.get("to", "")
    if "export" in request.args:
        content = audit_zip(current_home(), site, *period(first, last))
        return attachment(content, f"{site} audit {first or 'start'} to {last or 'now'}.zip")
    home = current_home()
    first_day, last_day = period(first, last)
    found = issued_history(home, site, first_day, last_day, current_target())
    listed = history_in_full(home, site, first_day, last_day, _LISTED, current_target())
    tallies = {horizon: each for horizon in HORIZONS if (each := tally(found, horizon))}
    every = corrections_of(home, site) if found else []
    return page(
        "pages/issued.html",
        listed=listed,
        corrected={each.issued.id for each in listed if corrected_since(each.issued, every)},
        count=len(found),
        tallies=tallies,
        corrections=list(by_cause(reversed(every)).values())[:_LISTED],
        first=first,
        last=last,
    )


@routes.get("/issued/known")
def known(site: str) -> str:
    return page(
        "pages/look_back.html", known=known_on(current_home(), site, request.args.get("day", ""))
    )


@routes.get("/issued/corrections/<int:key>")
def affected(site: str, key: int) -> str:
    asked = {"undone": CorrectedBy.UNDO, "excluded": CorrectedBy.EXCLUSION}
    by = next((asked[name] for name in request.args if name in asked), CorrectedBy.IMPORT)
    corrections = by_cause(corrections_of(current_home(), site)).get((key, by), [])[::-1]
    found = affected_by(current_home(), site, corrections)
    return page("pages/affected.html", key=key, by=by, corrections=corrections, affected=found)
