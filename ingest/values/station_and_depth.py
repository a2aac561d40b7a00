"""The part of a file that belongs to one site: a sheet, a station and a band of depth."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ingest.readings import (
    DOUBTED,
    REJECTED,
    Column,
    Doubt,
    LeftOut,
    Readings,
    ReadingTable,
    Rows,
    lines_left_out,
)
from ingest.text.dates import DAY
from ingest.values.daily_values import only
from ingest.values.sampling import sampling_of_rows
from models.arrays import Flags
from models.days import today
from models.errors import BloomwheelError
from models.explain import words
from models.import_choices import ALL, Choices, ColumnRole, DepthUnit, ImportQuestion, Sampling

_ONE_DEPTH = 2  # metres: a moored sonde moves this much with the water level
_FUTURE_DAYS_LISTED = 3


def stations_in(readings: Readings) -> list[str]:
    return sorted({name for table in readings.tables for name in table.stations} - {""})


def at_one_station(
    readings: Readings, choices: Choices
) -> tuple[list[Column], list[LeftOut], list[Doubt]]:
    """Without the rows that are dated in the future."""
    _require_answers(readings, choices)
    columns, left_out = [], list(readings.left_out)
    doubts = [each for table in readings.tables for each in table.doubts]
    several = len(stations_in(readings)) > 1
    for table in readings.tables:
        names = np.array(table.stations, object)
        here = np.array([not several or _same(name, choices.station) for name in names], bool)
        elsewhere, future = [], []
        wanted: dict[int, tuple[Flags, Rows]] = {}
        for column in table.columns:
            rows = column.rows
            if id(rows) not in wanted:
                away, late = ~here[rows.station], _in_the_future(rows)
                elsewhere.append(pd.Series(names[rows.station[away]], rows.line[away]))
                when = rows.time[late & ~away].astype("M8[D]").astype(str)
                future.append(pd.Series(when, rows.line[late & ~away]))
                which = ~away & ~late
                wanted[id(rows)] = (which, rows if which.all() else rows.take(which))
            which, kept = wanted[id(rows)]
            if kept is not rows:
                value, qualifier = column.value[which], column.qualifier[which]
                column = replace(column, rows=kept, value=value, qualifier=qualifier)
            # A taxon with nothing but rejected counts would be summed as zero.
            rejects = bool(column.rejected) and not column.taxon and REJECTED in column.qualifier
            if rejects or not np.isnan(column.value).all() or DOUBTED in column.qualifier:
                columns.append(column)
        left_out += table.left_out
        for found, reason in ((elsewhere, "from another station"), (future, "dated in the future")):
            lines = pd.concat(found)
            left_out += lines_left_out(lines[~lines.index.duplicated()], reason)
        doubts += [
            Doubt(today(), "", f"Results dated {day} are not stored: that day has not come yet.")
            for day in pd.concat(future).unique()[:_FUTURE_DAYS_LISTED]
        ]
    if not columns:
        why = f" It left out {left_out[-1]}." if left_out else ""
        raise BloomwheelError(f"It has no readings to store.{why} Check the dates and the station.")
    return columns, left_out, doubts


def _in_the_future(rows: Rows) -> Flags:
    late = rows.time >= np.datetime64(today() + 1, "D")
    if late.any() and sampling_of_rows(rows) is Sampling.LOGGER:
        # Its clock may be ahead of this machine's, and its readings count when their day comes.
        return rows.time >= np.datetime64(today() + 2, "D")
    return late


def _same(station: str, chosen: str | None) -> bool:
    return station.casefold() == (chosen or "").casefold()


def _require_answers(readings: Readings, choices: Choices) -> None:
    sheets = {table.sheet: table.sheet for table in readings.tables}
    if len(sheets) > 1 and choices.sheet != ALL:
        text = "It has readings on several sheets."
        raise ImportQuestion(text, "sheet", {**sheets, ALL: "All of them: they are one place"})
    for table in readings.tables:
        _require_no_divider(table)
    stations = {name: name for name in stations_in(readings)}
    if not any(_same(name, choices.station) for name in stations):
        if choices.station and stations:
            text = f'It has no station "{choices.station}". Choose one only if it is this site.'
            raise ImportQuestion(text, "station", stations)
        if len(stations) > 1:
            text = f"It holds {len(stations)} stations, and stations are never averaged together."
            raise ImportQuestion(text, "station", stations)


def _require_no_divider(table: ReadingTable) -> None:
    if not table.divider:
        return
    answers = {
        ColumnRole.STATION: "It names the place: I will choose one",
        ColumnRole.DEPTH: "It gives the depth",
        ColumnRole.FRACTION: "Keep each kind as a variable of its own",
        ColumnRole.VARIABLE: "It names what was measured",
        ColumnRole.TAXON: "It names the taxon counted",
        ColumnRole.SAMPLE_TYPE: "It marks blanks and spikes: leave those out",
        ColumnRole.SAMPLE: "They are repeats: average them",
        ColumnRole.IGNORED: "It makes no difference",
    }
    header = table.divider.header
    examples = words.listed([f'"{each:.40}"' for each in table.divider.examples])
    is_named = ColumnRole.VARIABLE in table.roles.values()
    del answers[ColumnRole.VARIABLE if is_named else ColumnRole.FRACTION]
    raise ImportQuestion(
        f'The column "{header}" sets rows apart, with {examples}. They would be averaged as '
        "one series.",
        "role",
        {f"{header}={role}": label for role, label in answers.items()},
    )


def has_profiles(columns: Sequence[Column]) -> bool:
    """Whether any one day's readings come from depths far apart."""
    for rows in {id(column.rows): column.rows for column in columns}.values():
        starts = np.flatnonzero(np.diff(rows.time.view(np.int64) // DAY, prepend=-(10**9)))
        spread = np.fmax.reduceat(rows.depth, starts) - np.fmin.reduceat(rows.depth, starts)
        if (spread > _ONE_DEPTH).any():
            return True
    return False


def depth_band(readings: Readings, choices: Choices, profiled: bool) -> tuple[float, float] | None:
    """In metres. None where every depth counts."""
    if choices.depth == ALL or not (choices.depth or profiled):
        return None
    if any(table.depth_unit_unknown for table in readings.tables):
        answers = {DepthUnit.METRES.value: "Metres", DepthUnit.FEET.value: "Feet"}
        raise ImportQuestion("It does not say what unit its depths are in.", "depth_unit", answers)
    if not choices.depth:
        raise ImportQuestion(
            "It holds readings from depths far apart. The forecast uses one band of depth, and "
            "the rest is kept as profiles.",
            "depth",
            {
                "0-1": "The top metre",
                "0-2": "The top 2 m",
                "0-5": "The top 5 m",
                ALL: "Every depth",
            },
        )
    band = re.fullmatch(
        r"(\d+\.?\d*) *(?:-|–|to) *(\d+\.?\d*) *m?", choices.depth.replace(",", ".")
    )
    if not band or float(band[1]) > float(band[2]):
        raise BloomwheelError(f'"{choices.depth}" is no band of depth. Give metres, such as 0-2.')
    return float(band[1]), float(band[2])


def in_band(column: Column, band: tuple[float, float] | None) -> Flags:
    """Readings of no stated depth are in every band."""
    if band is None:
        return np.ones(len(column.value), bool)
    return ~((column.rows.depth < band[0] - 1e-6) | (column.rows.depth > band[1] + 1e-6))


def outside_band(columns: Sequence[Column], band: tuple[float, float]) -> list[LeftOut]:
    shared = {id(column.rows): column for column in columns}.values()
    outside = [only(column, ~in_band(column, band)).rows for column in shared]
    lines = pd.concat([pd.Series(rows.depth.round(2), rows.line) for rows in outside])
    reason = f"outside {band[0]:g} to {band[1]:g} m of depth, so not in the daily values"
    return lines_left_out(lines[~lines.index.duplicated()], reason)
