"""The days behind a split: its input across, and the step that followed up."""

from dataclasses import replace
from math import isnan
from typing import Any

import numpy as np

from components.charts.axes import axis_over, factor_axis, log_axis
from components.charts.figures import ACCENT, INK, MUTED, Figure, figure, plain, rule_line, scatter
from components.explain.screen import Screen
from models import words
from models.arrays import Floats
from models.explain import model_words
from models.explain.conditions import in_units, limit_text, value_text
from models.explain.rules import RuleEvidence, Split
from models.forecast.inputs import InputKind
from models.forecast.trees import Origin


def plot_of(screen: Screen, split: Split, evidence: RuleEvidence, origin: Origin | None) -> Figure:
    variable, kind = screen.variables[split.input.variable], split.input.kind
    today = screen.day_inputs.row[0, split.column]
    across = np.append(evidence.value, [split.threshold, today])
    x, xaxis = _across(screen, split, across)
    followed, proposal = evidence.followed, screen.view.proposal
    # Only this site's own training days can be discounted.
    target = replace(screen.target, unit=origin.unit) if origin else screen.target
    discounted = np.isin(evidence.days, () if origin else list(screen.forecast.overlay.days))
    ticked = np.isin(evidence.days, proposal.days if proposal and not origin else ())

    values = in_units(kind, evidence.value, screen.offset).tolist()
    traces, shapes = [], [rule_line("x", float(x[-2]), INK)]
    for above in False, True:
        side = np.flatnonzero(evidence.above == above)
        if not len(side):
            continue
        is_chosen = bool(evidence.in_arc[side].any())
        colour = ACCENT if is_chosen else MUTED
        hover = [
            f"<b>{words.day_name(evidence.days[row])}</b><br>"
            + plain(value_text(kind, values[row], split.limit))
            + plain(f", then a peak of {words.amount(peak, target)}")
            for row, peak in zip(side, evidence.peak[side].tolist(), strict=True)
        ]
        size = 3.5 + 1.8 * np.sqrt(evidence.draws[side]) + np.where(ticked[side], 3, 0)
        outline = np.select([ticked[side], discounted[side]], [2, 1], default=0)
        marker = {
            "color": colour,
            "opacity": 0.6 if is_chosen else 0.25,
            "size": size.round(1).tolist(),
            "symbol": np.where(discounted[side], "x-thin-open", "circle").tolist(),
            "line": {"color": INK, "width": outline.tolist()},
        }
        days = [] if origin else evidence.days[side].tolist()
        traces.append(scatter(x[side], followed[side], hover, marker=marker, customdata=days))
        mean = np.average(followed[side], weights=evidence.draws[side])
        edge = x[side].max() if above else x[side].min()
        traces.append(scatter([edge, x[-2]], [mean, mean], line={"color": colour, "width": 2.5}))
    marks = [
        {
            "x": x[-2],
            "y": 1,
            "text": plain(limit_text(variable, kind, split.limit)),
            "yanchor": "bottom",
        }
    ]
    if not isnan(today):
        marks.append({"x": x[-1], "y": 0, "text": "this day<br>▼", "yanchor": "bottom"})
    return figure(
        traces,
        xaxis=xaxis | {"fixedrange": False, "tickangle": 0},
        yaxis=factor_axis(followed, "Peak after ÷ start") | {"fixedrange": False},
        shapes=shapes,
        annotations=[
            {**mark, "x": float(mark["x"]), "yref": "paper", "showarrow": False} for mark in marks
        ],
        margin={"t": 20},
        dragmode="zoom" if origin else "lasso",
    )


def _across(screen: Screen, split: Split, values: Floats) -> tuple[Floats, dict[str, Any]]:
    """Return positions for values of the split's input, and the axis that they lie on."""
    variable, kind = screen.variables[split.input.variable], split.input.kind
    title = model_words.short_input_name(variable, kind)
    if kind in model_words.RATIOS:
        axis_layout = factor_axis(np.nan_to_num(values), title)
        if len(axis_layout["tickvals"]) > 5:  # the plot is narrow
            middle = axis_layout["tickvals"].index(0) % 2
            axis_layout |= {key: axis_layout[key][middle::2] for key in ("tickvals", "ticktext")}
        return values, axis_layout
    if unit := model_words.input_unit(variable, kind):
        title += f", {unit}"
    if kind is InputKind.LOG_VALUE:
        return values, log_axis(values, offset=screen.offset).layout(title)
    if kind is InputKind.DAY_FROM_JULY:
        months = {1: "Jul", 62: "Sep", 123: "Nov", 184: "Jan", 243: "Mar", 304: "May"}
        return values, {
            "title": {"text": title},
            "tickvals": list(months),
            "ticktext": list(months.values()),
        }
    axis = axis_over(np.sort(values[~np.isnan(values)]), variable)
    return axis.position(values), axis.layout(title)
