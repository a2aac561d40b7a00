"""Simulated reservoirs: seeded weather drives growth, and imperfect monitoring observes it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from models.arrays import Floats
from models.days import YEAR
from models.growth.kinetics import Forcing, Physiology, grow

_TOXIN_LIMIT = 0.05  # µg/L


@dataclass(frozen=True)
class Reservoir:
    seed: int
    days_to_midsummer: int  # counted from the last simulated day
    phosphorus_in: float  # µg/L in the inflow
    residence_days: float
    years: int = 6
    scum: float = 0.0  # how far a warm, calm spell raises later counts, as a power of e
    lab_days: int = 0  # that counts take to come back, so that the last few days have none
    count_error: float = 0.3  # of a count against the water, as a power of e


def simulate(reservoir: Reservoir, last_day: int) -> dict[str, pd.DataFrame]:
    """Simulate one table for each data group, indexed by date.

    The values do not depend on `last_day`.
    """
    rng = np.random.default_rng(reservoir.seed)
    count = int(reservoir.years * YEAR)
    ago = np.arange(count)[::-1]
    summer = np.cos(2 * np.pi * (ago + reservoir.days_to_midsummer) / YEAR)

    def spells(length: float) -> Floats:
        """Return unit-variance noise that persists for about `length` days."""
        shocks = pd.Series(np.append(0, rng.normal(size=count)))
        smooth = shocks.ewm(alpha=1 / length, adjust=False).mean().to_numpy()[1:]
        return np.asarray(smooth * np.sqrt(2 * length - 1))

    def lagged(values: Floats, days: float) -> Floats:
        return pd.Series(values).ewm(alpha=1 / days).mean().to_numpy()

    def noisy(values: Floats, error: float) -> Floats:
        return values * rng.lognormal(0, error, count)

    fair = spells(5)
    air = 15 + 10 * summer + 2.2 * fair + 1.5 * spells(40)
    rain = np.where(rng.random(count) < 0.24 - 0.1 * fair, rng.gamma(0.8, 11, count), 0)
    sunlight = np.maximum((15 + 8 * summer) * (1 + 0.15 * fair) * np.where(rain > 0, 0.65, 1), 1)
    wind = 3.2 * np.exp(0.35 * spells(4) - 0.2 * fair)
    water = np.maximum(lagged(air, 9) + 1.5, 1)
    runoff = 0.3 + 0.7 * lagged(rain, 5) / rain.mean()
    flushing = runoff / reservoir.residence_days
    from_sediment = 0.003 * reservoir.phosphorus_in * 1.08 ** (water - 20)
    load = flushing * reservoir.phosphorus_in * np.exp(0.3 * spells(120)) + from_sediment
    cells, phosphorus = grow(Physiology(), Forcing(water, sunlight, wind, flushing, load), 50, 20)
    cells = cells * np.exp(0.2 * spells(4))  # patches drifting past the intake
    # Buoyant colonies gather at the surface in the days after a warm, calm spell.
    still = (water > 14) & (lagged(wind, 4) < 3.0)
    cells = cells * np.exp(reservoir.scum * lagged(np.append(np.zeros(6), still[:-6]), 3))

    fouled = np.convolve((rng.random(count) < 0.006) & (ago > 40), np.ones(12), "same") > 0
    visits = ago - reservoir.lab_days
    weekly = (visits % 7 == 1) & (visits > 0) & ((rng.random(count) > 0.06) | (ago < 30))
    groups = {
        "weather": (
            ago >= 0,
            {
                "air_temp_c": air.round(1),
                "precipitation_mm": rain.round(1),
                "solar_mj_m2": sunlight.round(1),
                "wind_speed_m_s": wind.round(1),
            },
        ),
        "hydrology": (ago >= 0, {"inflow_m3_s": noisy(4 * runoff, 0.05).round(2)}),
        "sonde": (
            ~fouled,
            {
                "water_temp_c": (water + rng.normal(0, 0.2, count)).round(1),
                "phycocyanin_rfu": noisy(0.15 + cells / 5000, 0.12).round(2),
                "ph": noisy(7.4 + 1.6 * cells / (cells + 30_000), 0.01).round(2),
                "turbidity_ntu": noisy(1.5 * runoff + cells / 9000, 0.2).round(1),
            },
        ),
        "algae": (
            weekly,
            {"cyanobacteria_cells_ml": noisy(cells, reservoir.count_error).round(-1)},
        ),
        "nutrients": (
            weekly & (visits % 14 == 1),
            {
                "orthophosphate_ug_l": noisy(phosphorus, 0.15).round(1),
                "total_p_ug_l": noisy(8 + phosphorus + cells / 3500, 0.12).round(),
            },
        ),
    }
    dates = pd.Index((last_day - ago).astype("M8[D]"), name="date")
    return {name: pd.DataFrame(table, dates)[seen] for name, (seen, table) in groups.items()}


def simulate_station(
    counts: pd.Series[float], pigment: pd.Series[float], seed: int, times: float
) -> dict[str, pd.DataFrame]:
    """Simulate another station's weekly counts and microcystin, from a reservoir's counts and its
    sonde.

    Its bloom is `times` as dense, with patches of its own. With 1, it is the same station.
    """
    rng, cells = np.random.default_rng(seed), counts
    if times != 1:
        unseen = 5000 * (pigment.rolling(3, min_periods=1).mean() - 0.14).clip(0.002)
        true = unseen.reindex(counts.index).fillna(counts)
        cells = (times * true * rng.lognormal(0, 0.3, len(counts))).round(-1)
    # The share of toxic strains drifts through the weeks.
    drift = pd.Series(rng.normal(size=len(cells)), cells.index).ewm(alpha=0.2).mean()
    toxin = (4e-5 * cells * np.exp(1.2 * drift) * rng.lognormal(0, 0.15, len(cells))).round(2)
    reported = toxin.astype(str).where(toxin >= _TOXIN_LIMIT, f"<{_TOXIN_LIMIT}")
    return {"algae": cells.to_frame(counts.name), "toxins": reported.to_frame("microcystin_ug_l")}
