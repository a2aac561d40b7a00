"""Read-only views for an intranet's iframe. A key in the address is all that they need."""

from flask import Blueprint, current_app, redirect, request, url_for
from flask.typing import ResponseReturnValue

from components.charts.site_charts import chart_of_status
from components.web.access import admit, admit_to_wheel, is_single_user, needs
from components.web.context import current_home
from components.web.templating import page
from models.errors import BloomwheelError
from models.user_roles import Role
from workflows.admin import keys
from workflows.alerts.status_cache import cached_status

routes = Blueprint("embed", __name__, url_prefix="/embed")
link_routes = Blueprint("links", __name__)


@routes.get("/card")
@needs(None)
def card() -> str:
    key = request.args.get("key", "")
    site_status = cached_status(current_home(), admit(None, key)[0])
    return page(
        "pages/embed_card.html",
        site_status=site_status,
        chart=chart_of_status(site_status),
        key=key,
    )


@routes.get("/explain")
@needs(None)
def explain() -> str:
    admit_to_wheel(None, request.args.get("key", ""))
    return current_app.extensions["dash"].index()


@link_routes.get("/sites/<site>/embed-links")
@needs(Role.ADMIN)
def show(site: str, problem: str = "") -> str:
    home = current_home()
    new_key = keys.just_made(home, request.args.get("made", ""), site_name=site)
    return page(
        "pages/embed_links.html",
        links=keys.keys_of(home, site_name=site),
        new_key=new_key,
        new_link=keys.look_up(home, new_key),
        single_user=is_single_user(),
        parents=home.settings.frame_parents,
        problem=problem,
    )


@link_routes.post("/sites/<site>/embed-links")
@needs(Role.ADMIN)
def change(site: str) -> ResponseReturnValue:
    home, form, receipt = current_home(), request.form, None
    try:
        if "revoke" in form:
            keys.revoke(home, form.get("revoke", 0, int), site_name=site)
        else:
            shows = keys.Shows(wheel="wheel" in form, names="names" in form)
            label, address = form.get("label", ""), form.get("page", "")
            receipt = keys.make_key_to_show(home, label, address, shows, site_name=site)
    except BloomwheelError as error:
        return show(site, str(error)), 400
    return redirect(url_for(".show", site=site, made=receipt), 303)
