"""Which variables can move a forecast, and what a what-if can and cannot say."""

from collections.abc import Iterable

import numpy as np

from models import words
from models.explain.dependence import dependence_of, grid_for
from models.forecast.edits import Overlay
from models.memoize import memoize
from workflows.forecast.current_values import current_values_on
from workflows.forecast.open_site import ModelAndData, OpenSite
from workflows.forecast.predict import forecast_on

_MOVES = np.log10(1.05)


def moving_variables(site: OpenSite, day: int, horizon: int) -> frozenset[str]:
    """Return variables whose range on record moves the forecast by 5%, on this or typical days."""
    return _moving(site.model_and_data, day, horizon, site.saved)


def notes_on_what_if(site: OpenSite, day: int, horizon: int, changed: Iterable[str]) -> list[str]:
    names = list(changed)
    if not names:
        return []
    notes = ["A what-if changes the past week, not the next."]
    moving = moving_variables(site, day, horizon)
    if idle := [site.variables[name].label for name in names if name not in moving]:
        has, it = ("has", "it") if len(idle) == 1 else ("have", "them")
        notes.append(
            f"{words.listed(idle)} {has} not helped to forecast this site, so changing {it} does "
            "little or nothing."
        )
    return notes


@memoize(8)
def _moving(model_and_data: ModelAndData, day: int, horizon: int, saved: Overlay) -> frozenset[str]:
    forecast = forecast_on(model_and_data, day, saved, {})
    meta_ensemble, inputs = (
        forecast.model.meta_ensembles[horizon],
        forecast.inputs_by_horizon[horizon],
    )
    target, *others = meta_ensemble.variables
    moving = {target}
    for name in others:
        seen = current_values_on(model_and_data, day)[name].seen
        grid = grid_for(meta_ensemble, inputs, name, seen[0], seen[-1])
        curves = dependence_of(
            meta_ensemble, forecast.edited[horizon].evaluator, inputs, name, grid
        )
        if max(np.ptp(curves.today), np.ptp(curves.average)) >= _MOVES:
            moving.add(name)
    # A longer horizon that is held at a shorter one's peak moves with it.
    outlook = forecast.outlooks[horizon]
    if outlook.unadjusted > outlook.blended and horizon > (shortest := min(forecast.outlooks)):
        moving |= _moving(model_and_data, day, shortest, saved)
    return frozenset(moving)
