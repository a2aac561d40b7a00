"""Two variables: the forecast over every pairing of their values, with the data on it."""

import numpy as np

from components.charts.axes import log_axis
from components.charts.figures import BLOOM_SCALE, INK, WARM, figure, plain, scatter
from components.explain.screen import Panel, Screen
from models import words
from models.arrays import Floats
from models.explain.dependence import steps_in, surface_of
from models.explain.drivers import drivers_of
from models.forecast.inputs import SEASON
from models.forecast.scale import from_log
from workflows.forecast.current_values import measured_together

_EVEN_CELLS = 14
_MOST_STEPS = 40
_MOST_POINTS = 500


def pair_of(screen: Screen) -> tuple[str, str]:
    """Return two variables to plot: the chosen one, and by default the strongest other driver."""
    across, up = screen.variable.name, screen.view.second_variable
    if up is None or up == across:
        effects = drivers_of(
            screen.meta_ensemble, screen.edited.evaluator, screen.day_inputs.row
        ).effects
        others = [name for name in effects if name != across]
        up = max(
            others,
            key=lambda name: (name not in (SEASON.name, screen.target.name), abs(effects[name])),
        )
    return across, up


def panel(screen: Screen) -> Panel:
    across, up = pair_of(screen)
    x_axis, y_axis = screen.plot_axis_of(across), screen.plot_axis_of(up)
    x_edges, y_edges = _edges(screen, across), _edges(screen, up)
    xs = x_axis.value((x_edges[1:] + x_edges[:-1]) / 2)
    ys = y_axis.value((y_edges[1:] + y_edges[:-1]) / 2)
    log_values = screen.forecast.log_values(
        screen.view.horizon, lambda evaluator, day: surface_of(evaluator, day, across, xs, up, ys)
    )
    colours = log_axis(log_values, offset=screen.offset)
    ticks = colours.ticks(4)
    heatmap = {
        "type": "heatmap",
        "x": x_edges.tolist(),
        "y": y_edges.tolist(),
        "z": log_values.round(4).tolist(),
        "zmin": colours.ends[0],
        "zmax": colours.ends[1],
        "colorscale": [[place / 4, colour] for place, colour in enumerate(BLOOM_SCALE)],
        "colorbar": {
            "thickness": 10,
            "outlinewidth": 0,
            "tickvals": list(ticks),
            "ticktext": list(ticks.values()),
        },
        "hoverinfo": "text",
        "hovertext": [
            [plain(words.amount(value, screen.target)) for value in row]
            for row in from_log(log_values, screen.offset).tolist()
        ],
    }
    seen_x, seen_y = measured_together(screen.site.model_and_data, screen.forecast.day, across, up)
    every = len(seen_x) // _MOST_POINTS + 1
    traces = [
        heatmap,
        scatter(
            x_axis.position(seen_x[::every]),
            y_axis.position(seen_y[::every]),
            marker={"size": 3.5, "color": "#fff", "line": {"color": INK, "width": 0.5}},
        ),
        scatter(
            [x_axis.position(screen.value_of(across))],
            [y_axis.position(screen.value_of(up))],
            marker={
                "size": 13,
                "symbol": "cross",
                "color": WARM,
                "line": {"color": "#fff", "width": 1.5},
            },
        ),
    ]
    plot = figure(
        traces,
        xaxis=x_axis.layout(screen.variables[across].title) | {"showgrid": False},
        yaxis=y_axis.layout(screen.variables[up].title) | {"showgrid": False},
        clickanywhere=True,
    )
    return Panel(screen.render("surface", across=across, up=up), plot)


def _edges(screen: Screen, name: str) -> Floats:
    """Return cell edges as positions.

    They are rules' thresholds, so that steps fall in their places.
    """
    axis = screen.plot_axis_of(name)
    every = [
        steps_in(screen.site.model.meta_ensembles[horizon], inputs, name, axis.low, axis.high)
        for horizon, inputs in screen.forecast.inputs_by_horizon.items()
        if horizon <= screen.view.horizon
    ]
    steps = np.unique(np.concatenate(every))
    steps = steps[:: len(steps) // _MOST_STEPS + 1]
    return np.union1d(np.linspace(*axis.ends, _EVEN_CELLS + 1), axis.position(steps))
