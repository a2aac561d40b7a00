"""Put the web app together."""

import gc
from typing import Any
from urllib.parse import parse_qsl

from dash import Dash, Input, Output, State, dcc, html
from flask import Flask, abort, current_app, g, redirect, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from components import api, data
from components.explain import callbacks as explain_callbacks
from components.explain import first_look
from components.explain import layout as explain_layout
from components.pages import (
    accounts,
    embed,
    issued,
    lake,
    library,
    library_files,
    model,
    oidc,
    overview,
    place,
    season,
    settings,
    table_links,
    today,
    track_record,
)
from components.study import routes as study_routes
from components.web import access, asking, former_names, forms, guards, job_routes, static_files
from components.web.context import current_home, current_target
from components.web.templating import ASSETS, fragment, page, site_in
from models.errors import OUT_OF_MEMORY, BloomwheelError, NoModelError
from workflows.admin.accounts import signing_key
from workflows.admin.first_start import open_for_serving
from workflows.forecast.open_site import open_site
from workflows.settings import Settings
from workflows.sites import ReadOutage

_DASH_PAGES = ("explain", "record")
_ROUTES = (
    api.routes,
    data.routes,
    embed.link_routes,
    embed.routes,
    issued.routes,
    job_routes.routes,
    library_files.routes,
    library.routes,
    model.routes,
    overview.routes,
    place.routes,
    settings.routes,
    lake.routes,
    season.routes,
    table_links.routes,
    today.routes,
    track_record.routes,
    study_routes.routes,
)


class _Dash(Dash):
    def interpolate_index(self, **parts: Any) -> str:  # type: ignore[override]
        """Return Dash's scripts and entry point, inside the same frame as every other page."""

        return page(
            "pages/dash.html",
            plotly=static_files.PLOTLY,
            first_look=g.get("first_look", ""),
            **parts,
        )


def server_for_process(single_user: bool = False) -> Flask:
    """Create the one server of this process, with its settings from the environment."""
    server = create_server(single_user=single_user)
    # What is loaded by now stays for good. Searching it for garbage would stall requests.
    gc.collect()
    gc.freeze()
    # Full searches are now cheap, and only they free a site that has left the cache.
    gc.set_threshold(700, 3, 1)
    return server


def create_server(settings: Settings | None = None, single_user: bool = False) -> Flask:
    """Create the web server.

    Everyone must sign in, unless the server is for a `single_user` on its own machine.
    """
    home = open_for_serving(settings)

    server = Flask(__name__, static_folder=None)
    server.extensions["bloomwheel"] = home
    server.config["SINGLE_USER"] = single_user
    static_files.install(server)
    guards.install(server, home.settings)
    access.install(server)
    former_names.install(server)
    server.before_request(guards.refuse_odd_form)
    forms.install(server)
    asking.install(server)
    accounts.install(server, signing_key(home))
    if home.settings.oidc_issuer and not single_user:
        oidc.install(server, home.settings)
    # A connection must not be inherited by forked workers.
    home.engine.dispose()

    dash = server.extensions["dash"] = _Dash(
        __name__,
        server=server,  # type: ignore[arg-type]
        assets_folder=str(ASSETS),
        requests_pathname_prefix=f"{home.settings.url_prefix}/",
        routes_pathname_prefix="/",
        update_title=None,
        suppress_callback_exceptions=True,
        include_pages_meta=False,
        enable_mcp=False,
    )
    dash.layout = html.Div([dcc.Location("location"), html.Div(id="page")])
    dash.callback(
        Output("page", "children"), Input("location", "pathname"), State("location", "search")
    )(_layout_for)
    explain_callbacks.register(dash)
    track_record.register(dash)
    for name in _DASH_PAGES:
        server.add_url_rule(f"/sites/<site>/{name}", name, _dash_page)
    for routes in _ROUTES:
        server.register_blueprint(routes)

    # Dash claims the root and answers every unknown path with its own page.
    server.view_functions["/"] = today.respond
    server.view_functions["/<path:path>"] = access.needs(None)(lambda path: abort(404))
    server.register_error_handler(BloomwheelError, _explain_failure)
    server.register_error_handler(HTTPException, _explain_failure)
    server.register_error_handler(
        MemoryError, lambda _: _explain_failure(BloomwheelError(OUT_OF_MEMORY))
    )
    server.register_error_handler(ReadOutage, _explain_outage)
    guards.send_headers(server, home.settings, dash.csp_hashes())
    return server


def _dash_page(site: str) -> ResponseReturnValue:
    version = request.args.get("version", None, int)
    if "issued" not in request.args:
        open_site(current_home(), site, version and min(version, 2**31 - 1), current_target())
    if request.endpoint == "explain":
        asked = {name: value for name, value in request.args.items() if name != "key"}
        g.first_look = first_look.html(site, asked, request.query_string.decode(errors="replace"))
    return current_app.extensions["dash"].index()


@access.needs(None)  # it calls `admit`
def _layout_for(path: str, query: str) -> html.Div:
    asked = dict(parse_qsl(query.lstrip("?")))
    section = path.rpartition("/")[2]
    if path == url_for("embed.explain"):
        site, _ = access.admit_to_wheel(None, asked.get("key", ""))
    elif section in _DASH_PAGES:
        site, _ = access.admit(site_in(path), None)
        asked.pop("key", None)
    else:
        abort(404)
    return (
        track_record.layout(site, asked)
        if section == "record"
        else explain_layout.layout(site, asked, query)
    )


def _explain_outage(error: ReadOutage) -> ResponseReturnValue:
    """Answer with a 503, so that a logger tries again.

    The usual page would itself need the database.
    """
    current_app.logger.error("The database cannot be read: %s", error.orig)
    if request.path.startswith(("/api/", "/_dash")):
        return {"error": "The database cannot be reached for now. Try again later."}, 503
    return fragment("pages/fault.html", root=request.script_root), 503


def _explain_failure(error: BloomwheelError | HTTPException) -> ResponseReturnValue:
    status, message = api.status_of(error)
    if request.path.startswith(("/api/", "/_dash")):
        headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
        return {"error": message}, status, headers
    if status == 401:
        return accounts.ask_to_sign_in_again(), status
    if request.blueprint == "embed":
        g.frame_parent = "*"  # it holds nothing, and should show wherever the link was
    if isinstance(error, NoModelError) and request.view_args:
        return redirect(url_for("model.show", site=request.view_args["site"]))
    if status == 500:
        return fragment("pages/fault.html", root=request.script_root), status
    return page("pages/failure.html", message=message), status
