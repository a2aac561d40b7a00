"""Simulated data for tests and benchmarks."""

from datetime import date

import numpy as np

from models.days import to_day
from models.growth.simulation import Reservoir, simulate
from models.record import Series, Variable
from workflows.data.files.file_import import File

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


def driven_record():
    """Weekly counts that follow the season and four variables, so that a model reads them all."""
    rng, days = np.random.default_rng(0), LAST_DAY - 7 * np.arange(400)[::-1]
    causes = {
        "water_temp_c": ("sonde", 5, 29),
        "ph": ("sonde", 7, 9),
        "air_temp_c": ("weather", 0, 30),
        "inflow_m3_s": ("hydrology", 1, 50),
    }
    record, log_value = {}, 3 + 0.2 * np.sin(2 * np.pi * days / 365.25)
    for name, (group, low, high) in causes.items():
        share = rng.random(len(days))
        record[name] = series(name, days, low + (high - low) * share, group)
        log_value[1:] += 0.4 * share[:-1]
    return {**record, TARGET: series(TARGET, days, 10**log_value, "algae")}


def files_of(last_day, reservoir=RESERVOIR):
    tables = simulate(reservoir, last_day)
    return [File(f"{group}.csv", table.to_csv().encode()) for group, table in tables.items()]
