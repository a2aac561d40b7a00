"""The Study screen's addresses. Every change is a POST that ends in a redirect."""

from pathlib import Path

import plotly
from flask import Blueprint, Flask, Response, abort, redirect, request, send_file, url_for
from flask.typing import ResponseReturnValue

from components.api import status_of
from components.context import current_home
from components.study import forms
from components.study.screen import Screen
from components.templating import page
from models.errors import BloomwheelError, NotFoundError
from models.study.options import Grouping, Kind
from workflows.study import starting, stored, tables
from workflows.study.stored import Subject

_PLOTLY = Path(plotly.__file__).parent / "package_data" / "plotly.min.js"
_A_YEAR = 365 * 24 * 3600

routes = Blueprint("studies", __name__)


def register(server: Flask) -> None:
    server.add_url_rule("/sites/<site>/study", "study", _site, methods=["GET", "POST"])
    server.register_blueprint(routes)


def _site(site: str) -> ResponseReturnValue:
    return _respond(Screen(Subject(site)))


@routes.route("/study", methods=["GET", "POST"])
def index() -> ResponseReturnValue:
    home, problem = current_home(), ""
    if request.method == "POST":
        forms.allow_upload()
        try:
            added = tables.add_table(home, *forms.uploaded())
            return redirect(url_for(".table", table_id=added.table_id), 303)
        except BloomwheelError as error:
            problem = str(error)
    html = page("study/index.html", tables=tables.all_tables(home), problem=problem)
    return html, 400 if problem else 200


@routes.route("/study/tables/<int:table_id>", methods=["GET", "POST"])
def table(table_id: int) -> ResponseReturnValue:
    if request.method == "POST":
        forms.allow_upload()
    return _respond(Screen(Subject(table_id=table_id)))


@routes.post("/study/tables/<int:table_id>/delete")
def delete(table_id: int) -> ResponseReturnValue:
    tables.delete_table(current_home(), table_id)
    return redirect(url_for(".index"), 303)


@routes.get("/sites/<site>/study/<int:number>/<answer>.csv")
@routes.get("/study/tables/<int:table_id>/<int:number>/<answer>.csv")
def download(
    number: int, answer: str, site: str | None = None, table_id: int | None = None
) -> Response:
    try:
        report = stored.open_study(current_home(), number, Subject(site, table_id))[1]
        text = stored.numbers_as_csv(report, answer)
    except NotFoundError as error:
        return Response(str(error), 404, mimetype="text/plain")
    saved_as = {"Content-Disposition": f'attachment; filename="study-{number}-{answer}.csv"'}
    # Excel reads UTF-8 only after a byte order mark.
    return Response(text.encode("utf-8-sig"), mimetype="text/csv", headers=saved_as)


@routes.get(f"/study/plotly-{plotly.__version__}.js", endpoint="plotly")
def plotly_script() -> Response:
    return send_file(_PLOTLY, "text/javascript", max_age=_A_YEAR)


def _respond(screen: Screen) -> ResponseReturnValue:
    if request.method != "POST":
        return screen.render()
    home, form, options = current_home(), request.form, None
    try:
        if form.get("do") == "offer" and screen.subject.site:
            return _offer(screen.subject.site)
        if form.get("do") not in list(Kind):
            abort(400, "Choose a study to run.")
        kind, options = Kind(form["do"]), forms.chosen_options()
        starting.start(
            home, screen.subject, kind, options, forms.new_rows() if kind is Kind.SCORING else None
        )
        return redirect(screen.url(), 303)
    except BloomwheelError as error:
        return screen.render(str(error), options), status_of(error)[0]


def _offer(site: str) -> ResponseReturnValue:
    from workflows.study.offering import (
        offer_indicators,  # brings pandas, which showing does not need
    )

    if request.form.get("grouping") not in list(Grouping):
        abort(400, "Choose which indicator taxa to offer.")
    grouping = Grouping(request.form["grouping"])
    offer_indicators(current_home(), request.form.get("number", 0, int), grouping, site)
    return redirect(url_for("model.show", site=site), 303)
