"""The HTTP API."""

from typing import Annotated

import orjson
from flask import Blueprint, Response, request
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from werkzeug.exceptions import HTTPException

from components.pages.audit_export import forecast_table, timeline_row
from components.web.access import admit_to_table, needs
from components.web.context import current_author, current_home, current_target
from components.web.downloads import csv_attachment
from models.alerts.alarms import Alarm
from models.alerts.starter_actions import starter_action
from models.days import to_date, today
from models.errors import (
    BloomwheelError,
    ConflictError,
    DatabaseDownError,
    ForbiddenError,
    NotFoundError,
    TooManyError,
)
from models.forecast.summary import SUMMARY_JSON
from models.json_keys import JsonFormat
from models.user_roles import Role
from workflows.admin.health import Health, health_of
from workflows.alerts import flat_table
from workflows.alerts.answer_alarms import answer_alarms
from workflows.alerts.status_cache import cached_status, site_statuses
from workflows.data.csv_files import csv_bytes, csv_from_dicts
from workflows.data.gates import gates_of
from workflows.data.import_effect import POSTED
from workflows.data.manual_entry import TypedReading, enter_readings
from workflows.forecast.rules import RuleListing, list_rules
from workflows.forecast.sources import SourceListing, list_sources
from workflows.forecast.summary import summarise_site
from workflows.forecast.what_if import WhatIf, what_if
from workflows.issued.history import history_in_full, issued_history, period
from workflows.issued.timeline import timeline_of

routes = Blueprint("api", __name__)
Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
_HEALTH, _WHAT_IF = JsonFormat(Health), JsonFormat(WhatIf)
_RULES, _SOURCES = JsonFormat(list[RuleListing]), JsonFormat(list[SourceListing])
_STATUSES = {
    ForbiddenError: 403,
    NotFoundError: 404,
    ConflictError: 409,
    TooManyError: 429,
    DatabaseDownError: 503,
    BloomwheelError: 400,
}


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _WhatIf(_Body):
    values: dict[str, Number] = Field({}, max_length=500)
    as_of: str | None = None
    prune: list[str] = Field([], max_length=20_000)


class _Reading(_Body):
    variable: str = Field(max_length=200)
    sampled: str
    value: Number | str
    unit: str = Field("", max_length=40)
    group: str = ""
    reported: str = ""


class _Readings(_Body):
    readings: list[_Reading]


class _Reply(_Body):
    reply: str
    note: str = ""
    name: str = ""


@routes.get("/healthz")
@needs(None)
def health() -> Response:
    """Report health for a load balancer: only the loss of the database is a failure."""
    found = health_of(current_home())
    return _json(_HEALTH.to_plain(found), 503 if found.status == "failing" else 200)


@routes.get("/healthz/strict")
@needs(None)
def strict_health() -> Response:
    """Report health for a monitor: every problem is a failure."""
    found = health_of(current_home())
    return _json(_HEALTH.to_plain(found), 200 if found.status == "ok" else 503)


@routes.get("/api/sites")
def sites() -> Response:
    return _json(
        [
            {
                "site": each.site,
                "simulated": each.simulated,
                "status": each.status,
                "headline": each.headline,
                "cautions": each.cautions,
                "due_now": [_alarm(one) for one in each.active if one.is_due],
                "prepare_for": [_alarm(one) for one in each.active if not one.is_due],
                "as_of": each.summary and each.summary.as_of,
                "lake": each.lake,
                "forecasts": [one.target for one in each.summaries],
            }
            for each in site_statuses(current_home())
        ]
    )


@routes.get("/api/forecasts")
@needs(None)
def forecasts() -> Response:
    admit_to_table(request.args.get("key"))
    if not _wants_csv():
        return _json(flat_table.forecast_rows(current_home()))
    text = flat_table.forecast_csv(current_home())
    if "download" in request.args:
        return csv_attachment(text, f"bloom forecasts {to_date(today())}")
    # A link with a key is for Power Query, which needs the byte order mark. Programs get none.
    return Response(csv_bytes(text) if "key" in request.args else text, mimetype="text/csv")


@routes.get("/api/sites/<site>/forecast")
def forecast(site: str) -> Response:
    summary = summarise_site(current_home(), site, request.args.get("as_of"), current_target())
    if not _wants_csv():
        return Response(SUMMARY_JSON.to_json(summary), mimetype="application/json")
    # A status is about today, and so says nothing of another day's forecast.
    status = None if request.args.get("as_of") else cached_status(current_home(), site).status
    rows = [
        {
            "site": summary.site,
            "as_of": summary.as_of,
            "unit": summary.unit,
            "horizon_days": horizon,
            **flat_table.peak_columns(peak),
            "simulated": summary.simulated,
            "limits": "; ".join(caveat.headline for caveat in peak.caveats),
            "variable": summary.target,
            "status": status.value if status else None,
            "status_code": status.code if status else None,
            **flat_table.chance_columns(peak),
        }
        for horizon, peak in summary.horizons.items()
    ]
    text = csv_from_dicts(list(rows[0]), rows)
    return Response(text, mimetype="text/csv")


@routes.post("/api/sites/<site>/what-if")
@needs(Role.VIEWER)
def suppose(site: str) -> Response:
    body = _body(_WhatIf)
    answer = what_if(current_home(), site, body.values, body.as_of, body.prune, current_target())
    return _json(_WHAT_IF.to_plain(answer))


@routes.get("/api/sites/<site>/rules")
def rules(site: str) -> Response:
    as_of, horizon = request.args.get("as_of"), request.args.get("horizon", "7")
    return _json(
        _RULES.to_plain(list_rules(current_home(), site, as_of, horizon, current_target()))
    )


@routes.get("/api/sites/<site>/sources")
def sources(site: str) -> Response:
    as_of, horizon = request.args.get("as_of"), request.args.get("horizon", "7")
    listed = list_sources(current_home(), site, as_of, horizon, current_target())
    return _json(_SOURCES.to_plain(listed))


@routes.get("/api/sites/<site>/history")
def history(site: str) -> Response:
    first, last = period(request.args.get("from", ""), request.args.get("to", ""))
    if _wants_csv():
        table = forecast_table(
            history_in_full(current_home(), site, first, last, target=current_target())
        )
        return Response(table, mimetype="text/csv")
    return _json(
        [
            {
                "number": each.issued.id,
                "issued_at": each.issued.issued_at,
                "author": each.issued.author,
                "recommendation": each.issued.recommendation,
                "forecast": each.summary and SUMMARY_JSON.to_plain(each.summary),
                "observed": each.outcomes,
                "decisions": [
                    {"noted_at": one.at, "author": one.author, "text": one.text}
                    for one in each.decisions
                ],
            }
            for each in issued_history(current_home(), site, first, last, current_target())
        ]
    )


@routes.get("/api/sites/<site>/alarms")
def alarms(site: str) -> Response:
    site_status = cached_status(current_home(), site)
    return _json([_alarm(alarm) for alarm in (*site_status.active, *site_status.ended)])


@routes.post("/api/sites/<site>/alarms/<int:key>")
def answer(site: str, key: int) -> Response:
    body = _body(_Reply)
    author = current_author() or body.name
    answer_alarms(current_home(), site, {key: None}, body.reply, author, body.note)
    return alarms(site)


@routes.get("/api/sites/<site>/gates")
def gates(site: str) -> Response:
    return _json(
        [
            {
                **vars(water.gate),
                "values": {reading.variable.name: reading.value for reading in water.readings},
                "sampled": {own.variable.name: to_date(own.sampled) for own in water.readings},
            }
            for water in gates_of(current_home(), site)
        ]
    )


@routes.get("/api/sites/<site>/log")
def log(site: str) -> Response:
    days = period(request.args.get("from", ""), request.args.get("to", ""))
    return _json(list(map(timeline_row, timeline_of(current_home(), site, *days))))


@routes.post("/api/sites/<site>/readings")
def post_readings(site: str) -> Response:
    typed = [
        TypedReading(**each.model_dump() | {"value": str(each.value)})
        for each in _body(_Readings).readings
    ]
    done = enter_readings(current_home(), site, typed, current_author(), POSTED)
    return _json({"new": done.new, "corrected": done.corrected}, 200 if done.repeated else 201)


def status_of(error: BloomwheelError | HTTPException) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        return error.code or 500, error.description or ""
    return next(code for kind, code in _STATUSES.items() if isinstance(error, kind)), str(error)


def _alarm(alarm: Alarm) -> dict[str, object]:
    level = alarm.level
    return {
        "id": alarm.id,
        "cause": alarm.cause,
        "headline": alarm.headline,
        "level": level.name,
        "variable": level.variable,
        "action": level.action,
        "suggested_action": None if level.action else starter_action(level, alarm.variable),
        "evidence": alarm.evidence,
        "on_old_data": alarm.is_old,
        "raised_at": alarm.raised_at,
        "deadline": alarm.deadline,
        "acknowledged": alarm.acknowledged,
        "done": alarm.done,
        "ended": alarm.ended,
    }


def _body[Body: _Body](kind: type[Body]) -> Body:
    try:
        return kind.model_validate(request.get_json())
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"])) or "The request"
        raise BloomwheelError(f"{where}: {fault['msg']}.") from error


def _wants_csv() -> bool:
    wanted = request.args.get("format", "json")
    if wanted not in ("json", "csv"):
        raise BloomwheelError("The format is json or csv.")
    return wanted == "csv"


def _json(value: object, status: int = 200) -> Response:
    options = orjson.OPT_NON_STR_KEYS | orjson.OPT_NAIVE_UTC | orjson.OPT_SERIALIZE_NUMPY
    options |= orjson.OPT_OMIT_MICROSECONDS
    return Response(orjson.dumps(value, option=options), status, mimetype="application/json")
