"""Drivers: the variables that have told most about blooms here, over all years."""

from components.explain.screen import Panel, Screen
from models.explain.importance import importances
from models.explain.reasons import NOTICEABLE
from models.forecast.inputs import InputKind
from models.memoize import memoize

_NAMED = 7
_importances = memoize(4)(importances)


def panel(screen: Screen) -> Panel:
    ranked = _importances(screen.meta_ensemble)
    named = [each for each in ranked[:_NAMED] if each.size >= NOTICEABLE / 3]
    inputs = screen.meta_ensemble.inputs
    sensors = {item.variable for item in inputs if item.kind is InputKind.SENSOR_THEN}
    return Panel(
        screen.render("drivers", named=named, others=len(ranked) - len(named), sensors=sensors)
    )
