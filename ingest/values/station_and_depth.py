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
    Rows,
    lines_left_out,
)
from ingest.text.dates import DAY
from ingest.text.places import FINISHED_WATER
from ingest.values.daily_values import only
from ingest.values.sampling import sampling_of_rows
from models.arrays import Flags, Ints
from models.days import today
from models.errors import BloomwheelError
from models.import_choices import ALL, NO_STATION, Choices, DepthUnit, Question, Sampling, question

_ONE_DEPTH = 2  # metres: a moored sonde moves this much with the water level
_FUTURE_DAYS_LISTED = 3


def stations_in(readings: Readings) -> list[str]:
    return sorted({name for table in readings.tables for name in table.stations} - {""})


def finished_station(readings: Readings, choices: Choices) -> str | None:
    """Return the station that is the site's finished water: the one chosen, or the only possible.

    A site whose own station is finished water has none besides.
    """
    stations = stations_in(readings)
    if chosen := next((name for name in stations if _same(name, choices.finished)), None):
        return None if _same(chosen, choices.station) else chosen
    named = [name for name in stations if FINISHED_WATER.search(name)]
    is_plain = len(named) == 1 and len(stations) <= 2 and choices.finished != NO_STATION
    return named[0] if is_plain and not FINISHED_WATER.search(choices.station or "") else None


def raw_stations(readings: Readings, choices: Choices) -> list[str]:
    finished = finished_station(readings, choices)
    return [name for name in stations_in(readings) if name != finished]


def at_one_station(
    readings: Readings, choices: Choices, questions: list[Question]
) -> tuple[list[Column], list[LeftOut], list[Doubt]]:
    """Return the columns, without the rows of other stations or those dated in the future.

    The rows of the site's finished water come as columns of their own. While the station is open
    every row is kept. What has to be asked is added to `questions`.
    """
    columns, left_out = [], list(readings.left_out)
    doubts: list[Doubt] = []
    asked = _station_questions(readings, choices)
    questions += [*readings.questions, *asked]
    several = len(raw_stations(readings, choices)) > 1 and not asked
    finished = finished_station(readings, choices)
    for table in readings.tables:
        names = np.array(table.stations, object)
        treated = np.array([bool(finished) and _same(name, finished) for name in names], bool)
        here = treated | np.array(
            [not several or _same(name, choices.station) for name in names], bool
        )
        # What to ask of a sheet can wait until it is chosen.
        if here.any() and not readings.questions:
            questions += table.questions
            doubts += table.doubts
        elsewhere, future = [], []
        wanted: dict[int, dict[bool, tuple[Flags, Rows]]] = {}
        for column in table.columns:
            rows = column.rows
            if id(rows) not in wanted:
                away, late = ~here[rows.station], _in_the_future(rows)
                others: Ints = rows.station[away]
                elsewhere.append(pd.Series(names[others], rows.line[away]))
                when = rows.time[late & ~away].astype("M8[D]").astype(str)
                future.append(pd.Series(when, rows.line[late & ~away]))
                wanted[id(rows)] = {}
                for is_finished in set(treated.tolist()):
                    which = ~away & ~late & (treated[rows.station] == is_finished)
                    wanted[id(rows)][is_finished] = (
                        which,
                        rows if which.all() else rows.take(which),
                    )
            for is_finished, (which, kept) in sorted(wanted[id(rows)].items()):
                part = replace(column, is_finished=is_finished)
                if kept is not rows:
                    value, qualifier = column.value[which], column.qualifier[which]
                    part = replace(part, rows=kept, value=value, qualifier=qualifier)
                if _says_anything(part):
                    columns.append(part)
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


def _says_anything(column: Column) -> bool:
    # A taxon with nothing but rejected counts would be summed as zero.
    rejects = bool(column.rejected) and not column.taxon and REJECTED in column.qualifier
    return rejects or not np.isnan(column.value).all() or DOUBTED in column.qualifier


def _in_the_future(rows: Rows) -> Flags:
    late = rows.time >= np.datetime64(today() + 1, "D")
    if late.any() and sampling_of_rows(rows) is Sampling.LOGGER:
        # Its clock may be ahead of this machine's, and its readings count when their day comes.
        return rows.time >= np.datetime64(today() + 2, "D")
    return late


def _same(station: str, chosen: str | None) -> bool:
    return station.casefold() == (chosen or "").casefold()


def _station_questions(readings: Readings, choices: Choices) -> list[Question]:
    stations = {name: name for name in raw_stations(readings, choices)}
    if any(_same(name, choices.station) for name in stations):
        return []
    if choices.station and stations:
        text = f'It has no station "{choices.station}". Choose one only if it is this site.'
    elif len(stations) > 1:
        text = f"It holds {len(stations)} stations, which are never averaged. Which is this site?"
    else:
        return []
    asked = [question(text, "station", stations)]
    if not choices.finished and (named := {e: e for e in stations if FINISHED_WATER.search(e)}):
        answers = {**named, NO_STATION: "None of them"}
        asked.append(question("Which is this site's finished water?", "finished", answers))
    return asked


def has_profiles(columns: Sequence[Column]) -> bool:
    """Return whether some day's readings come from depths far apart, at whichever station."""
    for rows in {id(column.rows): column.rows for column in columns}.values():
        if np.isnan(rows.depth).all():
            continue
        depths = pd.Series(rows.depth).groupby([rows.time.view(np.int64) // DAY, rows.station])
        spread = depths.max() - depths.min()
        if (spread.groupby(level=1).max().dropna() > _ONE_DEPTH).all():
            return True
    return False


def depth_band(
    readings: Readings, choices: Choices, profiled: bool, questions: list[Question]
) -> tuple[float, float] | None:
    """Return the band of depths that counts, in metres, or None where every depth does."""
    if choices.depth == ALL or not (choices.depth or profiled):
        return None
    if any(table.depth_unit_unknown for table in readings.tables):
        answers = {DepthUnit.METRES.value: "Metres", DepthUnit.FEET.value: "Feet"}
        text = "It does not say what unit its depths are in."
        questions.append(question(text, "depth_unit", answers))
    if not choices.depth:
        text = (
            "It holds readings from depths far apart. The forecast uses one band of depth, and "
            "the rest is kept as profiles."
        )
        bands = {"0-1": "The top metre", "0-2": "The top 2 m", "0-5": "The top 5 m"}
        questions.append(question(text, "depth", {**bands, ALL: "Every depth"}))
        return None
    band = re.fullmatch(
        r"(\d+\.?\d*) *(?:-|–|to) *(\d+\.?\d*) *m?", choices.depth.replace(",", ".")
    )
    if not band or float(band[1]) > float(band[2]):
        raise BloomwheelError(f'"{choices.depth}" is no band of depth. Give metres, such as 0-2.')
    return float(band[1]), float(band[2])


def in_band(column: Column, band: tuple[float, float] | None) -> Flags:
    """Return which readings are in a band of depth.

    Readings of no stated depth are in every band.
    """
    if band is None:
        return np.ones(len(column.value), bool)
    return ~((column.rows.depth < band[0] - 1e-6) | (column.rows.depth > band[1] + 1e-6))


def outside_band(columns: Sequence[Column], band: tuple[float, float]) -> list[LeftOut]:
    shared = {id(column.rows): column for column in columns}.values()
    outside = [only(column, ~in_band(column, band)).rows for column in shared]
    lines = pd.concat([pd.Series(rows.depth.round(2), rows.line) for rows in outside])
    reason = f"outside {band[0]:g} to {band[1]:g} m of depth, so not in the daily values"
    return lines_left_out(lines[~lines.index.duplicated()], reason)
