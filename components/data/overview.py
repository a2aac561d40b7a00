"""What a site holds, and where it came from."""

from flask import Response, redirect, request, url_for
from flask.typing import ResponseReturnValue

from components.data import charts
from components.data.blueprint import routes
from components.web.context import current_author, current_home
from components.web.downloads import attachment, csv_attachment
from components.web.templating import page
from models.days import to_date, today
from models.errors import BloomwheelError
from workflows import jobs
from workflows.data import exclusions, feeds, import_log, merging, totals
from workflows.data.export import site_csv
from workflows.data.files import file_preview, large_files, remembered_layouts, watched_folder
from workflows.data.inventory import inventory_of
from workflows.issued.corrections import CorrectedBy, by_cause, corrections_of
from workflows.site_log import events_of

_CORRECTIONS_SHOWN = 1_000


@routes.get("/sites/<site>/data", endpoint="overview")
def show(site: str, problem: str = "") -> str:
    home = current_home()
    inventory, before = inventory_of(home, site), request.args.get("before", None, int)
    imports, older = import_log.page_of_imports(home, site, before)
    site_events = events_of(home, site)
    site_exclusions = exclusions.exclusions_of(home, site)
    just = request.args.getlist("imported", int)
    return page(
        "data/overview.html",
        inventory=inventory,
        coverage=charts.coverage(inventory.variables, site_exclusions, site_events),
        imports=imports,
        before=before,
        older=older,
        just_imported=import_log.imports_numbered(home, site, just) if just else None,
        waiting=file_preview.waiting_of(home, site),
        layouts=remembered_layouts.layouts_of(home, site),
        doubted=import_log.doubts_of(home, site),
        pairs=[] if inventory.simulated else merging.likely_pairs(home, site),
        derived=totals.derived_of(home, site),
        feeds=feeds.feeds_of(home, site),
        feed_title=feeds.title_of,
        importing=jobs.latest_job(home, large_files.IMPORT, site)
        if "job" in request.args
        else None,
        fetching=jobs.latest_job(home, "fetch", site),
        folder=watched_folder.folder_of(home, site),
        watched=watched_folder.watched_of(home, site),
        today=to_date(today()),
        max_megabytes=file_preview.MAX_BYTES // 10**6,
        typed=request.form,
        problem=problem,
    )


@routes.get("/sites/<site>/data/imports/<int:key>")
def show_import(site: str, key: int) -> str:
    home = current_home()
    listed = import_log.import_by_id(home, site, key)
    return page(
        "data/import.html",
        listed=listed,
        corrections=by_cause(corrections_of(home, site)).get((key, CorrectedBy.IMPORT), [])[
            :_CORRECTIONS_SHOWN
        ],
        problem="",
    )


@routes.get("/sites/<site>/data/imports/<int:key>/file")
def original(site: str, key: int) -> Response:
    file = import_log.original_of(current_home(), site, key)
    name = " ".join(file.name.split())
    return attachment(file.content, name, "application/octet-stream")


@routes.get("/sites/<site>/data/export.csv")
def export(site: str) -> Response:
    is_finished = request.args.get("water") == "finished"
    return csv_attachment(
        site_csv(current_home(), site, request.args.get("name"), is_finished), site
    )


@routes.post("/sites/<site>/data/imports/<int:key>/undo")
def undo(site: str, key: int) -> ResponseReturnValue:
    try:
        import_log.undo_import(current_home(), site, key, current_author())
    except BloomwheelError as error:
        return show(site, str(error)), 400
    return _back(site, "imports")


@routes.post("/sites/<site>/data/imports/<int:key>/checked")
def mark_checked(site: str, key: int) -> ResponseReturnValue:
    import_log.mark_checked(current_home(), site, key)
    return _back(site, "to-check")


@routes.post("/sites/<site>/data/totals")
def change_totals(site: str) -> ResponseReturnValue:
    home, form = current_home(), request.form
    try:
        if "remove" in form:
            totals.remove_derived(home, site, form["remove"])
        else:
            totals.add_total(
                home, site, form.get("total", ""), form.getlist("part"), "whole_lake" in form
            )
    except BloomwheelError as error:
        return show(site, str(error)), 400
    return _back(site, "totals")


@routes.post("/sites/<site>/data/feeds")
def change_feeds(site: str) -> ResponseReturnValue:
    home, form = current_home(), request.form
    try:
        if form["do"] == "remove":
            feeds.remove_feed(home, site, form["service"], form["place"])
        elif form["do"] == "add":
            feeds.add_feed(home, site, form["service"], form["place"])
        else:
            jobs.submit(home, "fetch", site, site=site)
    except BloomwheelError as error:
        return show(site, str(error)), 400
    return _back(site, "feeds")


@routes.post("/sites/<site>/data/layouts")
def forget_layout(site: str) -> ResponseReturnValue:
    remembered_layouts.forget_layout(current_home(), site, request.form["signature"])
    return _back(site, "layouts")


def _back(site: str, anchor: str) -> ResponseReturnValue:
    return redirect(url_for("data.overview", site=site, _anchor=anchor), 303)
