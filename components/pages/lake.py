"""A lake's page and its briefing: all of its sites on one time axis and one scale."""

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue

from components.api import status_of
from components.charts.site_charts import chart_of_sites
from components.web.context import current_author, current_home
from components.web.templating import page
from models.errors import BloomwheelError
from workflows.alerts.lake_status import lake_status
from workflows.issued import lake_briefing
from workflows.places.lake_settings import settings_of_lake
from workflows.places.moves import rename_lake

routes = Blueprint("lake", __name__, url_prefix="/lakes/<lake>")
_SEEN = "seen at "


@routes.get("")
def show(lake: str) -> str:
    return page(
        "pages/lake.html", status=lake_status(current_home(), lake), chart_of=chart_of_sites
    )


@routes.get("/briefing")
def briefing(lake: str, problem: str = "") -> str:
    if numbers := request.args.getlist("issued", int):
        found = lake_briefing.issued_briefing(current_home(), lake, numbers)
    else:
        found = lake_briefing.draft_briefing(current_home(), lake, request.form.get("text", ""))
    return page(
        "pages/lake_briefing.html",
        briefing=found,
        chart_of=chart_of_sites,
        earlier=lake_briefing.issued_briefings(current_home(), lake),
        seen_prefix=_SEEN,
        problem=problem,
        typed=request.form,
    )


@routes.post("/briefing")
def issue(lake: str) -> ResponseReturnValue:
    form = request.form
    seen = {name.removeprefix(_SEEN): form[name] for name in form if name.startswith(_SEEN)}
    author, text = current_author() or form.get("author", ""), form.get("text", "")
    try:
        numbers = lake_briefing.issue_briefing(current_home(), lake, seen, author, text)
    except BloomwheelError as error:
        return briefing(lake, str(error)), status_of(error)[0]
    return redirect(url_for(".briefing", lake=lake, issued=numbers[0]), 303)


@routes.get("/settings")
def settings(lake: str, problem: str = "") -> str:
    own = settings_of_lake(current_home(), lake)
    return page("pages/lake_settings.html", settings=own, problem=problem, typed=request.form)


@routes.post("/settings")
def rename(lake: str) -> ResponseReturnValue:
    try:
        name = rename_lake(current_home(), lake, request.form.get("name", ""), current_author())
    except BloomwheelError as error:
        return settings(lake, str(error)), status_of(error)[0]
    return redirect(url_for(".settings", lake=name), 303)
