"""Track record: what was forecast against what happened."""

import numpy as np
from dash import ClientsideFunction, Dash, Input, Output, dcc, html
from flask import Blueprint, Response, request

from components.charts.axes import log_axis
from components.charts.figures import (
    ACCENT,
    INK,
    MUTED,
    SOFT,
    WARM,
    Figure,
    figure,
    graph,
    plain,
    rule_line,
    scatter,
)
from components.charts.site_charts import chart_of_samples
from components.web.context import current_home, current_target
from components.web.downloads import attachment
from components.web.templating import fragment
from models import words
from models.explain.verdict import verdict
from models.forecast.scale import from_log, to_log
from models.forecast.scoring.onsets import QUIET_DAYS
from models.forecast.scoring.track_record import TrackRecord
from models.record import STALE_AFTER_DAYS, Variable
from workflows.alerts.samples_and_levels import samples_so_far
from workflows.data.csv_files import csv_bytes
from workflows.data.lab_delays import unset_delays
from workflows.forecast.open_site import open_site
from workflows.forecast.track_record import scored_days_csv, track_record_of, why_out_of_date

routes = Blueprint("track_record", __name__)
_YEARS_SHOWN = 3
_LEVEL_STYLES = ((ACCENT, "circle"), (WARM, "square"), (INK, "diamond"), (MUTED, "triangle-up"))


def layout(name: str, asked: dict[str, str]) -> html.Div:
    site = open_site(current_home(), name, target=asked.get("target", ""))
    horizon = 14 if asked.get("days") == "14" else 7
    record = track_record_of(site, horizon)
    values: dict[str, object] = {
        "site": site,
        "asked": asked.get("target"),
        "record": record,
        "horizon": horizon,
        "verdict": verdict(record),
        "meta_ensemble": site.model.meta_ensembles[horizon],
        "out_of_date": why_out_of_date(current_home(), site),
        "quiet_days": QUIET_DAYS,
        "unset_delay": unset_delays(current_home(), name, site.model.target.name),
    }
    in_detail = values["detail"] = asked.get("detail")
    if record:
        parts = [
            "verdict",
            *(["chances", "ensembles"] if in_detail else ["history", "years", "onsets"]),
        ]
    else:
        parts = ["verdict", "samples"]
        so_far = samples_so_far(current_home(), name, site.model.target.name)
        values |= {"so_far": so_far, "chart": so_far and chart_of_samples(so_far)}
    slot = {part: html.Div(id=f"record-{part}") for part in parts}
    panels: list[html.Div | html.Section] = [slot["verdict"]]
    if record and in_detail:
        reliability = [graph("reliability", _reliability(record))] if record.levels else []
        panels += [
            html.Section([slot["chances"], *reliability], className="panel wide halves"),
            html.Section(slot["ensembles"], className="panel wide"),
        ]
    elif record:
        history = graph("history", _history(record, site.model.target))
        panels += [
            html.Section([slot["history"], history], className="panel wide"),
            html.Section(slot["years"], className="panel"),
            html.Section(slot["onsets"], className="panel"),
        ]
    else:
        panels.append(html.Section(slot["samples"], className="panel wide"))
    fragments = {
        f"record-{part}": fragment("pages/track_record.html", part=part, **values) for part in parts
    }
    return html.Div(
        [*panels, dcc.Store("fragments", data=fragments), dcc.Store("filled")],
        className="sheet record",
    )


@routes.get("/sites/<site>/record/days.csv")
def scored_days(site: str) -> Response:
    horizon = 14 if request.args.get("days") == "14" else 7
    opened = open_site(current_home(), site, target=current_target())
    text = scored_days_csv(track_record_of(opened, horizon))
    return attachment(csv_bytes(text), f"{site} scored days {horizon}.csv")


def register(dash: Dash) -> None:
    # Dash runs a callback for a new page only if it has an output.
    fill = ClientsideFunction("bloomwheel", "fill")
    dash.clientside_callback(fill, Output("filled", "data"), Input("fragments", "data"))


def _history(record: TrackRecord, target: Variable) -> Figure:
    dates = record.days.astype("M8[D]").astype(str)
    # No line or band is drawn across a break in sampling.
    stretches = np.split(
        np.arange(len(dates)), np.flatnonzero(np.diff(record.days) > STALE_AFTER_DAYS) + 1
    )
    band_x, band_y, line_x, line_y = [], [], [], []
    for run in stretches:
        band_x += [*dates[run], *dates[run[::-1]], None]
        band_y += [*record.low80[run], *record.high80[run[::-1]], None]
        line_x += [*dates[run], None]
        line_y += [*record.forecast[run], None]
    table = from_log(
        [record.forecast, record.low80, record.high80, record.outcome], record.offset
    ).T
    hover = [
        plain(f"{words.day_name(day)}: forecast {words.amount(predicted, target)}")
        + f"<br>Likely {words.number(low)} to {words.number(high)}<br>"
        + plain(f"The peak was {words.amount(peak, target)}")
        for day, (predicted, low, high, peak) in zip(record.days.tolist(), table, strict=True)
    ]
    inside = (record.outcome >= record.low80 - 1e-9) & (record.outcome <= record.high80 + 1e-9)
    traces = [
        scatter(
            band_x,
            band_y,
            name="Likely range",
            line={"width": 0},
            fill="toself",
            fillcolor="#d5e4f2",
        ),
        scatter(line_x, line_y, name="Forecast", line={"color": ACCENT, "width": 1.6}),
    ]
    for name, which, marker in (
        ("Peak that followed", inside, {"color": INK, "size": 4}),
        ("Peak outside the range", ~inside, {"color": WARM, "size": 6, "symbol": "x"}),
    ):
        text = [hover[place] for place in np.flatnonzero(which)]
        traces.append(scatter(dates[which], record.outcome[which], text, name=name, marker=marker))
    shown_from = max(record.days[0], record.days[-1] - 365 * _YEARS_SHOWN)
    return figure(
        traces,
        showlegend=True,
        margin={"t": 28, "b": 10},
        xaxis={
            "type": "date",
            "fixedrange": False,
            "range": [str(np.datetime64(int(shown_from), "D")), dates[-1]],
            "rangeslider": {"thickness": 0.1},
        },
        yaxis=log_axis(record.low80, record.high80, record.outcome, offset=record.offset).layout(
            target.title, 7
        ),
        shapes=[
            rule_line(
                "y", float(to_log(level.level.threshold, record.offset)), label=level.level.name
            )
            for level in record.levels
        ],
    )


def _reliability(record: TrackRecord) -> Figure:
    traces = [scatter([0, 1], [0, 1], name="Perfect", line={"color": SOFT, "dash": "dot"})]
    for place, scored in enumerate(record.levels):
        colour, symbol = _LEVEL_STYLES[place % len(_LEVEL_STYLES)]
        bins = scored.reliability
        traces.append(
            scatter(
                [each.predicted for each in bins],
                [each.happened for each in bins],
                [
                    f"Said {b.predicted:.0%}, happened on {b.happened:.0%} of {b.days} days"
                    for b in bins
                ],
                name=plain(scored.level.name),
                mode="lines+markers",
                line={"color": colour, "width": 1.4},
                marker={"symbol": symbol, "size": [min(5 + b.days**0.5, 16) for b in bins]},
            )
        )
    percent = {"range": [-0.04, 1.04], "tickformat": ".0%"}
    return figure(
        traces,
        showlegend=True,
        margin={"t": 28},
        xaxis={"title": {"text": "Chance that was given"}, **percent},
        yaxis={"title": {"text": "How often it happened"}, **percent},
    )
