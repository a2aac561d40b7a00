"""The chosen variable, and how the forecast depends on it."""

from math import isnan
from typing import Any

import numpy as np

from components.charts.axes import log_axis
from components.charts.figures import ACCENT, MUTED, SOFT, WARM, figure, plain, rule_line, scatter
from components.explain.screen import Panel, Screen
from models.arrays import Floats
from models.explain import words
from models.explain.dependence import dependence_of, grid_for
from models.forecast.scale import from_log

_RUG_MARKS = 60
_LEAST_SPAN = 0.04


def panel(screen: Screen) -> Panel:
    variable, meta_ensemble, horizon = screen.variable, screen.meta_ensemble, screen.view.horizon
    value, axis = screen.value_of(variable.name), screen.plot_axis_of(variable.name)
    grid = grid_for(meta_ensemble, screen.day_inputs, variable.name, axis.low, axis.high)
    curves = dependence_of(
        meta_ensemble, screen.edited.evaluator, screen.day_inputs, variable.name, grid
    )
    today = np.maximum(curves.today, screen.forecast.floor_along(horizon, variable.name, grid))
    average = np.maximum(curves.average, 0)
    x = axis.position(grid).round(6)
    # Far apart on one axis, both curves would look flat. Then the typical one is shifted.
    apart = float(np.mean(average - today))
    if abs(apart) <= 2 * max(np.ptp(today), np.ptp(average)):
        apart = 0.0
    y_axis = log_axis(today, average - apart, offset=screen.offset, least=_LEAST_SPAN)

    seen = screen.current_values[variable.name].seen
    rug = axis.position(seen[np.linspace(0, len(seen) - 1, min(len(seen), _RUG_MARKS)).astype(int)])
    bottom, top = y_axis.ends
    floor = bottom - 0.1 * (top - bottom)
    hover = [
        plain(f"At {words.amount(at, variable, 3)}: {words.amount(predicted, screen.target)}")
        for at, predicted in zip(
            grid.tolist(), from_log(today, screen.offset).tolist(), strict=True
        )
    ]
    # The rug is one path: a marker for each of its marks would be slower to draw.
    rug_y = np.tile([floor, floor + 0.05 * (top - bottom), np.nan], len(rug))
    traces = [
        scatter(rug.repeat(3), rug_y, line={"color": MUTED, "width": 0.7}),
        scatter(
            x,
            (average - apart).round(5),
            line={"color": SOFT, "width": 1.8, "dash": "dash", "simplify": False},
        ),
        scatter(x, today.round(5), hover, line={"color": ACCENT, "width": 2.2, "simplify": False}),
    ]
    shapes = []
    if not isnan(value):
        at = float(axis.position(value))
        traces.append(scatter([at], [screen.outlook.log_value], marker={"color": WARM, "size": 10}))
        shapes.append(rule_line("x", at, WARM))
    plot = figure(
        traces,
        xaxis=axis.layout(variable.title) | {"automargin": False},
        yaxis=y_axis.layout(f"{horizon}-day peak", 4)
        | {"range": [floor, top + 0.06 * (top - bottom)], "automargin": False},
        shapes=shapes,
        annotations=[_typical_note(screen, average)] if apart else [],
        clickanywhere=True,
        margin={"l": 58, "t": 16},
    )
    split_columns = meta_ensemble.columns[meta_ensemble.columns >= 0]
    rules = screen.day_inputs.columns_of(variable.name)[split_columns]
    html = screen.render(
        "chosen", variable=variable, value=None if isnan(value) else value, rules=int(rules.sum())
    )
    return Panel(html, plot)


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
