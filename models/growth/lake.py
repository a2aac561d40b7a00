"""Three growth forecasts for a lake: kinetics, a network, and kinetics that a network corrects.

Each grows the latest sample through the horizon, with the conditions of the past week held.
"""

from dataclasses import dataclass, replace

import numpy as np

from models.arrays import Floats, Ints
from models.days import years_of
from models.forecast.scale import from_log, to_log
from models.growth.fitting import (
    GROWTH_RATE,
    Estimate,
    GrowthFit,
    estimate_from_log,
    half_widths,
    solve,
)
from models.growth.kinetics import Amount, Forcing, Physiology, grow
from models.growth.network import search_network

NETWORK_SIZES, CORRECTION_SIZES = (1, 2, 4, 6), (1, 2, 3)
# What `Physiology` was written for. A lake's own values are scaled to these.
_USUAL_LIGHT, _USUAL_PHOSPHORUS, _HIGH_CELLS = 15.0, 20.0, 50_000.0
_PLENTY = 1e9
_FITTED = {
    "max_growth": GROWTH_RATE,
    "loss": "Loss rate",
    "best_temperature": "Best temperature",
    "temperature_width": "Temperature tolerance",
    "shading": "Self-shading halves the light at",
    "recruitment": "Recruitment from the sediment",
    "light_half_saturation": "Light half-saturation",
    "light_inhibition": "Light inhibition (Haldane)",
    "phosphorus_half_saturation": "Phosphorus half-saturation (Monod)",
    "cell_yield": "Yield on phosphorus",
}


@dataclass(frozen=True, eq=False)
class Conditions:
    """One value for each day that is forecast from. Light and phosphorus may be all NaN."""

    days: Ints
    log_value: Floats
    temperature: Floats  # °C
    light: Floats
    phosphorus: Floats
    horizon: int
    units: tuple[str, str, str]  # of the target, light and phosphorus
    offset: float = 1.0  # of its log values


class _ScaledConditions:
    """The conditions in the units of `Physiology`, scaled by the training days alone."""

    def __init__(self, given: Conditions, train: Ints) -> None:
        self.given = given
        high = float(np.quantile(from_log(given.log_value[train], given.offset), 0.95))
        self.cells_scale = (high or 1.0) / _HIGH_CELLS
        self.light, self.light_scale = _scaled(given.light, train, _USUAL_LIGHT, _USUAL_LIGHT)
        self.food, self.food_scale = _scaled(given.phosphorus, train, _USUAL_PHOSPHORUS, _PLENTY)
        unmeasured: list[str] = []
        if not self.light_scale:
            unmeasured += ["light_half_saturation", "light_inhibition"]
        if not self.food_scale:
            unmeasured += ["phosphorus_half_saturation", "cell_yield"]
        self.fitted = [name for name in _FITTED if name not in unmeasured]
        # The peak is of samples, and the next one is seldom tomorrow's.
        self.first_day = int(min(np.median(np.diff(given.days[train])), given.horizon))

    def peaks(self, sets: Floats, rows: Ints, boost: Amount = 1.0) -> Floats:
        """Return the predicted peaks as log values, [sets, rows]."""
        values = np.exp(np.clip(sets, -25, 25)).T[..., None]
        cell = Physiology(**dict(zip(self.fitted, values, strict=True)))
        cell = replace(cell, max_growth=np.minimum(cell.max_growth * boost, 20))
        held = (self.given.horizon, len(rows))
        still = np.zeros((self.given.horizon, 1))
        temperature, light = (
            np.broadcast_to(each[rows], held) for each in (self.given.temperature, self.light)
        )
        start = from_log(self.given.log_value[rows], self.given.offset) / self.cells_scale
        forcing = Forcing(temperature, light, wind=still, flushing=still, phosphorus_load=still)
        cells, _ = grow(cell, forcing, start, self.food[rows])
        return to_log(cells[self.first_day - 1 :].max(axis=0) * self.cells_scale, self.given.offset)

    def estimates(self, point: Floats, half: Floats) -> list[Estimate]:
        cells, light, food = self.given.units
        real = {
            "best_temperature": ("°C", 1),
            "temperature_width": ("°C", 1),
            "shading": (cells, self.cells_scale),
            "recruitment": (f"{cells} a day", self.cells_scale),
            "light_half_saturation": (light, self.light_scale),
            "light_inhibition": (light, self.light_scale),
            "phosphorus_half_saturation": (food, self.food_scale),
            "cell_yield": (f"{cells} per {food}", self.cells_scale / (self.food_scale or 1)),
        }
        found = []
        for name, value, width in zip(self.fitted, point, half, strict=True):
            unit, scale = real.get(name, ("per day", 1))
            found.append(estimate_from_log(_FITTED[name], unit, value + np.log(scale), width))
        return found


def fit_lake(
    given: Conditions, train: Ints, y_train: Floats, networks: bool
) -> tuple[GrowthFit, list[Estimate]]:
    """Fit the growth model to a lake.

    `train` is in order of time, and its last quarter chooses the networks' sizes.
    """
    scaled, every = _ScaledConditions(given, train), np.arange(len(given.days))
    noise = max(float(np.std(y_train - given.log_value[train])), 1e-3)

    def residuals(sets: Floats) -> Floats:
        return (scaled.peaks(sets, train) - y_train) / noise

    usual = np.log([getattr(Physiology(), name) for name in scaled.fitted])
    # A lake leaves several parameters open, so each is drawn toward its usual value.
    point = solve(residuals, usual, usual, 1.0, 40)
    half = half_widths(residuals, point, years_of(given.days[train]), len(point))
    estimates = scaled.estimates(point, half)
    predicted = {"kinetics": scaled.peaks(point[None], every)[0]}
    if not networks:
        return GrowthFit(predicted, {}), estimates

    inputs = np.column_stack(
        [given.log_value, given.temperature, scaled.light, np.log1p(scaled.food)]
    )
    seen, validation = inputs[train], np.arange(len(train)) >= 0.75 * len(train)
    change = (y_train - given.log_value[train]) / noise
    network = search_network(NETWORK_SIZES, seen, lambda each: each(seen) - change, validation, 1.5)
    predicted["network"] = np.maximum(given.log_value + noise * network(inputs)[0], 0)

    def corrected(correction: Floats, rows: Ints) -> Floats:
        return scaled.peaks(point[None], rows, np.exp(np.clip(correction, -5, 5)))

    correction = search_network(
        CORRECTION_SIZES,
        seen,
        lambda each: (corrected(each(seen), train) - y_train) / noise,
        validation,
        1.5,
    )
    predicted["hybrid"] = corrected(correction(inputs), every)[0]
    return GrowthFit(predicted, {"network": network.hidden, "hybrid": correction.hidden}), estimates


def _scaled(values: Floats, train: Ints, usual: float, otherwise: float) -> tuple[Floats, float]:
    """Return the values with a median of `usual`, and the scale that does it: 0 where too little
    was measured.
    """
    known = values[train][values[train] > 0]
    if len(known) < len(train) / 4:
        return np.full(len(values), otherwise), 0.0
    scale = float(np.median(known)) / usual
    return np.where(np.isnan(values), usual, np.maximum(values, 0) / scale), scale
