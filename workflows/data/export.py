"""A file's readings, and a site's daily values, as CSV."""

import csv
import io
from collections.abc import Iterator
from itertools import repeat

import numpy as np
import pandas as pd

from ingest.readings import DOUBTED
from ingest.readings import Readings as Readings
from models.daily_values import current_values, known_days
from models.measures.finished_water import is_finished
from store.data import records
from workflows.data.csv_files import as_text
from workflows.home import Home
from workflows.sites import read_site


def readings_csv(readings: Readings) -> Iterator[str]:
    """Yield a row for each reading, in the file's own units and before any quality test."""
    yield "time,station,depth_m,column,unit,value,qualifier\n"
    several = len({table.sheet for table in readings.tables}) > 1
    for table in readings.tables:
        unnamed = table.sheet if several else ""
        stations = np.array([as_text(name or unnamed) for name in table.stations], object)
        for column in table.columns:
            read = ~np.isnan(column.value)
            rows = column.rows.take(read)
            yield pd.DataFrame(
                {
                    "time": rows.time.astype(str),
                    "station": stations[rows.station],
                    "depth_m": rows.depth.round(4),
                    "column": as_text(column.header),
                    "unit": as_text(column.unit),
                    "value": column.value[read],
                    "qualifier": np.where(column.qualifier == DOUBTED, "", column.qualifier)[read],
                }
            ).to_csv(header=False, index=False, float_format="%.15g", lineterminator="\n")


def notes_on(readings: Readings) -> list[str]:
    left_out = [*readings.left_out, *(each for table in readings.tables for each in table.left_out)]
    notes = [f"left out {each}" for each in left_out]
    notes += [f"open: {asked.text}" for table in readings.tables for asked in table.questions]
    if any(table.depth_unit_unknown for table in readings.tables):
        notes.append("its depths have no unit, and are as written. Give one with --depth-unit")
    return notes


def site_csv(home: Home, site_name: str, only: str | None = None, finished: bool = False) -> str:
    """Return the current daily values of one variable, or of all in raw or in finished water."""
    text = io.StringIO()
    out = csv.writer(text)
    out.writerow(
        ["date", "variable", "unit", "value", "qualifier", "group", "known", "readings", "excluded"]
    )
    with read_site(home, site_name) as (db, site):
        delays, exclusions = records.delays_of(db, site), records.exclusions_in_force(db, site)
        names = [] if only is None else [only]
        histories = records.with_derived(db, site, *names)
    for variable, history in histories.items():
        if only is None and is_finished(variable) != finished:
            continue
        values = current_values(history.values)
        days, why = values["sampled"], np.full(len(values), "", object)
        for each in (exclusion for exclusion in exclusions if exclusion.variable == variable.name):
            inside = (days >= each.first_day) & (days <= each.last_day)
            why[inside] = [
                f"{old}; {each.reason}" if old else as_text(each.reason) for old in why[inside]
            ]
        label, unit, group = map(as_text, (variable.label, variable.unit, variable.group))
        known = known_days(values, delays.get(variable.group, 0))
        out.writerows(
            zip(
                days.astype("M8[D]").astype(str).tolist(),
                repeat(label),
                repeat(unit),
                map("{:.12g}".format, values["value"].tolist()),
                values["qualifier"].tolist(),
                repeat(group),
                known.astype("M8[D]").astype(str).tolist(),
                values["readings"].tolist(),
                why.tolist(),
            )
        )
    return text.getvalue()
