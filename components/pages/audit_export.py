"""The audit export: a zip of CSV tables and briefings that needs no Bloomwheel to read."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace

from markupsafe import Markup

from components.charts.site_charts import chart_of_status
from components.web.templating import ASSETS, fragment
from models.days import local_day, to_date
from models.site_log import Entry
from workflows.alerts.flat_table import peak_columns
from workflows.data.csv_files import csv_bytes, csv_from_dicts
from workflows.home import Home
from workflows.issued.corrections import Correction, corrected_since, corrections_of
from workflows.issued.history import (
    Issued,
    Scored,
    decisions_between,
    edits_between,
    history_in_full,
)
from workflows.issued.timeline import timeline_of

_Rows = Iterator[dict[str, object]]

# Stated apart from the rows, since a table with no rows still has its header.
_FORECAST_COLUMNS = (
    "forecast_number",
    "day",
    "issued_at_utc",
    "author",
    "model_version",
    "measurement",
    "unit",
    "horizon_days",
    "forecast",
    "low80",
    "high80",
    "unedited_forecast",
    "observed_peak",
    "status",
    "edits_in_force",
    "recommendation",
)
_CHANCE_COLUMNS = (
    "forecast_number",
    "horizon_days",
    "level",
    "threshold",
    "unit",
    "framework",
    "action",
    "chance",
    "unedited_chance",
    "measurement",
)
_INPUT_COLUMNS = ("forecast_number", "measurement", "unit", "sampled", "value", "qualifier")
_DECISION_COLUMNS = ("forecast_number", "noted_at_utc", "author", "decision")
_CORRECTION_COLUMNS = (
    "changed_at_utc",
    "author",
    "cause",
    "measurement",
    "unit",
    "sampled",
    "old_value",
    "old_qualifier",
    "new_value",
    "new_qualifier",
    "forecast_numbers",
)
_TIMELINE_COLUMNS = ("at_utc", "kind", "author", "what", "forecast_number", "alarm_number")
_EDIT_COLUMNS = (
    "saved_at_utc",
    "author",
    "reason",
    "model_version",
    "edits",
    "forecast_day",
    "unit",
    "before_7_days",
    "after_7_days",
    "before_14_days",
    "after_14_days",
    "alerts_lowered",
)


def briefing_file(
    issued: Issued, decisions: list[Entry], corrections: Sequence[Correction] = ()
) -> str:
    """Return a briefing as one file that loads nothing."""
    styles = "".join(
        (ASSETS / f"{name}.css").read_text("utf-8")
        for name in ("base", "site_status", "time_chart", "briefing")
    )
    chart = chart_of_status(issued.briefing.site_status)
    return fragment(
        "pages/briefing_file.html",
        issued=issued,
        decisions=decisions,
        corrections=corrections,
        chart=chart,
        styles=Markup(styles),
    )


def audit_zip(home: Home, site: str, first: int, last: int) -> bytes:
    history = history_in_full(home, site, first, last)[::-1]
    corrections = corrections_of(home, site)
    since = {each.issued.id: corrected_since(each.issued, corrections) for each in history}
    timeline = timeline_of(home, site, first, last)
    by_forecast = [replace(each, summary=one) for each in history for one in each.issued.summaries]
    tables = {
        "forecasts": forecast_table(by_forecast),
        "chances": csv_from_dicts(_CHANCE_COLUMNS, _chances(by_forecast)),
        "inputs": csv_from_dicts(_INPUT_COLUMNS, _inputs(history)),
        "decisions": csv_from_dicts(_DECISION_COLUMNS, _decisions(home, site, first, last)),
        "corrections": csv_from_dicts(
            _CORRECTION_COLUMNS, _corrections(corrections, since, first, last)
        ),
        "timeline": csv_from_dicts(_TIMELINE_COLUMNS, map(timeline_row, timeline)),
        "edits": csv_from_dicts(_EDIT_COLUMNS, _edits(home, site, first, last)),
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("README.txt", fragment("audit_readme.txt", site=site, count=len(history)))
        for name, text in tables.items():
            archive.writestr(f"{name}.csv", csv_bytes(text))
        for each in history:
            name = f"briefings/{to_date(each.issued.day)} forecast {each.issued.id}.html"
            archive.writestr(
                name, briefing_file(each.issued, each.decisions, since[each.issued.id])
            )
    return content.getvalue()


def forecast_table(history: list[Scored[Issued]]) -> str:
    return csv_from_dicts(_FORECAST_COLUMNS, _forecasts(history))


def _forecasts(history: list[Scored[Issued]]) -> _Rows:
    for each in history:
        issued = each.issued
        briefing, summary = issued.briefing, each.summary
        if summary is None:
            continue
        edits = "; ".join(
            f"{e.description} ({': '.join(filter(None, [e.author, e.reason]))})"
            for e in briefing.set_aside
        )
        for horizon, peak in summary.horizons.items():
            yield {
                "forecast_number": issued.id,
                "day": summary.as_of,
                "issued_at_utc": issued.issued_at,
                "author": issued.author,
                "model_version": summary.model_version,
                "measurement": summary.label,
                "unit": summary.unit,
                "horizon_days": horizon,
                **peak_columns(peak),
                "observed_peak": each.outcomes[horizon],
                "status": briefing.site_status.headline,
                "edits_in_force": edits,
                "recommendation": issued.recommendation,
            }


def _chances(history: list[Scored[Issued]]) -> _Rows:
    for each in history:
        if each.summary is None:
            continue
        for horizon, peak in each.summary.horizons.items():
            for edited, unedited in zip(peak.chances, peak.unedited.chances, strict=True):
                level = edited.level
                yield {
                    "forecast_number": each.issued.id,
                    "horizon_days": horizon,
                    "level": level.name,
                    "threshold": level.threshold,
                    "unit": level.unit,
                    "framework": level.framework,
                    "action": level.action,
                    "chance": edited.chance,
                    "unedited_chance": unedited.chance,
                    "measurement": each.summary.label,
                }


def _inputs(history: list[Scored[Issued]]) -> _Rows:
    for each in history:
        briefing = each.issued.briefing
        known = {one.variable: one for one in (*briefing.inputs, *briefing.site_status.measured)}
        for variable, measured in known.items():
            yield {
                "forecast_number": each.issued.id,
                "measurement": variable.label,
                "unit": variable.unit,
                "sampled": to_date(measured.sampled),
                "value": measured.value,
                "qualifier": measured.qualifier,
            }


def _decisions(home: Home, site: str, first: int, last: int) -> _Rows:
    for decision in decisions_between(home, site, first, last):
        yield {
            "forecast_number": decision.issued_id,
            "noted_at_utc": decision.at,
            "author": decision.author,
            "decision": decision.text,
        }


def _corrections(
    corrections: list[Correction], since: dict[int, list[Correction]], first: int, last: int
) -> _Rows:
    """Return the corrections made in the period, and later ones of values its forecasts used."""
    used_by: dict[Correction, list[str]] = {}
    for number, corrected in since.items():
        for each in corrected:
            used_by.setdefault(each, []).append(str(number))
    for each in corrections:
        if each in used_by or first <= local_day(each.made_at) <= last:
            yield {
                "changed_at_utc": each.made_at,
                "author": each.author,
                "cause": each.by.value,
                "measurement": each.label,
                "unit": each.variable.unit,
                "sampled": to_date(each.sampled),
                "old_value": each.old,
                "old_qualifier": each.old_qualifier,
                "new_value": each.new,
                "new_qualifier": each.new_qualifier,
                "forecast_numbers": "; ".join(used_by.get(each, [])),
            }


def timeline_row(entry: Entry) -> dict[str, object]:
    return {
        "at_utc": entry.at,
        "kind": entry.kind.value,
        "author": entry.author,
        "what": entry.text,
        "forecast_number": entry.issued_id,
        "alarm_number": entry.alarm_id,
    }


def _edits(home: Home, site: str, first: int, last: int) -> _Rows:
    for entry in edits_between(home, site, first, last):
        yield {
            "saved_at_utc": entry.saved_at,
            "author": entry.author,
            "reason": entry.reason,
            "model_version": entry.version,
            "edits": "; ".join(entry.descriptions),
            "forecast_day": to_date(entry.day),
            "unit": entry.unit,
            "before_7_days": entry.before[7],
            "after_7_days": entry.after[7],
            "before_14_days": entry.before[14],
            "after_14_days": entry.after[14],
            "alerts_lowered": "; ".join(entry.lowered),
        }
