"""A stored plot as a plotly figure. A layout's `meta` holds the changes for a narrow screen."""

from typing import Any

import numpy as np

from components.charts.axes import log_axis
from components.charts.figures import (
    ACCENT,
    BLOOM_SCALE,
    INK,
    MUTED,
    SOFT,
    WARM,
    Figure,
    figure,
    plain,
    rule_line,
    scatter,
)
from models import words
from models.forecast.scale import from_log
from models.study.report import Bars, Curves, Dendrogram, HeatMap, Plot, Surface

_COLOURS = (ACCENT, WARM, "#2f8f7a", INK)
# Colour is never the only thing that tells two series apart.
_PATTERNS = ("", "/", ".", "x")
_SYMBOLS = ("circle", "square", "triangle-up", "diamond")
_SCALE = [[place / 5, colour] for place, colour in enumerate(("#f1f8f5", *BLOOM_SCALE))]
_TITLE_WIDTH = 44
_LEGEND_WIDTH = 55
_MOST_NAMED_LEAVES = 70
_COLOUR_BAR = {"thickness": 10, "outlinewidth": 0, "xpad": 4}


def draw(plot: Plot) -> Figure:
    match plot:
        case Bars():
            return _bars(plot)
        case Curves():
            return _curves(plot)
        case Surface():
            return _surface(plot)
        case HeatMap():
            return _heat_map(plot)
        case Dendrogram():
            return _dendrogram(plot)


def _title(text: str) -> dict[str, str]:
    return {"text": plain(text, _TITLE_WIDTH)}


def _short(label: str, most: int) -> str:
    return label if len(label) <= most else f"{label[: most // 3]}…{label[most // 3 - most + 1 :]}"


def _rows_axis(labels: list[str]) -> dict[str, Any]:
    """Return an axis that places rows by position, so that equal labels, or ones that look like
    numbers, stay as they are.
    """
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": labels,
        "range": [len(labels) - 0.5, -0.5],
        "showgrid": False,
        "ticklabelstandoff": 6,
        "tickfont": {"color": INK},
    }


def _bar_text(value: float, percent: bool) -> str:
    if np.isnan(value):
        return "none"
    return f"{value:.1%}" if percent else words.number(value, 3)


def _bars(plot: Bars) -> Figure:
    traces = []
    for place, bar in enumerate(plot.bars):
        colours = [
            SOFT if plot.stressed and label not in plot.stressed else _COLOURS[place]
            for label in plot.labels
        ]
        texts = [_bar_text(value, plot.percent) for value in bar.values]
        trace = {
            "type": "bar",
            "orientation": "h",
            "name": plain(bar.name),
            "x": bar.values.tolist(),
            "y": list(range(len(plot.labels))),
            "marker": {
                "color": colours,
                "pattern": {
                    "shape": _PATTERNS[place],
                    "size": 5,
                    "fillmode": "overlay",
                    "fgcolor": "#fff",
                },
            },
            "hovertext": [
                f"{plain(label, 50)}<br>{plain(bar.name)}: {value}"
                for label, value in zip(plot.labels, texts, strict=True)
            ],
            "hoverinfo": "text",
        }
        whiskers = {"color": INK, "thickness": 1, "width": 3}
        if bar.interval is not None:
            below, above = np.abs(bar.interval.T - bar.values).tolist()
            trace["error_x"] = whiskers | {"array": above, "arrayminus": below}
        elif bar.spread is not None and not np.isnan(bar.spread).all():
            trace["error_x"] = whiskers | {"array": bar.spread.tolist()}
        traces.append(trace)
    several = len(plot.bars) > 1
    # A legend of long names wraps on a small laptop, and takes its room from the bars.
    legend_lines = 1 + sum(len(bar.name) for bar in plot.bars) // _LEGEND_WIDTH
    legend = 24 * legend_lines if several else 0

    def labelled(width: int, lines: int) -> tuple[list[str], int]:
        """Return the wrapped labels, and the height that they need."""
        labels = [plain(_short(label, width * lines), width) for label in plot.labels]
        row = max(14 * max(label.count("<br>") for label in labels) + 18, 10 * len(plot.bars) + 16)
        return labels, 60 + legend + row * len(labels)

    labels, height = labelled(width=38, lines=2)
    narrow_labels, narrow_height = labelled(width=20, lines=3)
    axis: dict[str, Any] = {
        "title": {"text": plain(plot.axis, 30)},
        "zeroline": True,
        "zerolinecolor": MUTED,
        "nticks": 7,
        "tickangle": 0,
    }
    if plot.percent:
        axis["tickformat"] = ".1~%"
        # One hopeless model must not squeeze the others out of sight.
        values = np.concatenate([bar.values for bar in plot.bars])
        spread = plot.bars[0].spread
        if np.nanmin(values) < -1 or (spread is not None and (spread > 1).any()):
            axis["range"] = [-1, max(1.3 * np.nanmax(values), 0.1)]
        # Nor may gains of next to nothing fill the plot.
        elif plot.bars[0].interval is not None:
            axis["autorangeoptions"] = {"include": [-0.01, 0.05]}
    return figure(
        traces,
        height=height,
        meta={
            "yaxis.ticktext": narrow_labels,
            "xaxis.nticks": 4,
            "height": narrow_height + 24 * (len(plot.bars) - 1),
        },
        showlegend=several,
        margin={"t": 28 if several else 8},
        bargap=0.3,
        xaxis=axis,
        yaxis=_rows_axis(labels),
    )


def _curves(plot: Curves) -> Figure:
    traces = []
    for place, curve in enumerate(plot.curves):
        x, y = (
            from_log([curve.x, curve.y], plot.offset)
            if plot.scale == "levels"
            else (curve.x, curve.y)
        )
        hover = [
            f"{plain(label, 50)}<br>{plain(plot.x_axis)}: {words.number(across, 3)}<br>"
            f"{plain(plot.y_axis)}: {f'{up:.1%}' if plot.percent else words.number(up, 4)}"
            for label, across, up in zip(curve.labels or [curve.name] * len(x), x, y, strict=True)
        ]
        crowded = len(x) > 40
        marker = {"color": _COLOURS[place], "symbol": _SYMBOLS[place], "size": 4 if crowded else 7}
        style = {"mode": "lines+markers", "line": {"width": 1.6, "color": _COLOURS[place]}}
        traces.append(
            scatter(
                curve.x,
                curve.y,
                hover,
                name=plain(curve.name),
                marker=marker,
                **(style if curve.has_line else {}),
            )
        )
    every = np.concatenate([(curve.x, curve.y) for curve in plot.curves], axis=1)
    across: dict[str, Any] = {}
    up: dict[str, Any] = (
        {"tickformat": ".1~%"}
        if plot.percent
        else {"exponentformat": "none", "separatethousands": True}
    )
    if plot.scale == "levels":
        across = up = log_axis(every, offset=plot.offset).layout("")
    elif plot.scale == "doubling":
        across = {"type": "log", "tickvals": plot.curves[0].x.tolist()}
    elif plot.scale == "counts" and every[0].max() < 10:
        across = {"dtick": 1}
    if plot.diagonal:
        ends = [every.min(), every.max()]
        traces.insert(
            0,
            scatter(ends, ends, line={"color": MUTED, "dash": "dot", "width": 1}, showlegend=False),
        )
    named = any(curve.name for curve in plot.curves)
    return figure(
        traces,
        height=300,
        showlegend=named,
        margin={"t": 28 if named else 8},
        xaxis=across | {"title": _title(plot.x_axis)},
        yaxis=up | {"title": _title(plot.y_axis)},
        shapes=[] if plot.chosen is None else [rule_line("x", plot.chosen)],
    )


def _surface(plot: Surface) -> Figure:
    grid = {"x": plot.x.tolist(), "y": plot.y.tolist(), "z": plot.z.tolist()}
    shades = {
        "type": "heatmap",
        "zsmooth": "best",
        "colorscale": _SCALE,
        "colorbar": _COLOUR_BAR
        | {"title": {"text": plain(_short(plot.z_axis, 36)), "side": "right"}},
        "hoverongaps": False,
        "hovertemplate": "%{z:,.3r} at %{x:,.3r} and %{y:,.3r}<extra></extra>",
    }
    outline = {
        "type": "contour",
        "contours": {"coloring": "none", "start": plot.edge, "end": plot.edge, "size": 1},
        "autocontour": False,
        "line": {"color": "#f0a202", "width": 2.5},
        "hoverinfo": "skip",
    }
    star = {"symbol": "star", "size": 14, "color": "#f0a202", "line": {"color": INK, "width": 1}}
    return figure(
        [
            grid | shades,
            grid | outline,
            scatter(plot.best[:1], plot.best[1:], ["Best point"], marker=star, cliponaxis=False),
        ],
        height=260,
        xaxis={"title": _title(plot.x_axis), "range": plot.x[[0, -1]].tolist()},
        yaxis={"title": _title(plot.y_axis), "range": plot.y[[0, -1]].tolist()},
    )


def _heat_map(plot: HeatMap) -> Figure:
    ends, ticks = np.cumsum(plot.blocks) - 0.5, log_axis(plot.log_values, offset=1).ticks()
    counts = from_log(plot.log_values, 1)
    trace = {
        "type": "heatmap",
        "z": plot.log_values.tolist(),
        "colorscale": _SCALE,
        "colorbar": _COLOUR_BAR
        | {
            "title": {"text": plot.z_axis},
            "tickvals": list(ticks),
            "ticktext": list(ticks.values()),
        },
        "hovertext": [
            [
                f"{plain(sample)}: {words.number(count)}"
                for sample, count in zip(plot.columns, row, strict=True)
            ]
            for row in counts
        ],
        "hoverinfo": "text",
    }
    return figure(
        [trace],
        height=70 + 18 * len(plot.rows),
        meta={"yaxis.ticktext": [plain(_short(row, 16)) for row in plot.rows]},
        xaxis={
            "title": _title(plot.x_axis),
            "tickvals": (ends - np.array(plot.blocks) / 2).tolist(),
            "ticktext": [str(kind) for kind in range(1, len(ends) + 1)],
            "tickangle": 0,
        },
        yaxis=_rows_axis([plain(_short(row, 40)) for row in plot.rows]),
        shapes=[
            rule_line("x", end) | {"line": {"color": INK, "width": 1.5}}
            for end in ends[:-1].tolist()
        ],
    )


def _dendrogram(plot: Dendrogram) -> Figure:
    # Joins above the cut are grey. Below it, neighbouring clusters alternate in colour.
    shade_of = np.cumsum(np.diff(plot.clusters, prepend=plot.clusters[0]) != 0) % 2
    shade = np.where(plot.height[:, 1] > plot.cut, 2, shade_of[plot.x[:, 0].round().astype(int)])
    x, height = (
        np.pad(each, ((0, 0), (0, 1)), constant_values=np.nan) for each in (plot.x, plot.height)
    )
    traces = [
        scatter(
            x[shade == at].ravel(), height[shade == at].ravel(), line={"color": colour, "width": 1}
        )
        for at, colour in enumerate((ACCENT, WARM, MUTED))
    ]
    # Most of every stem lies below the first join, and says nothing.
    floor = max(float(plot.height[:, 1].min() - 0.05 * np.ptp(plot.height[:, 1])), 0)
    hover = [
        f"{plain(leaf)}<br>Cluster {at}"
        for leaf, at in zip(plot.leaves, plot.clusters, strict=True)
    ]
    places = list(range(len(hover)))
    traces.append(scatter(places, [floor] * len(places), hover, marker={"size": 3, "color": INK}))
    named = len(places) <= _MOST_NAMED_LEAVES
    leaves = {
        "tickvals": places,
        "ticktext": [plain(_short(leaf, 24)) for leaf in plot.leaves],
        "tickangle": -90,
    }
    unnamed = {
        "showticklabels": False,
        "title": _title("Taxa: point at a stem’s foot for its name"),
    }
    return figure(
        traces,
        height=420 if named else 320,
        xaxis={"showgrid": False, "range": [-1, len(places)], **(leaves if named else unnamed)},
        yaxis={"title": _title("Distance"), "range": [floor - 0.01, 1.02 * plot.height.max()]},
        shapes=[rule_line("y", plot.cut, INK)],
        meta={"xaxis.showticklabels": False, "height": 300} if len(places) > 24 else {},
    )
