"""Donors, young sites and uploads for the library's tests."""

from dataclasses import replace

import numpy as np
import pandas as pd
import skops.io
from sklearn.ensemble import AdaBoostRegressor

from models.growth.simulation import Reservoir, simulate
from models.import_choices import Choices
from models.library.donor import Donor
from models.library.profile import Facts
from models.library.snapshots import snapshots_of
from tests.lakes import LAST_DAY, RESERVOIR, TARGET
from workflows.data.files.file_import import File, import_files

NEIGHBOUR = Reservoir(7, 36, phosphorus_in=90, residence_days=110, years=4)
NO_FACTS = Facts()


def donor_of(record, name="donor", facts=NO_FACTS, until=LAST_DAY + 1):
    fitted = snapshots_of(record, TARGET, until, {})
    return Donor(name, False, record[TARGET].variable, facts, *fitted)


def between(record, first, last):
    kept = {}
    for name, each in record.items():
        if (inside := (each.sampled >= first) & (each.sampled <= last)).any():
            kept[name] = replace(
                each,
                sampled=each.sampled[inside],
                known=each.known[inside],
                value=each.value[inside],
            )
    return kept


def add_young_site(home, samples, name="young"):
    """A site whose record is its last few samples."""
    tables = simulate(NEIGHBOUR, LAST_DAY)
    first = tables["algae"].index[-samples]
    recent = {group: table[table.index >= first] for group, table in tables.items()}
    files = [File(f"{g}.csv", t.to_csv().encode()) for g, t in recent.items() if len(t)]
    import_files(home, name, files, Choices())


def training_table(until="2019-01-01"):
    """The stocked site's measurements on each sample day, and the next sample as `peak`."""
    table = pd.concat(simulate(RESERVOIR, LAST_DAY).values(), axis=1, sort=True).ffill(limit=20)
    table = table.loc[simulate(RESERVOIR, LAST_DAY)["algae"].index]
    table["day_of_year"], table["peak"] = table.index.day_of_year, table[TARGET].shift(-1)
    return table.dropna()[:until].rename_axis("date")


def booster_on(table, outcome=None, **settings):
    booster = AdaBoostRegressor(**{"n_estimators": 15, "random_state": 0, **settings})
    return booster.fit(table.drop(columns="peak"), table.peak if outcome is None else outcome)


def upload_of(table=None):
    """A skops file and its training table, as bytes. The outcome is log10(value + 1)."""
    table = training_table() if table is None else table
    table = table.assign(peak=np.log10(table.peak + 1))
    return skops.io.dumps(booster_on(table)), table.to_csv().encode()
