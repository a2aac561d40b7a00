"""Simulated sites of the sizes that the benchmarks need."""

from dataclasses import replace
from datetime import timedelta

import numpy as np

from models.days import to_date, today
from models.growth.simulation import Reservoir, simulate
from models.import_choices import Choices
from store import issued
from store.data.records import load_record
from store.database import writing
from store.forecast import versions
from workflows.alerts.levels import TypedLevel, set_levels
from workflows.data.files.file_import import File, import_files
from workflows.data.manual_entry import TypedReading, enter_readings
from workflows.forecast.open_site import open_site
from workflows.issued.issue import find_issued, issue
from workflows.sites import require_site
from workflows.training.train import train_site

TARGET = "phycocyanin_rfu"
VARIABLE = "water_temp_c"


def files_for(days, seed=11, last_day=None, variables=20):
    """A daily record. The peer is given 20 variables too."""
    reservoir = Reservoir(seed, 20, phosphorus_in=80, residence_days=120, years=days // 340 + 2)
    tables = simulate(reservoir, last_day or today())
    rng = np.random.default_rng(seed)
    first = tables["sonde"].index[-days]
    tables = {group: table[table.index >= first].copy() for group, table in tables.items()}
    for number in range(variables - sum(table.shape[1] for table in tables.values())):
        table = tables[("weather", "sonde")[number % 2]]
        table[f"probe_{number}"] = (table.iloc[:, 0] + rng.normal(0, 4, len(table))).round(2)
    return [File(f"{group}.csv", table.to_csv().encode()) for group, table in tables.items()]


def add_site(home, name, days):
    import_files(home, name, files_for(days), Choices())
    train_site(home, name, TARGET, lambda *_: None)


def add_daily_imports(home, name, days):
    """One import a day until today, which repeats the values of a year before."""
    with home.engine.connect() as db:
        record = load_record(db, require_site(db, name))
    for day in range(today() - days + 1, today() + 1):
        readings = [
            TypedReading(each, str(to_date(day)), f"{max(series.value[at], 0):.4f}")
            for each, series in record.items()
            for at in np.flatnonzero(series.sampled == day - 365)
        ]
        enter_readings(home, name, readings)


def add_issued(home, name, count):
    """Today's forecast, filed under each of the last `count` days."""
    set_levels(home, name, [TypedLevel(f"Level {n}", str(n), TARGET, "") for n in (2, 5)])
    first, _ = find_issued(home, name, issue(home, name, "Operator"))
    with writing(home.engine) as db:
        site, snapshot = require_site(db, name), issued.load_snapshot(db, first.id)
        for ago in range(1, count):
            earlier = replace(
                first, day=first.day - ago, issued_at=first.issued_at - timedelta(ago)
            )
            issued.add_issued(db, site, earlier, snapshot)


def multiply_arcs(home, name, times):
    site = open_site(home, name)
    meta_ensembles = {
        horizon: replace(
            each, members=tuple(replace(m, weight=m.weight / times) for m in each.members * times)
        )
        for horizon, each in site.model.meta_ensembles.items()
    }
    with writing(home.engine) as db:
        version = versions.add_version(
            db, site.site, replace(site.model, meta_ensembles=meta_ensembles)
        )
        versions.put_to_use(db, site.site, version)


def of_every_size(home):
    for name, days in ("usual", 2000), ("small", 500), ("many-rows", 5000), ("many-arcs", 500):
        add_site(home, name, days)
    multiply_arcs(home, "many-arcs", 10)
    return home
