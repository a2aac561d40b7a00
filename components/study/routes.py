"""The Study screen's addresses. Every change is a POST that ends in a redirect."""

from dataclasses import replace
from pathlib import Path

import plotly
from flask import Blueprint, Response, abort, redirect, request, send_file, url_for
from flask.typing import ResponseReturnValue

from components.api import status_of
from components.study import forms
from components.study.screen import StudyScreen
from components.web.context import current_home, sent_file
from components.web.downloads import csv_attachment
from components.web.templating import page
from models.errors import BloomwheelError
from models.study.options import Grouping, StudyKind
from workflows.data.csv_files import csv_text
from workflows.study import start, stored, tables
from workflows.study.stored import Subject

_PLOTLY = Path(plotly.__file__).parent / "package_data" / "plotly.min.js"
_A_YEAR = 365 * 24 * 3600

routes = Blueprint("study", __name__)


@routes.get("/sites/<site>/study")
def show(site: str) -> str:
    return StudyScreen(Subject(site)).render()


@routes.post("/sites/<site>/study")
def act(site: str) -> ResponseReturnValue:
    return _act(StudyScreen(Subject(site)))


@routes.get("/study")
def index(problem: str = "") -> str:
    return page("study/index.html", tables=tables.all_tables(current_home()), problem=problem)


@routes.post("/study")
def upload() -> ResponseReturnValue:
    forms.allow_upload()
    try:
        added = tables.add_table(current_home(), *sent_file("file"))
    except BloomwheelError as error:
        return index(str(error)), 400
    return redirect(url_for(".table", table_id=added.table_id), 303)


@routes.get("/study/tables/<int:table_id>")
def table(table_id: int) -> str:
    return StudyScreen(Subject(table_id=table_id)).render()


@routes.post("/study/tables/<int:table_id>")
def act_on_table(table_id: int) -> ResponseReturnValue:
    forms.allow_upload()
    return _act(StudyScreen(Subject(table_id=table_id)))


@routes.post("/study/tables/<int:table_id>/delete")
def delete(table_id: int) -> ResponseReturnValue:
    tables.delete_table(current_home(), table_id)
    return redirect(url_for(".index"), 303)


@routes.get("/sites/<site>/study/<int:number>/<answer>.csv")
@routes.get("/study/tables/<int:table_id>/<int:number>/<answer>.csv")
def download(
    number: int, answer: str, site: str | None = None, table_id: int | None = None
) -> Response:
    report = stored.open_study(current_home(), number, Subject(site, table_id))[1]
    sheet = stored.sheet_of(report, answer)
    return csv_attachment(csv_text(sheet.columns, sheet.rows), f"study-{number}-{answer}")


@routes.get(f"/study/plotly-{plotly.__version__}.js", endpoint="plotly")
def plotly_script() -> Response:
    return send_file(_PLOTLY, "text/javascript", max_age=_A_YEAR)


def _act(screen: StudyScreen) -> ResponseReturnValue:
    home, form, options = current_home(), request.form, None
    try:
        if form.get("do") == "offer" and screen.subject.site:
            return _offer(screen.subject.site)
        if form.get("do") not in list(StudyKind):
            abort(400, "Choose a study to run.")
        kind, options = StudyKind(form["do"]), forms.chosen_options()
        options = replace(options, above=forms.chosen_level())
        start.start(
            home,
            screen.subject,
            kind,
            options,
            forms.new_rows() if kind is StudyKind.SCORING else None,
        )
        return redirect(screen.url(), 303)
    except BloomwheelError as error:
        return screen.render(str(error), options), status_of(error)[0]


def _offer(site: str) -> ResponseReturnValue:
    # This brings pandas, which showing a study does not need.
    from workflows.study.indicator_offer import offer_indicators

    if request.form.get("grouping") not in list(Grouping):
        abort(400, "Choose which indicator taxa to offer.")
    grouping = Grouping(request.form["grouping"])
    offer_indicators(current_home(), request.form.get("number", 0, int), grouping, site)
    return redirect(url_for("model.show", site=site), 303)
