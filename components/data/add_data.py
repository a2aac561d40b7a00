"""Add a site, its files, or a sample typed by hand."""

from collections import defaultdict

from flask import redirect, request, url_for
from flask.typing import ResponseReturnValue

from components.data import charts, overview
from components.data.blueprint import routes
from components.web.context import current_author, current_home
from components.web.templating import page
from models.days import to_date, today
from models.errors import BloomwheelError
from models.import_choices import ColumnChoice, ColumnRole
from workflows import jobs
from workflows.data.files import file_preview, large_files
from workflows.data.files.file_import import Imported
from workflows.data.inventory import inventory_of
from workflows.data.manual_entry import TypedReading, enter_readings
from workflows.lakes import create_site_in, lake_names

_OPTIONS = (
    "encoding",
    "dates",
    "decimal",
    "station",
    "finished",
    "sheet",
    "depth",
    "depth_unit",
    "units",
    "counts",
    "header_line",
    "repeats",
    "hidden",
)


@routes.get("/sites/new")
def new_site_form() -> str:
    return page(
        "data/new_site.html", problem="", name="", lake="", lakes=lake_names(current_home())
    )


@routes.post("/sites/new")
def add_site() -> ResponseReturnValue:
    name = " ".join(request.form["name"].split())
    home, lake = current_home(), request.form.get("lake", "")
    try:
        create_site_in(home, name, lake, current_author())
    except BloomwheelError as error:
        return page(
            "data/new_site.html", problem=str(error), name=name, lake=lake, lakes=lake_names(home)
        ), 400
    return redirect(url_for("data.overview", site=name), 303)


@routes.post("/sites/<site>/data/uploads")
def upload(site: str) -> ResponseReturnValue:
    sent = [each for each in request.files.getlist("files") if each.filename]
    files = [(str(each.filename).replace("\0", "")[-200:], each.stream) for each in sent]
    try:
        file_preview.add_uploads(current_home(), site, files)
        large_files.start_previews(current_home(), site)
    except BloomwheelError as error:
        return overview.show(site, str(error)), 400
    return redirect(url_for("data.review", site=site), 303)


@routes.get("/sites/<site>/data/review")
def review(site: str, problem: str = "") -> ResponseReturnValue:
    waiting = file_preview.waiting_of(current_home(), site)
    reading, importing = (
        jobs.latest_job(current_home(), kind, site)
        for kind in (large_files.PREVIEW, large_files.IMPORT)
    )
    if importing and not importing.is_open and importing.id != request.args.get("job", type=int):
        importing = None
    if not waiting and not problem and not (importing and importing.is_open):
        return redirect(url_for("data.overview", site=site, job=importing and importing.id), 303)
    html = page(
        "data/review.html",
        waiting=waiting,
        reading=reading if reading and reading.is_open else None,
        importing=importing,
        ready=[each for each in waiting if each.preview.effect],
        clashes=file_preview.clashes_among(waiting),
        stations=file_preview.stations_of(current_home(), site, waiting),
        problem=problem,
        roles=list(ColumnRole),
        cell_roles=file_preview.CELL_ROLES,
        groups=file_preview.GROUPS,
        units=file_preview.SYMBOLS,
        encodings=file_preview.ENCODINGS,
        spark=charts.spark,
        max_megabytes=file_preview.MAX_BYTES // 10**6,
    )
    return html, 400 if problem else 200


@routes.post("/sites/<site>/data/uploads/<int:key>")
def correct(site: str, key: int) -> ResponseReturnValue:
    home, form = current_home(), request.form
    try:
        if form.get("do") == "remove":
            file_preview.discard(home, site, key)
        elif form.get("do") == "again":
            file_preview.start_again(home, site, key)
        elif form.get("do") != "read":
            file_preview.correct(home, site, key, _corrections())
        large_files.start_previews(home, site)
    except BloomwheelError as error:
        return review(site, str(error))
    return redirect(url_for("data.review", site=site, _anchor=f"file-{key}"), 303)


def _corrections() -> file_preview.Corrections:
    """Read a file's form, whose fields are named by their kind, a colon and their subject."""
    form = request.form

    def fields(kind: str) -> dict[str, str]:
        own = ((name.partition(":"), value) for name, value in form.items())
        return {subject: value.strip() for (start, _, subject), value in own if start == kind}

    names, units, kept = fields("name"), fields("unit"), fields("keep")
    columns = {
        key: ColumnChoice(names.get(key, ""), units.get(key, ""), group[:40], key in kept)
        for key, group in fields("group").items()
    }
    # One choice can answer two options: that a column names the place, and which place this is.
    chosen = [part for answer in form.getlist("answer") for part in answer.split("\t") if part]
    answers = [(option, value) for option, _, value in (part.partition(":") for part in chosen)]
    answers += [
        ("column", f"{header}={name.replace('=', ' ')}")
        for header, name in fields("measured").items()
        if name
    ]
    options = {name: form[name] for name in _OPTIONS if name in form}
    return file_preview.Corrections(options, fields("holds"), fields("above"), columns, answers)


@routes.post("/sites/<site>/data/imports")
def accept(site: str) -> ResponseReturnValue:
    keys = request.form.getlist("upload", int)
    try:
        if job := large_files.start_import(current_home(), site, keys, current_author()):
            return redirect(url_for("data.review", site=site, job=job.id), 303)
        return _onward(
            site, file_preview.import_uploads(current_home(), site, keys, current_author())
        )
    except BloomwheelError as error:
        return review(site, str(error))


@routes.get("/sites/<site>/data/sample")
def sample_form(site: str, problem: str = "") -> str:
    by_group = defaultdict(list)
    for item in inventory_of(current_home(), site).measured:
        by_group[item.variable.group].append(item)
    return page(
        "data/sample.html",
        by_group=by_group,
        today=to_date(today()),
        typed=request.form,
        groups=file_preview.GROUPS,
        units=file_preview.SYMBOLS,
        problem=problem,
    )


@routes.post("/sites/<site>/data/sample")
def enter(site: str) -> ResponseReturnValue:
    form = request.form
    sampled, reported = form["sampled"], form.get("reported", "")
    readings = [
        TypedReading(name.removeprefix("value:"), sampled, value, reported=reported)
        for name, value in form.items()
        if name.startswith("value:") and value.strip()
    ]
    if form.get("new_name", "").strip() or form.get("new_value", "").strip():
        name, value, unit, group = (form[f"new_{p}"] for p in ("name", "value", "unit", "group"))
        readings.append(TypedReading(name, sampled, value, unit, group, reported))
    try:
        return _onward(site, [enter_readings(current_home(), site, readings, current_author())])
    except BloomwheelError as error:
        return sample_form(site, str(error)), 400


def _onward(site: str, done: list[Imported]) -> ResponseReturnValue:
    stored = [each.id for each in done if each.id]
    return redirect(url_for("data.overview", site=site, imported=stored or 0), 303)
