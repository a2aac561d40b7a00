"""Model: train, review new branches, and go back to an earlier version."""

from typing import Any

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue

from components.api import status_of
from components.charts.site_charts import chart_of_samples
from components.web.context import current_author, current_home, current_target
from components.web.forms import seen
from components.web.templating import page
from models.errors import BloomwheelError, NoModelError
from models.forecast.training.branches import unfitted_groups, unfitted_sources
from models.forecast.training.differences import differences
from workflows.alerts.samples_and_levels import samples_so_far
from workflows.data import lab_delays
from workflows.forecast.open_site import open_site
from workflows.forecast.predict import latest_forecast
from workflows.forecast.track_record import track_record_of, why_out_of_date
from workflows.training import review

routes = Blueprint("model", __name__, url_prefix="/sites/<site>/model")


@routes.get("")
def show(site: str, problem: str = "") -> str:
    models = review.models_of(current_home(), site, current_target())
    proposal = None
    if models.waiting:
        try:
            proposal = _review(site, models.waiting.number, bool(models.current))
        except NoModelError as error:
            problem = problem or str(error)
    so_far = None if models.current else samples_so_far(current_home(), site)
    outdated = review.learnt_from_excluded(current_home(), site, current_target())
    return page(
        "pages/model.html",
        models=models,
        review=proposal,
        so_far=so_far,
        chart=so_far and chart_of_samples(so_far),
        problem=problem,
        outdated=outdated,
        unset_delays=lab_delays.unset_delays(current_home(), site),
        max_delay=lab_delays.MAX_DELAY_DAYS,
    )


@routes.post("")
def act(site: str) -> ResponseReturnValue:
    home, form, author = current_home(), request.form, current_author()
    target, shown = form.get("target", ""), current_target() or None
    number = min(form.get("number", 0, int), 2**31 - 1)
    try:
        if form.get("do") in ("train", "add"):
            review.models_of(home, site, current_target())  # it may since have been removed
            for each in lab_delays.unset_delays(home, site, target):
                if days := form.get(f"delay for {each.variable.group}", "").strip():
                    lab_delays.set_delays(home, site, {each.variable.group: days})
            review.start_training(
                home, site, target, author, form.getlist("again"), form["do"] == "add"
            )
        elif "make_main" in form:
            review.make_main(home, site, form["make_main"])
            shown = None
        elif "remove" in form:
            review.remove_forecast(home, site, form["remove"])
            shown = None
        elif form.get("do") == "adopt":
            answers = {place: form.get(f"branch-{place}") for place in range(len(form))}
            choices = {place: answer == "accept" for place, answer in answers.items() if answer}
            review.adopt(home, site, number, choices, author, seen())
        elif form.get("do") == "dismiss":
            review.dismiss(home, site, seen(), current_target())
        else:
            review.roll_back(home, site, number, seen())
    except BloomwheelError as error:
        return show(site, str(error)), status_of(error)[0]
    return redirect(url_for(".show", site=site, target=shown), 303)


def _review(site: str, number: int, has_model: bool) -> dict[str, Any]:
    current = open_site(current_home(), site, target=current_target()) if has_model else None
    proposed = open_site(current_home(), site, number)
    forecast = latest_forecast(proposed)
    return {
        "sides": [
            (each, latest_forecast(each), {h: track_record_of(each, h) for h in forecast.outlooks})
            for each in filter(None, (current, proposed))
        ],
        "differences": differences(current.model if current else None, proposed.model),
        "untested": [
            member
            for one in proposed.model.meta_ensembles.values()
            for member in one.members
            if member.is_untested
        ],
        "branches": review.branch_effects(forecast.unedited),
        "unfitted": unfitted_groups(proposed.model),
        "unavailable": unfitted_sources(proposed.model),
        "out_of_date": current and why_out_of_date(current_home(), current),
        "saved": current and current.saved,
    }
