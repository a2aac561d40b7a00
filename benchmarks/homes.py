"""Simulated sites of the sizes that the benchmarks need."""

from dataclasses import replace

import numpy as np

from models.choices import Choices
from models.days import today
from models.growth.simulation import Reservoir, simulate
from store import versions
from store.database import writing
from workflows.importing import File, import_files
from workflows.sites import open_site
from workflows.training import train_site

TARGET = "phycocyanin_rfu"
VARIABLE = "water_temp_c"


def files_for(days, seed=11, last_day=None):
    """A daily record of 20 variables, as many as the peer is given."""
    reservoir = Reservoir(seed, 20, phosphorus_in=80, residence_days=120, years=days // 340 + 2)
    tables = simulate(reservoir, last_day or today())
    rng = np.random.default_rng(seed)
    first = tables["sonde"].index[-days]
    tables = {group: table[table.index >= first].copy() for group, table in tables.items()}
    for number in range(8):
        table = tables[("weather", "sonde")[number % 2]]
        table[f"probe_{number}"] = (table.iloc[:, 0] + rng.normal(0, 4, len(table))).round(2)
    return [File(f"{group}.csv", table.to_csv().encode()) for group, table in tables.items()]


def add_site(home, name, days):
    import_files(home, name, files_for(days), Choices())
    train_site(home, name, TARGET, lambda *_: None)


def multiply_arcs(home, name, times):
    site = open_site(home, name)
    forecasters = {
        horizon: replace(
            each, members=tuple(replace(m, weight=m.weight / times) for m in each.members * times)
        )
        for horizon, each in site.model.forecasters.items()
    }
    with writing(home.engine) as db:
        version = versions.add_version(db, site.site, replace(site.model, forecasters=forecasters))
        versions.put_to_use(db, site.site, version)


def of_every_size(home):
    for name, days in ("usual", 2000), ("small", 500), ("many-rows", 5000), ("many-arcs", 500):
        add_site(home, name, days)
    multiply_arcs(home, "many-arcs", 10)
    return home
