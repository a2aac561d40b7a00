"""A site's name, lake and gates, and its removal."""

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue

from components.api import status_of
from components.web.access import needs
from components.web.context import current_author, current_home
from components.web.forms import seen
from components.web.templating import page
from models.errors import BloomwheelError
from models.user_roles import Role
from workflows.data import gates
from workflows.lakes import lake_names
from workflows.places import moves, renaming_and_removal
from workflows.places.renaming_and_removal import removal_of

routes = Blueprint("place", __name__, url_prefix="/sites/<site>/settings")


@routes.get("/site")
def show(site: str, problem: str = "", changes: dict[str, list[str]] | None = None) -> str:
    home = current_home()
    removal = removal_of(home, site)
    return page(
        "pages/place.html",
        removal=removal,
        own=removal.site,
        described_lake=moves.described(removal.site),
        lake_names=lake_names(home),
        changes=changes,
        gates=[water.gate for water in gates.gates_of(home, site)],
        problem=problem,
        typed=request.form,
    )


@routes.post("/name")
def rename(site: str) -> ResponseReturnValue:
    home, form = current_home(), request.form
    try:
        if "free" in form:
            renaming_and_removal.free_former_name(home, site, form["free"])
        else:
            site = renaming_and_removal.rename_site(
                home, site, form.get("name", ""), current_author()
            )
    except BloomwheelError as error:
        return _refused(site, error)
    return _back(site, "name")


@routes.post("/lake")
def move(site: str) -> ResponseReturnValue:
    """Show what joining or leaving a lake changes, and make the move once that has been seen."""
    home, form = current_home(), request.form
    lake = form.get("lake", "")
    try:
        if form.get("previewed") != lake and (changes := moves.preview_move(home, site, lake)):
            return show(site, changes=changes)
        moves.set_lake(home, site, lake, "intake" in form, seen(), current_author())
    except BloomwheelError as error:
        return _refused(site, error)
    return _back(site, "lake")


@routes.post("/gates")
def change_gates(site: str) -> ResponseReturnValue:
    home, form, author = current_home(), request.form, current_author()
    try:
        if "use" in form:
            gates.use_gate(home, site, form["use"], author)
            return redirect(url_for("overview.show", site=site, _anchor="gates"), 303)
        if "remove" in form:
            gates.remove_gate(home, site, form["remove"], author)
        else:
            name, depth = form.get("gate", ""), form.get("depth", "")
            gates.add_gate(home, site, name, depth, "in_use" in form, author)
    except BloomwheelError as error:
        return _refused(site, error)
    return _back(site, "gates")


@routes.post("/removal")
@needs(Role.ADMIN)
def remove(site: str) -> ResponseReturnValue:
    home, form = current_home(), request.form
    try:
        if "restore" in form:
            renaming_and_removal.restore_site(home, site, current_author())
            return redirect(url_for("overview.show", site=site), 303)
        author = current_author() or "A user"
        renaming_and_removal.remove_or_archive(home, site, form.get("confirm", ""), author)
    except BloomwheelError as error:
        return _refused(site, error)
    return redirect(f"{request.script_root}/", 303)


def _refused(site: str, error: BloomwheelError) -> ResponseReturnValue:
    return show(site, str(error)), status_of(error)[0]


def _back(site: str, anchor: str) -> ResponseReturnValue:
    return redirect(url_for(".show", site=site, _anchor=anchor), 303)
