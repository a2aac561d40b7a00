"""The audit export: a zip of CSV tables and briefings that needs no Bloomwheel to read."""

import io
import zipfile
from collections.abc import Iterator, Sequence

from markupsafe import Markup

from components.charts.samples_chart import chart_of_status
from components.web.templating import ASSETS, fragment
from models.days import to_date
from workflows.data.csv_files import csv_bytes, csv_text
from workflows.home import Home
from workflows.issued.history import Decision, Issued, Scored, edits_between, history_in_full

_Table = Iterator[Sequence[object]]


def briefing_file(issued: Issued, decisions: list[Decision]) -> str:
    """One file that loads nothing."""
    styles = "".join(
        (ASSETS / f"{name}.css").read_text("utf-8") for name in ("base", "site_status", "briefing")
    )
    chart = chart_of_status(issued.briefing.site_status)
    return fragment(
        "pages/briefing_file.html",
        issued=issued,
        decisions=decisions,
        chart=chart,
        styles=Markup(styles),
    )


def audit_zip(home: Home, site: str, first: int, last: int) -> bytes:
    history = history_in_full(home, site, first, last)[::-1]
    tables = {
        "forecasts": _forecasts(history),
        "chances": _chances(history),
        "inputs": _inputs(history),
        "decisions": _decisions(history),
        "edits": _edits(home, site, first, last),
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("README.txt", fragment("audit_readme.txt", site=site, count=len(history)))
        for name, (header, *rows) in tables.items():
            archive.writestr(f"{name}.csv", csv_bytes(csv_text(header, rows)))
        for each in history:
            name = f"briefings/{to_date(each.issued.day)} forecast {each.issued.id}.html"
            archive.writestr(name, briefing_file(each.issued, each.decisions))
    return content.getvalue()


def forecast_table(history: list[Scored[Issued]]) -> str:
    header, *rows = _forecasts(history)
    return csv_text(header, rows)


def _forecasts(history: list[Scored[Issued]]) -> _Table:
    yield (
        *("forecast_number", "day", "issued_at_utc", "author", "model_version", "measurement"),
        *("unit", "horizon_days", "forecast", "low80", "high80", "unedited_forecast"),
        *("observed_peak", "status", "edits_in_force", "recommendation"),
    )
    for each in history:
        issued, briefing, summary = each.issued, each.issued.briefing, each.issued.briefing.summary
        edits = "; ".join(
            f"{e.description} ({': '.join(filter(None, [e.author, e.reason]))})"
            for e in briefing.set_aside
        )
        for horizon, peak in summary.horizons.items():
            yield (
                *(issued.id, summary.as_of, issued.issued_at, issued.author, summary.model_version),
                *(summary.label, summary.unit, horizon, peak.forecast, peak.low80, peak.high80),
                *(peak.unedited.forecast, each.outcomes[horizon], briefing.site_status.headline),
                *(edits, issued.recommendation),
            )


def _chances(history: list[Scored[Issued]]) -> _Table:
    yield (
        *("forecast_number", "horizon_days", "level", "threshold", "unit", "framework", "action"),
        *("chance", "unedited_chance"),
    )
    for each in history:
        for horizon, peak in each.issued.briefing.summary.horizons.items():
            for edited, plain in zip(peak.chances, peak.unedited.chances, strict=True):
                level = edited.level
                yield (
                    *(each.issued.id, horizon, level.name, level.threshold, level.unit),
                    *(level.framework, level.action, edited.chance, plain.chance),
                )


def _inputs(history: list[Scored[Issued]]) -> _Table:
    yield "forecast_number", "measurement", "unit", "sampled", "value", "qualifier"
    for each in history:
        briefing = each.issued.briefing
        known = {one.variable: one for one in (*briefing.inputs, *briefing.site_status.measured)}
        for variable, one in known.items():
            result = to_date(one.sampled), one.value, one.qualifier
            yield each.issued.id, variable.label, variable.unit, *result


def _decisions(history: list[Scored[Issued]]) -> _Table:
    yield "forecast_number", "noted_at_utc", "author", "decision"
    for each in history:
        for decision in each.decisions:
            yield each.issued.id, decision.noted_at, decision.author, decision.text


def _edits(home: Home, site: str, first: int, last: int) -> _Table:
    yield (
        *("saved_at_utc", "author", "reason", "model_version", "edits", "forecast_day", "unit"),
        *("before_7_days", "after_7_days", "before_14_days", "after_14_days", "alerts_lowered"),
    )
    for entry in edits_between(home, site, first, last):
        yield (
            *(entry.saved_at, entry.author, entry.reason, entry.version),
            *("; ".join(entry.descriptions), to_date(entry.day), entry.unit),
            *(side[horizon] for horizon in entry.before for side in (entry.before, entry.after)),
            "; ".join(entry.lowered),
        )
