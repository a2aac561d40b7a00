"""Lead a link that holds a site's or a lake's former name to its present one."""

from flask import Flask, redirect, request, url_for
from flask.typing import ResponseReturnValue

from components.web.access import visitor
from components.web.context import current_home
from models.user_roles import Role
from workflows.lakes import find_lake
from workflows.sites import find_site


def install(server: Flask) -> None:
    server.before_request(_use_present_names)


def _use_present_names() -> ResponseReturnValue | None:
    """Redirect a page from a former name to the present one.

    A form or a program is answered at once, since it may follow no redirect.
    """
    place = request.view_args or {}
    for kind, find in ("site", find_site), ("lake", find_lake):
        named = find(current_home(), place[kind]) if kind in place else None
        if named and named.name != place[kind] and visitor().may(Role.VIEWER):
            place[kind] = named.name
            if request.method == "GET" and not (
                request.blueprint == "api" or request.path.endswith(".csv")
            ):
                query = request.query_string.decode(errors="replace")
                return redirect(url_for(request.endpoint or "", **place) + (query and f"?{query}"))
    return None
