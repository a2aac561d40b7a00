"""Read a table of samples: a row of names, then one sample a row."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from ingest.formats.detection import grid_of
from ingest.text.dates import looks_like_date, parse_times
from ingest.text.numbers import decimal_mark, parse_numbers
from models.arrays import Floats
from models.errors import BloomwheelError
from models.import_choices import DecimalMark
from models.non_detects import counted_value
from models.study.problems.samples import SampleColumn, Samples

MAX_BYTES = 10_000_000
MAX_ROWS = 5_000
MAX_CELLS = 1_000_000


def read_samples(content: bytes) -> Samples:
    if len(content) > MAX_BYTES:
        raise BloomwheelError(f"It is larger than {MAX_BYTES // 10**6} MB. Study a part of it.")
    grid = grid_of(content, None)
    grid = grid.loc[:, (grid != "").any()]
    body = grid.iloc[1:]
    if body.empty:
        raise BloomwheelError("Too few rows: it has column names but no samples under them.")
    if len(body) > MAX_ROWS or body.size > MAX_CELLS:
        raise BloomwheelError(
            f"It has more than {MAX_ROWS:,} rows or {MAX_CELLS:,} cells. Study a part of it."
        )
    names = [name or f"Column {place}" for place, name in enumerate(grid.iloc[0], 1)]
    name, times = Counter(names).most_common(1)[0]
    if times > 1:
        raise BloomwheelError(f'Two columns are called "{name}". Give each its own name, in row 1.')

    # Each distinct text is parsed once, since a table of counts is wide and repeats itself.
    cells = body.to_numpy(object)
    codes, distinct = pd.factorize(cells.ravel())
    lines = body.index[np.unique(codes, return_index=True)[1] // len(names)]
    texts = pd.Series(distinct, lines, dtype=str)
    numbers = parse_numbers(texts, _mark_of(texts))
    # A non-detect lies somewhere between zero and its limit.
    values = counted_value(numbers.value, numbers.qualifier)
    shown = np.where(np.isnan(values) & ~numbers.unreadable, "", distinct)
    columns = [
        _column(name, own, shown[at], values[at])
        for name, own, at in zip(names, cells.T, codes.reshape(cells.shape).T, strict=True)
    ]
    columns[0] = replace(columns[0], is_index=not grid.iloc[0, 0])
    return Samples(columns, body.index.tolist())


def _mark_of(texts: "pd.Series[str]") -> DecimalMark:
    try:
        return decimal_mark(texts, ())
    except BloomwheelError as error:
        raise BloomwheelError(
            "Its numbers could be read with a decimal point or a decimal comma. Save it with one "
            "decimal mark throughout, and no separator between thousands."
        ) from error


def _column(name: str, written: np.ndarray, shown: np.ndarray, values: np.ndarray) -> SampleColumn:
    column = SampleColumn(name, shown.tolist(), values)
    if column.is_numeric:
        return column
    # Among words, "none" is a treatment and "NS" is a compound.
    kept = [cell if cell.casefold() not in ("na", "n/a", "nan") else "" for cell in written]
    return SampleColumn(name, kept, values, days=_days(kept))


def _days(cells: list[str]) -> Floats | None:
    written = [cell for cell in cells if cell]
    if 2 * sum(map(looks_like_date, written)) <= len(written):
        return None
    try:
        times = parse_times(pd.Series(cells, dtype=object), None)[0]
    except BloomwheelError:  # day and month could be either way round
        return np.full(len(cells), np.nan)
    return np.where(np.isnat(times), np.nan, times.astype("M8[D]").astype(np.int64))
