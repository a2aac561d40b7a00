"""Growth of a cyanobacteria population in a mixed surface layer."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats

# One number, or an array of them to follow many populations at once.
Amount = float | Floats


@dataclass(frozen=True)
class Physiology:
    """Round figures of the size reported for Microcystis, chosen for simulation and not fitted."""

    max_growth: Amount = 0.62  # per day
    best_temperature: Amount = 28.0  # °C
    temperature_width: Amount = 8.0  # °C
    light_half_saturation: Amount = 3.0  # MJ/m² a day
    light_inhibition: Amount = 90.0  # MJ/m² a day
    phosphorus_half_saturation: Amount = 6.0  # µg/L
    cell_yield: Amount = 3500.0  # cells/mL grown on 1 µg/L of phosphorus
    shading: Amount = 90_000.0  # cells/mL that halve the light
    loss: Amount = 0.09  # per day: grazing, sinking and decay
    mixing_loss: Amount = 0.012  # per day for each m/s of wind
    recruitment: Amount = 4.0  # cells/mL a day, from the sediment


@dataclass(frozen=True, eq=False)
class Forcing:
    """One value a day."""

    temperature: Floats  # °C
    sunlight: Floats  # MJ/m²
    wind: Floats  # m/s
    flushing: Floats  # share of the volume replaced
    phosphorus_load: Floats  # µg/L added


def monod(supply: Amount, half_saturation: Amount) -> Amount:
    return supply / (half_saturation + supply)


def haldane(supply: Amount, half_saturation: Amount, inhibition: Amount) -> Amount:
    """Return a rate like `monod`'s where too much is harmful.

    It peaks at sqrt(half_saturation * inhibition).
    """
    return supply / (half_saturation + supply + supply**2 / inhibition)


def growth_rate(cell: Physiology, temperature: Amount, light: Amount, phosphorus: Amount) -> Amount:
    """Return the growth rate per day, before losses."""
    warmth = np.exp(-(((temperature - cell.best_temperature) / cell.temperature_width) ** 2) / 2)
    return (
        cell.max_growth
        * warmth
        * haldane(light, cell.light_half_saturation, cell.light_inhibition)
        * monod(phosphorus, cell.phosphorus_half_saturation)
    )


def grow(
    cell: Physiology, forcing: Forcing, cells: Amount, phosphorus: Amount
) -> tuple[Floats, Floats]:
    """Return cells (per mL) and dissolved phosphorus (µg/L) at the end of each day."""
    states = []
    for day, temperature in enumerate(forcing.temperature):
        light = forcing.sunlight[day] * monod(cell.shading, cells)
        grown = cells * np.expm1(growth_rate(cell, temperature, light, phosphorus))
        grown = np.minimum(grown, phosphorus * cell.cell_yield)
        kept = np.exp(-forcing.flushing[day])
        survival = np.exp(-cell.loss - cell.mixing_loss * forcing.wind[day])
        cells = (cells + grown) * survival * kept + cell.recruitment
        phosphorus = (phosphorus - grown / cell.cell_yield) * kept + forcing.phosphorus_load[day]
        states.append((cells, phosphorus))
    by_day = np.array(states)
    return by_day[:, 0], by_day[:, 1]
