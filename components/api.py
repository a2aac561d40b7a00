"""The HTTP API."""

from flask import Blueprint, Response, request
from werkzeug.exceptions import HTTPException

from components.context import current_home
from models.errors import BloomwheelError, ConflictError, NotFoundError
from workflows.home import site_names
from workflows.summary import summarise_site

routes = Blueprint("api", __name__)


@routes.get("/healthz")
def health() -> dict[str, str | int]:
    return {"status": "ok", "sites": len(site_names(current_home()))}


@routes.get("/api/sites/<site>/forecast")
def forecast(site: str) -> Response:
    summary = summarise_site(current_home(), site, request.args.get("as_of"))
    return Response(summary.to_json(), mimetype="application/json")


def status_of(error: BloomwheelError | HTTPException) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        return error.code or 500, error.description or ""
    statuses = {NotFoundError: 404, ConflictError: 409, BloomwheelError: 400}
    return next(code for kind, code in statuses.items() if isinstance(error, kind)), str(error)
