"""Tables with a known answer, for tests and benchmarks of the study tools."""

import numpy as np
import pandas as pd
from scipy.integrate import solve_ivp
from scipy.signal import lfilter

KINETICS = {"rate": 0.5, "half": 2.0, "inhibition": 30.0, "cell_yield": 0.4, "product": 1.5}


def csv_of(table):
    return table.to_csv(index=False).encode()


def planted_correlate(rows=400):
    """The bloom follows warmth, and a little phosphorus. The echo only follows warmth."""
    rng = np.random.default_rng(0)
    warmth, phosphorus, *noise = rng.normal(size=(10, rows))
    return pd.DataFrame(
        {
            "warmth": warmth,
            "echo": warmth + 0.2 * rng.normal(size=rows),
            "phosphorus": phosphorus,
            **{f"noise_{place}": values for place, values in enumerate(noise)},
            "bloom": 2 * warmth + 0.7 * phosphorus + 0.3 * rng.normal(size=rows),
        }
    ).round(4)


def jar_test(rows=64):
    """Removal peaks at a dose of 30 and a pH of 6.5. Stirring does nothing."""
    rng = np.random.default_rng(1)
    dose, ph, stirring = rng.uniform([10, 5, 50], [45, 8.5, 200], (rows, 3)).T
    removal = 90 - 0.08 * (dose - 30) ** 2 - 7 * (ph - 6.5) ** 2 + rng.normal(0, 0.7, rows)
    names = [f"jar {place}" for place in range(rows)]
    columns = {"jar": names, "dose": dose, "ph": ph, "stirring": stirring, "removal": removal}
    return pd.DataFrame(columns).round(2)


def guild_counts(rows=60, guilds=3, members=4):
    """The taxa of a guild rise and fall together. Returns the counts, and each guild's fortune."""
    rng = np.random.default_rng(2)
    fortune = rng.normal(size=(rows, guilds))
    mean = 3.5 + 1.3 * np.repeat(fortune, members, axis=1)
    counts = rng.poisson(np.exp(mean + 0.3 * rng.normal(size=mean.shape)))
    names = [f"guild{guild}_{member}" for guild in range(guilds) for member in range(members)]
    return pd.DataFrame(counts, columns=names), fortune


def batch_cultures(runs=6, noise=0.01, biomass_from=0, seed=3, lag=0, rate=KINETICS["rate"]):
    """Integrated by SciPy. Biomass is read from the `biomass_from`th time on."""
    _, half, inhibition, cell_yield, product = KINETICS.values()

    def change(_, state):
        sugar = max(state[1], 0)
        grown = rate * sugar / (half + sugar + sugar**2 / inhibition) * state[0]
        return grown, -grown / cell_yield, product * grown

    rng, times, tables = np.random.default_rng(seed), np.linspace(0, 18, 10), []
    for run, supply in enumerate(np.linspace(5, 40, runs)):
        course = solve_ivp(
            change, (0, 18), [0.2, supply, 0], dense_output=True, rtol=1e-9, atol=1e-9
        )
        states = course.sol(np.maximum(times - lag, 0))
        states *= 1 + noise * rng.normal(size=(3, 10))
        states[0, :biomass_from] = np.nan
        columns = dict(zip(("biomass", "sugar", "acid"), states, strict=True))
        tables.append(pd.DataFrame({"run": f"flask {run}", "time": times, **columns}))
    return pd.concat(tables)


def noise_table(seed, rows=65):
    """Nothing predicts y."""
    values = np.random.default_rng(seed).normal(size=(rows, 5))
    return pd.DataFrame(values, columns=[*"abcdy"]).round(3)


def one_driver(seed, rows=66):
    """Removal levels off with the dose, and follows nothing else."""
    rng = np.random.default_rng(seed)
    dose, ph, warmth, stirring = rng.uniform([5, 6, 10, 50], [60, 8, 25, 200], (rows, 4)).T
    removal = 95 * (1 - np.exp(-dose / 15)) + rng.normal(0, 2, rows)
    columns = {"dose": dose, "ph": ph, "warmth": warmth, "stirring": stirring, "removal": removal}
    return pd.DataFrame(columns).round(2)


def unrelated_counts(seed, rows=60, memory=0.0):
    """Common and rare taxa that have nothing to do with each other. `memory` is from 0 to 1."""
    rng = np.random.default_rng(seed)
    fortune = lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.normal(size=(rows, 15)), axis=0)
    counts = rng.poisson(np.exp(np.linspace(-2, 5, 15) + fortune))
    return pd.DataFrame(counts).add_prefix("taxon_")


def idle_cultures(seed):
    """Flasks in which nothing grows."""
    rng = np.random.default_rng(seed)
    biomass = np.repeat(rng.uniform(0.5, 2, 4), 8) * rng.lognormal(0, 0.2, 32)
    runs = np.repeat([f"flask {run}" for run in range(4)], 8)
    return pd.DataFrame({"run": runs, "time": np.tile(range(8), 4), "biomass": biomass})
