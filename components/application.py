"""Put the web app together."""

from pathlib import Path
from typing import Any

from dash import Dash, Input, Output, State, dcc, html
from flask import Flask, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue
from flask_compress import Compress
from werkzeug.exceptions import HTTPException

from components import api, guards, job_routes, model_page, record_page, settings_page, today_page
from components.context import attach, current_home
from components.explain import page as explain_page
from components.study import routes as study_routes
from components.templating import page
from models.errors import BloomwheelError, NoModelError
from workflows.first_start import open_for_serving
from workflows.settings import Settings
from workflows.sites import open_site

ASSETS = Path(__file__).parents[1] / "assets"
_DASH_PAGES = {"explain": explain_page, "record": record_page}


class _Dash(Dash):
    def interpolate_index(self, **parts: Any) -> str:  # type: ignore[override]
        """Dash's scripts and entry point, inside the same frame as every other page."""
        return page("dash.html", **parts)


def create_server(settings: Settings | None = None) -> Flask:
    server = Flask(__name__, static_folder=None)
    attach(server, open_for_serving(settings))
    server.config["COMPRESS_ALGORITHM"] = ["br", "gzip"]
    Compress(server)
    guards.install(server)

    dash = _Dash(
        __name__,
        server=server,  # type: ignore[arg-type]
        assets_folder=str(ASSETS),
        update_title=None,
        suppress_callback_exceptions=True,
        include_pages_meta=False,
        enable_mcp=False,
    )
    dash.layout = html.Div([dcc.Location("location"), html.Div(id="page")])
    dash.callback(
        Output("page", "children"), Input("location", "pathname"), State("location", "search")
    )(_layout_for)
    for module in _DASH_PAGES.values():
        module.register(dash)

    def dash_page(site: str) -> ResponseReturnValue:
        try:
            open_site(current_home(), site)
        except NoModelError:
            return redirect(url_for("model.show", site=site))
        return str(dash.index())

    for name in _DASH_PAGES:
        server.add_url_rule(f"/sites/<site>/{name}", name, dash_page)
    server.add_url_rule(
        "/sites/<site>/settings", "settings", settings_page.respond, methods=["GET", "POST"]
    )
    server.register_blueprint(api.routes)
    server.register_blueprint(job_routes.routes)
    server.register_blueprint(model_page.routes)
    study_routes.register(server)
    # Dash claims the root and answers every unknown path with its own page.
    server.view_functions["/"] = today_page.respond
    server.view_functions["/<path:path>"] = lambda path: abort(404)
    server.register_error_handler(BloomwheelError, _explain_failure)
    server.register_error_handler(HTTPException, _explain_failure)
    return server


def _layout_for(path: str, query: str) -> html.Div:
    return _DASH_PAGES[path.rpartition("/")[2]].layout(path, query)


def _explain_failure(error: BloomwheelError | HTTPException) -> tuple[Any, int]:
    status, message = api.status_of(error)
    if request.path.startswith(("/api/", "/_dash")):
        return {"error": message}, status
    return page("failure.html", message=message), status
