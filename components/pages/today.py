"""Today: every site, worst first."""

from flask import Blueprint, redirect, request
from flask.typing import ResponseReturnValue

from components.charts.samples_chart import chart_of_status
from components.web.context import current_home
from components.web.templating import page
from workflows.admin.first_start import remove_demo_sites
from workflows.admin.health import problems_of
from workflows.alerts.lake_status import by_lake
from workflows.alerts.status_cache import site_statuses
from workflows.sites import site_names

routes = Blueprint("today", __name__)


def respond() -> str:
    statuses = site_statuses(current_home())
    return page(
        "pages/today.html",
        problems=problems_of(current_home()),
        archived=site_names(current_home(), archived=True),
        statuses=statuses,
        lakes=by_lake(statuses),
        chart_of=chart_of_status,
    )


@routes.post("/remove-demo-sites")
def remove_demo() -> ResponseReturnValue:
    remove_demo_sites(current_home())
    return redirect(f"{request.script_root}/", 303)
