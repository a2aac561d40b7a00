"""The season report of a site or a lake."""

import numpy as np
from flask import Blueprint, request

from components.charts.site_charts import levels_to_draw, line_of, marks_of
from components.charts.time_chart import Backdrop, TimeChart, time_chart
from components.web.context import current_home, current_target
from components.web.templating import page
from models.explain.past_years import band_of_past_years
from models.season import detected_value
from models.site_log import TREATMENTS
from workflows.issued.season_report import SeasonReport, lake_report, site_report

routes = Blueprint("season", __name__)


@routes.get("/sites/<site>/season")
def of_site(site: str) -> str:
    return _page(site_report(current_home(), site, request.args.get("year", ""), current_target()))


@routes.get("/lakes/<lake>/season")
def of_lake(lake: str) -> str:
    return _page(lake_report(current_home(), lake, request.args.get("year", ""), current_target()))


def _page(report: SeasonReport) -> str:
    return page(
        "pages/season.html",
        report=report,
        chart=_chart(report),
        letters=TREATMENTS,
        detected_value=detected_value,
    )


def _chart(report: SeasonReport) -> TimeChart | None:
    season, lines = report.season, []
    for each in report.sites:
        days = each.known.sampled
        own = each.known.only((days >= season.first) & (days <= season.last))
        label = each.site.name if report.is_lake else str(season)
        lines.append(line_of(own, label, each.colour))
    weeks, first = np.arange(season.first, season.last, 7), report.sites[0].known
    band = band_of_past_years(first.only(first.sampled < season.first), weeks)
    # Months that nobody samples would only squeeze the rest.
    shown = np.concatenate([weeks[~np.isnan(band[0])], *(line.days for line in lines)])
    marks = marks_of(event for part in report.sites for event in part.treatments)
    if not len(shown):
        return None
    days = np.append(shown, [day for day, *_ in marks]).astype(np.int64)
    span = (max(int(days.min()) - 10, season.first), min(int(days.max()) + 10, season.last))
    levels = levels_to_draw({site.site.name: site.levels for site in report.sites})
    label = "8 in 10 samples of earlier years" + f" at {report.sites[0].site.name}" * report.is_lake
    return time_chart(lines, span, levels, Backdrop((weeks, band), label, marks))
