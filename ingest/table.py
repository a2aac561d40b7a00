"""Read a plain dated table: a row of names, a column of dates, and columns of numbers."""

import re
from datetime import date, timedelta

import numpy as np
import pandas as pd

from ingest.dates import looks_like_date, parse_times
from ingest.grid import grid_of
from ingest.numbers import decimal_mark, parse_numbers
from ingest.readings import Column, Readings, Times
from ingest.variables import name_of
from models.choices import Choices
from models.errors import BloomwheelError

MAX_BYTES = 50_000_000
_SEARCHED_ROWS = 200
_REPORTED = re.compile(r"report|known|received|analy[sz]")
_STATION = re.compile(r"(station|site|location|lake|reservoir)(_(id|name|code|no))?")
_DEPTH = re.compile(r"(sample_|sampling_)?depth(_(m|ft))?")
_CLOCK = r"\d\d?:\d\d(?::\d\d)? ?(?:[AaPp][Mm])?"


def read_table(content: bytes, choices: Choices) -> Readings:
    if len(content) > MAX_BYTES:
        raise BloomwheelError(f"It is larger than {MAX_BYTES // 10**6} MB. Split it by year.")
    body, dated = _split(grid_of(content, choices.encoding))
    body = _one_station(body, dated, choices.station)
    sampled = next((name for name in dated if not _REPORTED.search(name_of(name))), dated[0])
    time, left_out = _sample_times(body, sampled, choices)
    body, time = body[~np.isnat(time)], time[~np.isnat(time)]
    _require_one_depth(body, time)

    reported = np.full(len(time), np.datetime64("NaT", "s"))
    for header in dated:
        if header != sampled and _REPORTED.search(name_of(header)):
            reported = np.fmax(reported, parse_times(body[header], choices.dates))

    columns = []
    body = body.drop(columns=dated)
    whole_file = pd.Series(pd.unique(body.to_numpy().ravel()), dtype=str)
    for header in body.columns:
        cells = body[header]
        numbers = parse_numbers(cells, choices.decimal or decimal_mark(cells, whole_file))
        read, bad = ~np.isnan(numbers.value), cells[numbers.unreadable]
        if len(bad) > read.sum():
            left_out.append(f'the column "{header}", which holds text such as "{bad.iloc[0]:.40}"')
        elif read.any():
            left_out += _some_lines(bad, f'not a number in "{header}"')
            value, qualifier = numbers.value[read], numbers.qualifier[read]
            columns.append(Column(header, time[read], reported[read], value, qualifier))
    if not columns:
        raise BloomwheelError("It has dates but no column of numbers. Check the export.")
    return Readings(tuple(columns), tuple(left_out))


def _split(grid: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The data rows under their headers, and the headers of the columns that hold dates."""
    top = grid.head(_SEARCHED_ROWS)
    is_date = top.map(looks_like_date).to_numpy(bool)
    is_word = top.map(lambda cell: bool(re.search(r"[^\W\d_]", cell))).to_numpy(bool) & ~is_date
    if not is_date.any():
        raise BloomwheelError(
            "It has no column of dates. Add one, with dates such as 2024-07-31, under a row of "
            "column names."
        )
    main = int(is_date.sum(axis=0).argmax())
    names_above = np.flatnonzero(is_word.sum(axis=1) >= 2)
    names_above = names_above[is_word[names_above, main] & ~is_date[names_above].any(axis=1)]
    # The header is the last row of words above the bulk of the dates.
    names_above = names_above[names_above < np.median(np.flatnonzero(is_date[:, main]))]
    if not len(names_above):
        raise BloomwheelError("It has no row of column names above its dates. Add one.")
    row = int(names_above[0] if len(names_above) == 1 else _header_row(top, names_above))
    first_data = row + 1 + int(is_date[row + 1 :, main].argmax())
    headers = top.iloc[row].tolist()
    if first_data == row + 2 and not top.iloc[row + 1].str.match(r"[-+<]?\d").any():
        units = top.iloc[row + 1].str.strip("()[]")
        headers = [f"{h} ({unit})" if unit else h for h, unit in zip(headers, units, strict=True)]
        row += 1
    body = grid.iloc[row + 1 :].set_axis(headers, axis=1)
    named = np.array([bool(name_of(header)) for header in headers])
    _require_distinct_names(body, named)
    mostly_dates = 2 * is_date[row + 1 :].sum(axis=0) > (top.iloc[row + 1 :] != "").sum().to_numpy()
    mostly_dates[main] = True
    return body.loc[:, named], body.columns[mostly_dates & named].tolist()


def _header_row(top: pd.DataFrame, candidates: np.ndarray) -> int:
    """The fullest row; of equally full ones the first, since a row of units comes second."""
    return int(candidates[(top.iloc[candidates] != "").sum(axis=1).to_numpy().argmax()])


def _require_distinct_names(body: pd.DataFrame, named: np.ndarray) -> None:
    names = pd.Index([name_of(header) for header in body.columns[named]])
    if names.has_duplicates:
        twice = body.columns[named][names.duplicated()][0]
        raise BloomwheelError(f'Two columns are called "{twice}". Rename one.')
    # A row longer than the header is what an unquoted decimal comma looks like.
    beyond = body.iloc[:, int(np.flatnonzero(named)[-1]) + 1 :]
    if len(long := beyond.index[(beyond != "").any(axis=1)]):
        raise BloomwheelError(
            f"Line {long[0]} has more cells than there are column names. Name every column, and "
            "put numbers that hold a comma in quotes."
        )


def _one_station(body: pd.DataFrame, dated: list[str], wanted: str | None) -> pd.DataFrame:
    for header in [name for name in body.columns.drop(dated) if _STATION.fullmatch(name_of(name))]:
        stations = sorted(set(body[header]) - {""})
        if wanted in stations:
            body = body[body[header] == wanted]
        elif len(stations) > 1 or (wanted and stations):
            raise BloomwheelError(
                f"It holds the stations {', '.join(stations[:12])}, and stations are never "
                "averaged together. Name one of them with --station."
            )
        body = body.drop(columns=header)
    return body


def _require_one_depth(body: pd.DataFrame, time: Times) -> None:
    for header in [name for name in body.columns if _DEPTH.fullmatch(name_of(name))]:
        depths = pd.to_numeric(body[header].str.replace(",", "."), errors="coerce")
        by_day = depths.groupby(time.astype("M8[D]"))
        if (by_day.max() - by_day.min()).max() > 2:
            raise BloomwheelError(
                f'It holds depth profiles (column "{header}"), and depths far apart are never '
                "averaged together. Keep the rows from the depth that you want forecast."
            )


def _sample_times(body: pd.DataFrame, header: str, choices: Choices) -> tuple[Times, list[str]]:
    cells = body[header]
    for other in body.columns:
        if "time" in name_of(other) and (clock := body[other].str.fullmatch(_CLOCK)).any():
            cells = cells.mask(clock & ~cells.str.contains(":"), cells + " " + body[other])
            break
    time = parse_times(cells, choices.dates)
    # A day of grace, since the file's clock may be ahead of this machine's.
    future = time >= np.datetime64(date.today() + timedelta(days=2))
    left_out = _some_lines(cells[np.isnat(time)], "not a date")
    left_out += _some_lines(cells[future], "dated in the future")
    time[future] = np.datetime64("NaT", "s")
    if np.isnat(time).all():
        raise BloomwheelError(f"It has no usable date: {left_out[0]}. Check the dates.")
    return time, left_out


def _some_lines(cells: "pd.Series[str]", reason: str) -> list[str]:
    if cells.empty:
        return []
    others = f" and {len(cells) - 1} more" if len(cells) > 1 else ""
    return [f'line {cells.index[0]} ("{cells.iloc[0]:.40}"){others}: {reason}']
