"""Use in Excel: read-only links to the table of every forecast."""

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue

from components.web.access import is_single_user, needs, visitor
from components.web.context import current_home
from components.web.templating import page
from models.alerts.site_status import Status
from models.errors import BloomwheelError
from models.user_roles import Role
from workflows.admin import keys

routes = Blueprint("table_links", __name__, url_prefix="/excel")


@routes.get("")
def show(problem: str = "") -> str:
    home, is_admin = current_home(), visitor().may(Role.ADMIN)
    return page(
        "pages/table_links.html",
        links=keys.keys_of(home, **keys.NO_OWNER) if is_admin else [],
        new_key=is_admin and keys.just_made(home, request.args.get("made", ""), **keys.NO_OWNER),
        statuses=list(Status)[::-1],
        single_user=is_single_user(),
        problem=problem,
    )


@routes.post("")
@needs(Role.ADMIN)
def change() -> ResponseReturnValue:
    home, form, receipt = current_home(), request.form, None
    try:
        if "revoke" in form:
            keys.revoke(home, form.get("revoke", 0, int), **keys.NO_OWNER)
        else:
            receipt = keys.make_key_to_show(home, form.get("label", ""), **keys.NO_OWNER)
    except BloomwheelError as error:
        return show(str(error)), 400
    return redirect(url_for(".show", made=receipt), 303)
