"""The chosen variable, and how the forecast depends on it."""

from dataclasses import replace
from math import isnan
from typing import Any

import numpy as np

from components.charts.axes import log_axis
from components.charts.figures import ACCENT, MUTED, SOFT, figure, plain, scatter
from components.explain.screen import Panel, Screen
from components.explain.view import View
from models import words
from models.arrays import Floats
from models.explain.dependence import average_over, grid_for
from models.forecast.scale import from_log
from models.record import Variable

# With these, plotly does not measure the labels of an axis, which takes a third of its time.
_UNMEASURED = {"automargin": False, "ticklabeloverflow": "allow", "tickangle": 0}
_RUG_MARKS = 60
_TYPICAL_POINTS = 32
_LEAST_SPAN = 0.15  # so that a variable that does little looks flat


def inputs(screen: Screen) -> View:
    """Return what the plot depends on.

    Moving the plotted variable leaves its curve as it is, unless that stretches the axis.
    """
    name = screen.variable.name
    stretches = screen.plot_axis_of(name) != screen.axis_of(name)
    what_if = {key: value for key, value in screen.view.what_if.items() if key != name or stretches}
    return replace(screen.view_with("day", "horizon", "draft"), variable=name, what_if=what_if)


def marker(screen: Screen) -> dict[str, float] | None:
    """Return where this forecast lies on the plot."""
    name = screen.variable.name
    if isnan(value := screen.value_of(name)):
        return None
    return {"x": float(screen.plot_axis_of(name).position(value)), "y": screen.outlook.log_value}


def heading(screen: Screen) -> str:
    variable, columns = screen.variable, screen.meta_ensemble.columns
    value = screen.value_of(variable.name)
    splits = screen.day_inputs.columns_of(variable.name)[columns[columns >= 0]]
    return screen.render(
        "chosen", variable=variable, value=None if isnan(value) else value, splits=int(splits.sum())
    )


def panel(screen: Screen) -> Panel:
    variable, meta_ensemble, horizon = screen.variable, screen.meta_ensemble, screen.view.horizon
    name, axis = variable.name, screen.plot_axis_of(variable.name)
    grids = [
        grid_for(screen.site.model.meta_ensembles[each], day_inputs, name, axis.low, axis.high)
        for each, day_inputs in screen.forecast.inputs_by_horizon.items()
        if each <= horizon
    ]
    grid = np.unique(np.concatenate(grids))
    today = screen.forecast.log_values(horizon, lambda e, day: e.predict(day.sweep(name, grid)))
    # The typical day's curve is only a backdrop, so it needs no step in its exact place.
    coarse = axis.value(np.linspace(*axis.ends, _TYPICAL_POINTS))
    own, swept = screen.day_inputs.columns_of(name), screen.day_inputs.sweep(name, coarse)
    average = np.maximum(
        average_over(screen.edited.evaluator, meta_ensemble.typical, swept, own), 0
    )
    x = axis.position(grid).round(6)
    # Far apart on one axis, both curves would look flat. Then the typical one is shifted.
    apart = float(np.mean(average - np.interp(coarse, grid, today)))
    if abs(apart) <= 2 * max(np.ptp(today), np.ptp(average)):
        apart = 0.0
    y_axis = log_axis(today, average - apart, offset=screen.offset, least=_LEAST_SPAN)

    seen = screen.current_values[variable.name].seen
    rug = axis.position(seen[np.linspace(0, len(seen) - 1, min(len(seen), _RUG_MARKS)).astype(int)])
    bottom, top = y_axis.ends
    floor = bottom - 0.1 * (top - bottom)
    # The rug is one path: a marker for each of its marks would be slower to draw.
    rug_y = np.tile([floor, floor + 0.05 * (top - bottom), np.nan], len(rug))
    at = "day %{x}" if axis.is_season else f"%{{customdata[0]:,.3~r}} {_unit(variable)}"
    peak = f"%{{customdata[1]:,.3~r}} {_unit(screen.target)}"
    traces = [
        scatter(rug.repeat(3), rug_y, line={"color": MUTED, "width": 0.7}),
        scatter(
            axis.position(coarse).round(6),
            (average - apart).round(5),
            line={"color": SOFT, "width": 1.8, "dash": "dash", "simplify": False},
        ),
        scatter(
            x,
            today.round(5),
            line={"color": ACCENT, "width": 2.2, "simplify": False},
            customdata=np.column_stack([grid, from_log(today, screen.offset)]).tolist(),
            hoverinfo=None,
            hovertemplate=f"At {at}: {peak}<extra></extra>",
        ),
    ]
    plot = figure(
        traces,
        xaxis=axis.layout(variable.title) | _UNMEASURED,
        yaxis=y_axis.layout(f"{horizon}-day peak", 4)
        | {"range": [floor, top + 0.06 * (top - bottom)], **_UNMEASURED},
        annotations=[_typical_note(screen, average)] if apart else [],
        clickanywhere=True,
        margin={"l": 58, "r": 10, "t": 16, "b": 38},
    )
    return Panel("", plot)


def _unit(variable: Variable) -> str:
    """Return a variable's unit as text that a hover template cannot read as a field."""
    return plain(variable.unit).replace("%", "&#37;")


def _typical_note(screen: Screen, average: Floats) -> dict[str, Any]:
    amount = words.amount(screen.value_at(average[-1]), screen.target)
    return {
        "x": 1,
        "y": 1,
        "xref": "paper",
        "yref": "paper",
        "text": plain(f"typical day: {amount}, shifted to fit"),
        "font": {"size": 10, "color": MUTED},
        "xanchor": "right",
        "yanchor": "bottom",
        "showarrow": False,
    }
