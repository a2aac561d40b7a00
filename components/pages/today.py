"""Today: every site, worst first."""

from flask import Blueprint, redirect, request
from flask.typing import ResponseReturnValue

from components.charts.samples_chart import chart_of_status
from components.web.context import current_home
from components.web.templating import page
from workflows.admin.first_start import remove_demo_sites
from workflows.admin.health import problems_of
from workflows.alerts.status_cache import site_statuses

routes = Blueprint("today", __name__)


def respond() -> str:
    return page(
        "pages/today.html",
        problems=problems_of(current_home()),
        cards=[(each, chart_of_status(each)) for each in site_statuses(current_home())],
    )


@routes.post("/remove-demo-sites")
def remove_demo() -> ResponseReturnValue:
    remove_demo_sites(current_home())
    return redirect(f"{request.script_root}/", 303)
