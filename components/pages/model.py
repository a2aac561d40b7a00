"""Model: train, review new branches, and go back to an earlier version."""

from typing import Any

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue

from components.charts.samples_chart import chart_of_samples
from components.web.context import current_author, current_home
from components.web.templating import page
from models.errors import BloomwheelError, NoModelError
from models.forecast.training.branches import unfitted_groups, unfitted_sources
from workflows.alerts.samples_and_levels import samples_so_far
from workflows.forecast.open_site import open_site
from workflows.forecast.predict import latest_forecast
from workflows.forecast.track_record import track_record_of
from workflows.training import review

routes = Blueprint("model", __name__, url_prefix="/sites/<site>/model")


@routes.get("")
def show(site: str, problem: str = "") -> str:
    models = review.models_of(current_home(), site)
    proposal = None
    if models.waiting:
        try:
            proposal = _review(site, models.waiting.number, bool(models.current))
        except NoModelError as error:
            problem = problem or str(error)
    so_far = None if models.current else samples_so_far(current_home(), site)
    outdated = review.learnt_from_excluded(current_home(), site)
    return page(
        "pages/model.html",
        models=models,
        review=proposal,
        so_far=so_far,
        chart=so_far and chart_of_samples(so_far),
        problem=problem,
        outdated=outdated,
    )


@routes.post("")
def act(site: str) -> ResponseReturnValue:
    home, form, author = current_home(), request.form, current_author()
    number = min(form.get("number", 0, int), 2**31 - 1)
    try:
        if form.get("do") == "train":
            review.start_training(home, site, form.get("target", ""), author)
        elif form.get("do") == "adopt":
            answers = {place: form.get(f"branch-{place}") for place in range(len(form))}
            choices = {place: answer == "accept" for place, answer in answers.items() if answer}
            review.adopt(home, site, number, choices, author)
        elif form.get("do") == "dismiss":
            review.dismiss(home, site)
        else:
            review.roll_back(home, site, number)
    except BloomwheelError as error:
        return show(site, str(error)), 400
    return redirect(url_for(".show", site=site), 303)


def _review(site: str, number: int, has_model: bool) -> dict[str, Any]:
    current = open_site(current_home(), site) if has_model else None
    proposed = open_site(current_home(), site, number)
    forecast = latest_forecast(proposed)
    return {
        "sides": [
            (each, latest_forecast(each), {h: track_record_of(each, h) for h in forecast.outlooks})
            for each in filter(None, (current, proposed))
        ],
        "branches": review.branch_effects(forecast),
        "unfitted": unfitted_groups(proposed.model),
        "unavailable": unfitted_sources(proposed.model),
        "saved": current and current.saved,
    }
