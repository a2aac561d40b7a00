"""The addresses of Study and Analyst tools. Every change is a POST that ends in a redirect."""

from dataclasses import replace
from pathlib import Path

import plotly
from flask import Blueprint, Response, abort, flash, redirect, request, send_file, url_for
from flask.typing import ResponseReturnValue

from components.api import status_of
from components.study import ensembles, forms
from components.study.screen import OFFERED, StudyScreen
from components.web.context import current_home, sent_file
from components.web.downloads import csv_attachment
from components.web.templating import page
from models.errors import BloomwheelError
from models.study.options import Grouping, StudyKind
from models.study.report import StudyQuestion
from workflows.data.csv_files import csv_text
from workflows.study import start, stored, tables
from workflows.study.stored import Subject

_PLOTLY = Path(plotly.__file__).parent / "package_data" / "plotly.min.js"
_A_YEAR = 365 * 24 * 3600

routes = Blueprint("study", __name__)


@routes.url_value_preprocessor
def allow_an_upload(endpoint: str | None, _: object) -> None:
    """Raise the limit on the request's size. This runs before anything reads the form."""
    if endpoint in ("study.upload", "study.act_on_table"):
        forms.allow_upload()
    elif endpoint == "study.upload_ensembles":
        request.max_content_length = ensembles.MAX_REQUEST_BYTES


@routes.get("/sites/<site>/study")
def show(site: str) -> str:
    return StudyScreen(Subject(site)).render()


@routes.post("/sites/<site>/study")
def act(site: str) -> ResponseReturnValue:
    return _act(StudyScreen(Subject(site)))


@routes.get("/study")
def index(problem: str = "") -> str:
    uploaded = tables.all_tables(current_home())
    return page("study/index.html", tables=uploaded, problem=problem, typed=request.form)


@routes.post("/study")
def upload() -> ResponseReturnValue:
    try:
        added = tables.add_table(current_home(), *sent_file("file"))
    except BloomwheelError as error:
        return index(str(error)), 400
    return redirect(url_for(".table", table_id=added.table_id), 303)


@routes.post("/study/ensembles")
def upload_ensembles() -> ResponseReturnValue:
    site = request.form.get("site", "")
    try:
        ensembles.upload_ensembles(site)
    except BloomwheelError as error:
        return index(str(error)), status_of(error)[0]
    return redirect(url_for("model.show", site=site), 303)


@routes.get("/study/tables/<int:table_id>")
def table(table_id: int) -> str:
    return StudyScreen(Subject(table_id=table_id)).render()


@routes.post("/study/tables/<int:table_id>")
def act_on_table(table_id: int) -> ResponseReturnValue:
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
            return _offer(screen, screen.subject.site)
        if form.get("do") not in list(StudyKind):
            abort(400, "Choose a study to run.")
        kind, options = StudyKind(form["do"]), forms.chosen_options()
        options = replace(options, above=forms.chosen_level())
        rows = None
        if kind is StudyKind.SCORING:
            name, rows = forms.new_rows()
            options = replace(options, file=tables.printable(name))
        start.start(home, screen.subject, kind, options, rows)
        # New rows stay with the study that scores them.
        return redirect(screen.url(number=options.earlier if rows else None), 303)
    except BloomwheelError as error:
        return screen.render(str(error), options), status_of(error)[0]


def _offer(screen: StudyScreen, site: str) -> ResponseReturnValue:
    # This brings pandas, which showing a study does not need.
    from workflows.study.indicator_offer import offer_indicators

    if request.form.get("grouping") not in list(Grouping):
        abort(400, "Choose which indicator taxa to offer.")
    grouping, number = Grouping(request.form["grouping"]), request.form.get("number", 0, int)
    flash(offer_indicators(current_home(), number, grouping, site), OFFERED)
    return redirect(screen.url(question=StudyQuestion.ORGANISMS, number=number), 303)
