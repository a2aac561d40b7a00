"""Simulated data for tests and benchmarks."""

from datetime import date

import numpy as np

from models.days import to_day
from models.growth.simulation import Reservoir, simulate
from models.record import Series, Variable
from workflows.data.file_import import File

TARGET = "cyanobacteria_cells_ml"
LAST_DAY = to_day(date(2020, 6, 15))
RESERVOIR = Reservoir(1, 36, phosphorus_in=110, residence_days=90, years=4)


def series(name, days, values, group="sonde", delay=0):
    days = np.asarray(days, np.int64)
    return Series(Variable(name, name, "", group), days, days + delay, np.asarray(values, float))


def simulated_record(reservoir=RESERVOIR, last_day=LAST_DAY):
    return {
        name: series(name, table.index.to_numpy("M8[D]").astype(int), values, group)
        for group, table in simulate(reservoir, last_day).items()
        for name, values in table.items()
    }


def files_of(last_day, reservoir=RESERVOIR):
    tables = simulate(reservoir, last_day)
    return [File(f"{group}.csv", table.to_csv().encode()) for group, table in tables.items()]
