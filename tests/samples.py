"""Tables with a known answer, for tests and benchmarks of the study tools."""

import numpy as np
import pandas as pd
from scipy.integrate import solve_ivp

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


def batch_cultures(runs=6, noise=0.01, biomass_from=0):
    """Integrated by SciPy. Biomass is read from the `biomass_from`th time on."""
    rate, half, inhibition, cell_yield, product = KINETICS.values()

    def change(_, state):
        sugar = max(state[1], 0)
        grown = rate * sugar / (half + sugar + sugar**2 / inhibition) * state[0]
        return grown, -grown / cell_yield, product * grown

    rng, times, tables = np.random.default_rng(3), np.linspace(0, 18, 10), []
    for run, supply in enumerate(np.linspace(5, 40, runs)):
        states = solve_ivp(change, (0, 18), [0.2, supply, 0], t_eval=times, rtol=1e-9, atol=1e-9).y
        states[:, 1:] *= 1 + noise * rng.normal(size=(3, 9))
        states[0, :biomass_from] = np.nan
        columns = dict(zip(("biomass", "sugar", "acid"), states, strict=True))
        tables.append(pd.DataFrame({"run": f"flask {run}", "time": times, **columns}))
    return pd.concat(tables)
