"""Growth of a cyanobacteria population in a mixed surface layer."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats


@dataclass(frozen=True)
class Physiology:
    """Round figures of the size reported for Microcystis, chosen for simulation and not fitted."""

    max_growth: float = 0.62  # per day
    best_temperature: float = 28.0  # °C
    temperature_width: float = 8.0  # °C
    light_half_saturation: float = 3.0  # MJ/m² a day
    light_inhibition: float = 90.0  # MJ/m² a day
    phosphorus_half_saturation: float = 6.0  # µg/L
    cell_yield: float = 3500.0  # cells/mL grown on 1 µg/L of phosphorus
    shading: float = 90_000.0  # cells/mL that halve the light
    loss: float = 0.09  # per day: grazing, sinking and decay
    mixing_loss: float = 0.012  # per day for each m/s of wind
    recruitment: float = 4.0  # cells/mL a day, from the sediment


@dataclass(frozen=True, eq=False)
class Forcing:
    """One value a day."""

    temperature: Floats  # °C
    sunlight: Floats  # MJ/m²
    wind: Floats  # m/s
    flushing: Floats  # share of the volume replaced
    phosphorus_load: Floats  # µg/L added


def monod(supply: float, half_saturation: float) -> float:
    return supply / (half_saturation + supply)


def haldane(supply: float, half_saturation: float, inhibition: float) -> float:
    """Like `monod`, but too much is harmful. It peaks at sqrt(half_saturation * inhibition)."""
    return supply / (half_saturation + supply + supply**2 / inhibition)


def growth_rate(cell: Physiology, temperature: float, light: float, phosphorus: float) -> float:
    """Per day, before losses."""
    warmth = np.exp(-(((temperature - cell.best_temperature) / cell.temperature_width) ** 2) / 2)
    return float(
        cell.max_growth
        * warmth
        * haldane(light, cell.light_half_saturation, cell.light_inhibition)
        * monod(phosphorus, cell.phosphorus_half_saturation)
    )


def grow(
    cell: Physiology, forcing: Forcing, cells: float, phosphorus: float
) -> tuple[Floats, Floats]:
    """Cells (per mL) and dissolved phosphorus (µg/L) at the end of each day."""
    states = np.empty((2, len(forcing.temperature)))
    for day, temperature in enumerate(forcing.temperature):
        light = forcing.sunlight[day] * monod(cell.shading, cells)
        grown = cells * np.expm1(growth_rate(cell, temperature, light, phosphorus))
        grown = min(grown, phosphorus * cell.cell_yield)
        kept = np.exp(-forcing.flushing[day])
        survival = np.exp(-cell.loss - cell.mixing_loss * forcing.wind[day])
        cells = (cells + grown) * survival * kept + cell.recruitment
        phosphorus = (phosphorus - grown / cell.cell_yield) * kept + forcing.phosphorus_load[day]
        states[:, day] = cells, phosphorus
    return states[0], states[1]
