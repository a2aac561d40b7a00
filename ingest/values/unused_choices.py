"""Choices that have no effect on a file, and so are probably a mistake."""

from itertools import accumulate

import numpy as np

from ingest.readings import Readings
from ingest.values.batches import ImportBatches
from ingest.values.station_and_depth import finished_station, stations_in
from models.import_choices import ALL, NO_STATION, Choices
from models.measures.names import name_of


def unused_choices(choices: Choices, readings: Readings, understood: ImportBatches) -> set[str]:
    """Return a sentence for each choice that had no effect."""
    found = unused_roles(choices, readings)
    if choices.station and not stations_in(readings):
        found.add(
            f'The station "{choices.station}" has no effect: no column names a station. Say which '
            "does with --role COLUMN=station."
        )
    if choices.finished not in (None, NO_STATION) and not finished_station(readings, choices):
        found.add(f'It has no station "{choices.finished}" to take as finished water.')
    depths = (column.column.rows.depth for column in understood.columns)
    if choices.depth not in (None, ALL) and all(np.isnan(each).all() for each in depths):
        found.add(
            f"The band of depth {choices.depth} has no effect: no column gives a depth. Say which "
            "does with --role COLUMN=depth."
        )
    keys = {name_of(column.column.key) for column in understood.columns}
    keys |= {name_of(name) for table in readings.tables for name in table.roles}
    return found | {_no_column(key) for key in choices.columns if name_of(key) not in keys}


def unused_roles(choices: Choices, readings: Readings) -> set[str]:
    if not all(table.roles for table in readings.tables):
        return set()  # a table with a column for each sample does not list its roles
    names = {name_of(name) for table in readings.tables for name in table.roles}
    # A code, and a column's name too, may hold a colon.
    flagged = [
        key
        for key in choices.flags
        if not names & set(map(name_of, accumulate(key.split(":"), "{}:{}".format)))
    ]
    return {_no_column(name) for name in (*choices.roles, *flagged) if name_of(name) not in names}


def _no_column(name: str) -> str:
    return f'The choice for "{name}" has no effect: there is no such column. Check its spelling.'
