"""One variable: its plot, its depth profiles, its quality flags and its excluded days."""

from flask import redirect, request, url_for
from flask.typing import ResponseReturnValue

from components.charts.site_charts import marks_of
from components.charts.time_chart import Backdrop
from components.data import charts
from components.data.blueprint import routes
from components.web.context import current_author, current_home
from components.web.templating import page
from models.days import new_year, to_date
from models.errors import BloomwheelError
from models.season import season_holding
from workflows.data import totals
from workflows.data.exclusions import exclude, exclusions_of, undo_exclusion
from workflows.data.inventory import inventory_of, variable_detail
from workflows.data.merging import merge, pairs_for
from workflows.issued.season_report import has_southern_seasons
from workflows.site_log import events_of
from workflows.training.review import learnt_from_excluded

_VALUES_LISTED = 400


@routes.get("/sites/<site>/data/variable", endpoint="variable")
def show(site: str, problem: str = "") -> str:
    home, name = current_home(), request.values.get("name", "")
    history = variable_detail(home, site, name)
    years = sorted({to_date(each.sampled).year for each in history.values})
    year = request.args.get("year", type=int)
    year = year if year in years else None
    values = [each for each in history.values if year in (None, to_date(each.sampled).year)]
    first, last = values[0].sampled, values[-1].sampled
    span = charts.Span(new_year(year), new_year(year + 1) - 1) if year else charts.Span(first, last)
    exclusions = [
        exclusion for exclusion in exclusions_of(home, site) if exclusion.variable == name
    ]
    flagged = [each for each in history.flagged if span.holds(each.day)]
    season = season_holding(last, "overlay" in request.args and has_southern_seasons(home, site))
    events, inventory = events_of(home, site), inventory_of(home, site)
    backdrop = Backdrop(
        marks=marks_of(events),
        excluded=[(exclusion.first_day, exclusion.last_day) for exclusion in exclusions],
        flagged=sorted({reading.day for reading in flagged}),
    )
    return page(
        "data/variable.html",
        history=history,
        variables=[each.variable for each in inventory.variables],
        pairs=[] if inventory.simulated else pairs_for(home, site, name),
        into=request.values.get("into"),
        years=years,
        year=year,
        chart=charts.years_overlaid(history.values, season, history.levels)
        if "overlay" in request.args
        else charts.series(values, span, history.levels, backdrop),
        overlay="overlay" in request.args,
        definition=next(
            (e for e in totals.derived_of(home, site) if e.variable.name == name), None
        ),
        profile=charts.profile(history.profile, span),
        timeline=charts.timeline(span, events),
        exclusions=exclusions,
        needs_training=bool(exclusions) and name in learnt_from_excluded(home, site),
        values=values[::-1][:_VALUES_LISTED],
        value_count=len(values),
        flagged=flagged[::-1],
        typed=request.form,
        problem=problem,
    )


@routes.post("/sites/<site>/data/exclusions")
def change_exclusions(site: str) -> ResponseReturnValue:
    home, form = current_home(), request.form
    try:
        if key := form.get("undo", type=int):
            undo_exclusion(home, site, key)
        else:
            exclude(
                home,
                site,
                variable=form["name"],
                first=form["first"],
                last=form["last"],
                reason=form["reason"],
                author=current_author(),
            )
    except BloomwheelError as error:
        return show(site, str(error)), 400
    return redirect(url_for("data.variable", site=site, name=form["name"]), 303)


@routes.post("/sites/<site>/data/merges")
def merge_variables(site: str) -> ResponseReturnValue:
    form = request.form
    try:
        merge(current_home(), site, form["name"], form["into"], current_author())
    except BloomwheelError as error:
        return show(site, str(error)), 400
    return redirect(url_for("data.variable", site=site, name=form["into"]), 303)
