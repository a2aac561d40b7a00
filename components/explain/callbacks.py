"""The one callback that keeps all of the Explain screen current."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any

import orjson
from dash import ClientsideFunction, Dash, Input, Output, no_update
from pydantic import Field, TypeAdapter, ValidationError

from components.charts.figures import figure
from components.explain.actions import perform
from components.explain.panels import (
    card,
    consensus,
    dependence,
    drivers,
    edits,
    outline,
    proposal,
    rule,
    scenarios,
    similar,
    surface,
    variables,
    wheel,
)
from components.explain.screen import Panel, Screen
from components.explain.view import Action, Tab, View, query_for
from components.web.access import admit
from components.web.context import current_home
from models.errors import BloomwheelError, ForbiddenError
from workflows.forecast.open_site import naming_no_donor, open_site
from workflows.forecast.predict import latest_day
from workflows.issued.issue import open_issued

_TABS: dict[Tab, Callable[[Screen], Panel]] = {
    Tab.DRIVERS: drivers.panel,
    Tab.RULE: rule.panel,
    Tab.CONSENSUS: consensus.panel,
    Tab.SIMILAR: similar.panel,
    Tab.SURFACE: surface.panel,
    Tab.SCENARIOS: scenarios.panel,
    Tab.EDITS: edits.panel,
}
_GRAPHS = ("wheel", "tab-plot", "dependence")


@dataclass(frozen=True)
class Request:
    view: View
    actions: Annotated[tuple[Action, ...], Field(max_length=50)]
    # A checksum of each part that the browser already shows, so that it is not drawn again.
    shown: dict[str, int] = field(default_factory=dict)


_REQUEST, _VIEW = TypeAdapter(Request), TypeAdapter(View)


def register(dash: Dash) -> None:
    dash.clientside_callback(
        ClientsideFunction("bloomwheel", "open"),
        Output("request", "data"),
        Input("opening", "data"),
    )
    dash.clientside_callback(ClientsideFunction("bloomwheel", "show"), Input("scene", "data"))
    dash.callback(
        Output("scene", "data"),
        *(Output(name, "figure") for name in _GRAPHS),
        Input("request", "data"),
        prevent_initial_call=True,
    )(respond)


def respond(sent: dict[str, Any]) -> tuple[Any, ...]:
    try:
        request = _REQUEST.validate_python(sent)
        screen = perform(_screen_for(request.view), request.actions)
        return _draw(screen, request.shown, sent.get("number"))
    except (BloomwheelError, ValidationError) as error:
        text = str(error) if isinstance(error, BloomwheelError) else "Reload this page."
        return {"number": sent.get("number"), "failure": text}, *[no_update] * len(_GRAPHS)


def _screen_for(view: View) -> Screen:
    home = current_home()
    name, who = admit(view.site, view.key)
    if who.is_embed and (view.pinned or view.issued):
        raise ForbiddenError("This link shows the current forecast only.")
    if view.issued:
        site = open_issued(home, name, view.issued)
    else:
        site = open_site(home, name, view.pinned)
    if who.is_embed:
        site = naming_no_donor(site)
    return Screen(home, site, view, who)


def _draw(screen: Screen, shown: dict[str, int], number: object) -> tuple[Any, ...]:
    tab, chosen = _TABS[screen.view.tab](screen), dependence.panel(screen)
    fragments = {
        "toolbar": screen.render("toolbar", latest=latest_day(screen.site.model_and_data)),
        "message": screen.render("message"),
        "wheel-bar": screen.render("wheel_bar"),
        "legend": wheel.legend(screen),
        "outline": outline.html(screen) if screen.view.outline else "",
        "card": card.html(screen),
        "proposal": proposal.html(screen),
        "tabs": screen.render("tabs", tabs=Tab),
        "tab": tab.html,
        "variables": variables.html(screen),
        "chosen": chosen.html,
    }
    figures = {"tab-plot": tab.figure or figure([]), "dependence": chosen.figure}
    parts = {**fragments, **figures, "wheel": wheel.key(screen)}
    sums = {name: zlib.crc32(orjson.dumps(part)) for name, part in parts.items()}
    changed = {name for name in parts if sums[name] != shown.get(name)}
    if "wheel" in changed:
        figures["wheel"] = wheel.drawing(screen)
    scene = {
        "number": number,
        "view": _VIEW.dump_python(screen.view, mode="json"),
        "query": query_for(screen.view, screen.forecast.day),
        "shown": sums,
        "fragments": {name: text for name, text in fragments.items() if name in changed},
        "plotted": tab.figure is not None,
        "paint": wheel.paint(screen),
    }
    return scene, *(figures[name] if name in changed else no_update for name in _GRAPHS)
