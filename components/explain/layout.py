"""The layout of the Explain screen: Dash's controls and graphs, and slots that callbacks fill."""

from typing import Any

from dash import dcc, html

from components.charts.figures import graph
from components.explain.controls import CONTROLS
from components.web.access import visitor
from models.forecast.target import HORIZONS


def fixed_by(site: str, asked: dict[str, str]) -> dict[str, str | None]:
    """Return the fields of the view that an address fixes for as long as its page is open."""
    return {
        "site": site,
        "pinned": asked.get("version"),
        "issued": asked.get("issued"),
        "key": asked.get("key"),
        "target": asked.get("target"),
    }


def layout(site: str, asked: dict[str, str], query: str) -> html.Div:
    fixed = fixed_by(site, asked)
    horizon = _choice(
        "horizon",
        "Horizon",
        {days: f"{days} days" for days in HORIZONS},
        14 if asked.get("days") == "14" else 7,
    )
    display = _choice(
        "display",
        "Show the trees as",
        {"wheel": "Wheel", "outline": "Outline"},
        "outline" if asked.get("show") == "outline" else "wheel",
    )
    search = dcc.Input(id="search", type="search", placeholder="Find a variable")
    search_bar = _box(
        "row search-bar",
        html.Label("Find a variable", htmlFor="search", className="unseen"),
        search,
        _slot("reset"),
    )
    wheel = _box(
        "panel wheel-panel",
        _box("wheel-top", display, _slot("wheel-bar")),
        _box("wheel-body", graph("wheel"), _slot("outline")),
        _slot("legend"),
    )
    tabs = _box(
        "panel tab-panel",
        _slot("tabs"),
        _box("tab-body other-tabs", graph("tab-plot"), _slot("tab")),
        _box("tab-body rule-tab", graph("rule-plot"), _slot("rule-tab")),
        _slot("proposal"),
    )
    variables = _box(
        "panel variables-panel",
        _box("dependence-side", _slot("chosen"), graph("dependence-plot"), _slot("marker")),
        _box("variables-side", search_bar, _slot("variables")),
    )
    stores = ["scene", "dependence-inputs", "dependence-drawn", "rule-inputs", "rule-drawn"]
    return html.Div(
        [
            html.Div([_slot("day-bar"), horizon, _slot("edit-bar")], id="toolbar"),
            _slot("message"),
            _box(
                "columns",
                _box("left", wheel, _box("panel card-panel", _slot("card"))),
                _box("right", _box("panel why-panel", _slot("leading-rules")), tabs, variables),
            ),
            dcc.Store("opening", data={"view": fixed, "query": query, "user": visitor().name}),
            *map(dcc.Store, [*stores, *CONTROLS]),
        ],
        id="explain",
    )


def _box(name: str, *children: Any) -> html.Div:
    return html.Div(list(children), className=name)


def _slot(name: str) -> html.Div:
    return html.Div(id=name)


def _choice(name: str, title: str, labels: dict[Any, str], chosen: Any) -> html.Fieldset:
    options: Any = [{"value": value, "label": label} for value, label in labels.items()]
    choices = dcc.RadioItems(options, chosen, id=name, inline=True)
    return html.Fieldset([html.Legend(title, className="unseen"), choices], className="choice")
