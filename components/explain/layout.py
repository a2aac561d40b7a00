"""The layout of the Explain screen: empty slots, which `callbacks` fills."""

from typing import Any
from urllib.parse import urlencode

from dash import dcc, html

from components.charts.figures import graph


def layout(site: str, asked: dict[str, str]) -> html.Div:
    def box(name: str, *children: Any) -> html.Div:
        return html.Div(list(children), className=name)

    def slot(name: str) -> html.Div:
        return html.Div(id=name)

    # What the address fixes for as long as the page is open.
    fixed = {
        "site": site,
        "pinned": asked.get("version"),
        "issued": asked.get("issued"),
        "key": asked.get("key"),
    }
    wheel_body = box("wheel-body", graph("wheel"), slot("outline"))
    tab_body = box("tab-body", graph("tab-plot"), slot("tab"))
    dependence_side = box("dependence-side", slot("chosen"), graph("dependence"))
    return html.Div(
        [
            slot("toolbar"),
            slot("message"),
            box(
                "columns",
                box(
                    "left",
                    box("panel wheel-panel", slot("wheel-bar"), wheel_body, slot("legend")),
                    box("panel card-panel", slot("card")),
                ),
                box(
                    "right",
                    box("panel proposal-panel", slot("proposal")),
                    box("panel tab-panel", slot("tabs"), tab_body),
                    box("panel variables-panel", slot("variables"), dependence_side),
                ),
            ),
            dcc.Store("opening", data={"view": fixed, "query": urlencode(asked)}),
            dcc.Store("request"),
            dcc.Store("scene"),
        ],
        id="explain",
    )
