"""The one look of every plot. Figures are plain dictionaries: validating them is slow."""

from collections.abc import Sequence
from html import escape
from textwrap import wrap
from typing import Any

import numpy as np
from dash import dcc

from models.arrays import Floats

Figure = dict[str, Any]
Trace = dict[str, Any]

INK, MUTED, GRID = "#17242f", "#566573", "#e6ebef"
ACCENT, SOFT, WARM = "#1b5fa8", "#9db4c8", "#c2570c"
FONT = "Inter, 'Segoe UI', system-ui, sans-serif"
# Darker is more. Lightness falls steadily, so it reads without colour vision and in print.
BLOOM_SCALE = ("#8fd3bb", "#4fb3b3", "#3589ae", "#3a5a9f", "#4a2c7d")
# Down is blue and up is orange, which differ with every common kind of colour blindness.
PUSH_SCALE = ("#14508f", "#5c9fd6", "#efe9d9", "#f09a3e", "#b3440a")

_AXIS = {
    "gridcolor": GRID,
    "zeroline": False,
    "fixedrange": True,
    "automargin": True,
    "tickfont": {"color": MUTED},
    "title": {"standoff": 6, "font": {"size": 11, "color": MUTED}},
}
_TEMPLATE = {
    "layout": {
        "font": {"family": FONT, "size": 11, "color": INK},
        "margin": {"l": 52, "r": 10, "t": 8, "b": 38},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "showlegend": False,
        "dragmode": False,
        "hovermode": "closest",
        "hoverlabel": {
            "bgcolor": "#fff",
            "bordercolor": SOFT,
            "align": "left",
            "font": {"family": FONT, "size": 12, "color": INK},
        },
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}


def graph(name: str, drawn: Figure | None = None) -> dcc.Graph:
    config: Any = {"displayModeBar": False, "showSendToCloud": False, "showTips": False}
    return dcc.Graph(
        name, figure=drawn or figure([]), config=config, responsive=True, className="graph"
    )


def figure(traces: list[Trace], **layout: Any) -> Figure:
    if not traces:
        layout |= {"xaxis": {"visible": False}, "yaxis": {"visible": False}}
    return {"data": traces, "layout": {"template": _TEMPLATE, **layout}}


def scatter(x: Any, y: Any, hover: list[str] | None = None, **style: Any) -> Trace:
    """Return a plotly trace of markers, unless the style has a line.

    `hover` must already be `plain`.
    """
    return {
        "type": "scatter",
        "mode": "lines" if "line" in style else "markers",
        "x": np.asarray(x).tolist(),
        "y": np.asarray(y).tolist(),
        "hovertext": hover,
        "hoverinfo": "text" if hover else "skip",
        **style,
    }


def rule_line(axis: str, at: float, colour: str = MUTED, label: str = "") -> dict[str, Any]:
    """Return a dotted line across the plot, at a position on the "x" or the "y" axis."""
    other = "y" if axis == "x" else "x"
    return {
        "type": "line",
        f"{axis}0": at,
        f"{axis}1": at,
        f"{other}0": 0,
        f"{other}1": 1,
        f"{other}ref": "paper",
        "line": {"color": colour, "width": 1.3, "dash": "dot"},
        "label": {
            "text": plain(label),
            "textposition": "start",
            "yanchor": "bottom",
            "font": {"size": 10, "color": colour},
        },
    }


def plain(text: str, width: int | None = None) -> str:
    """Return text that plotly will not read as markup, wrapped if a width is given."""
    return "<br>".join(
        escape(line, quote=False) for line in (wrap(text, width) if width else [text])
    )


def rgb_on(scale: Sequence[str], shares: Floats) -> Floats:
    """Return the colours, as [..., 3], for positions from 0 to 1 on a scale."""
    stops = np.linspace(0, 1, len(scale))
    channels = np.array([list(bytes.fromhex(colour[1:])) for colour in scale]).T
    return np.stack([np.interp(shares, stops, channel) for channel in channels], axis=-1)


def bloom_rgb(shares: Floats) -> Floats:
    return rgb_on(BLOOM_SCALE, shares)
