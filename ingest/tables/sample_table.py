"""Read a table of samples: a row of names, then one sample a row."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from ingest.formats.detection import grid_of
from ingest.formats.sheets import Sheet
from ingest.tables.headers import find_header
from ingest.tables.roles import DATE_PARTS, rank_of
from ingest.text.dates import looks_like_date, parse_times
from ingest.text.numbers import decimal_mark, is_number, parse_numbers
from models.arrays import Floats
from models.errors import BloomwheelError
from models.import_choices import Choices, ColumnRole, DecimalMark
from models.measures.names import name_of
from models.measures.quantities import is_known_quantity, stem_of
from models.measures.units import split_unit
from models.non_detects import counted_value
from models.study.problems.compounds import names_smiles
from models.study.problems.samples import MAX_CATEGORIES, ColumnKind, SampleColumn, Samples
from models.words import listed

MAX_BYTES = 10_000_000
MAX_ROWS = 5_000
MAX_CELLS = 1_000_000
_HEADER_ROWS = 5  # of words, one under another, among which the names are looked for
_SUMMARY_ROW = re.compile(r"(grand )?(totals?|sum|mean|average|median|st\.? ?dev|sd):?", re.I)
# Matched against a name without its unit.
_KINDS = {
    ColumnKind.NUMBERING: r"|id|no|nr|index|unnamed_\d+|sample|\w+_id"
    r"|(sample|run|row|jar)_?(id|no|number)",
    ColumnKind.ORDER: r"(run|row|jar|trial|test|obs|observation|order|case)(_(order|no|number))?",
    ColumnKind.PLACE_OR_TIME: "|".join(DATE_PARTS.values())
    + r"|date|week|season|rep|replicate|lat|latitude|lon|long|longitude",
    ColumnKind.CONDITION: r"(ph|(\w+_)?temp(erature)?|light|par|irradiance|oxygen|conductivity"
    r"|salinity|turbidity|secchi|rpm|stirring|(sample_)?volume|dilution)(_\w+)?",
    ColumnKind.TOTAL: r"(grand_)?(totals?|sum)(_\w+)?|\w+_(total|sum)",
}


def read_samples(content: bytes) -> Samples:
    if len(content) > MAX_BYTES:
        raise BloomwheelError(f"It is larger than {MAX_BYTES // 10**6} MB. Study a part of it.")
    headings, body, notes = _split(grid_of(content, None))
    if body.empty:
        raise BloomwheelError("Too few rows: it has column names but no samples under them.")
    if len(body) > MAX_ROWS or body.size > MAX_CELLS:
        raise BloomwheelError(
            f"It has more than {MAX_ROWS:,} rows or {MAX_CELLS:,} cells. Study a part of it."
        )
    names = [name or f"Column {place}" for place, name in enumerate(headings, 1)]
    name, times = Counter(names).most_common(1)[0]
    if times > 1:
        raise BloomwheelError(f'Two columns are called "{name}". Give each its own name.')

    # Each distinct text is parsed once, since a table of counts is wide and repeats itself.
    cells = body.to_numpy(object)
    codes, distinct = pd.factorize(cells.ravel())
    lines = body.index[np.unique(codes, return_index=True)[1] // len(names)]
    texts = pd.Series(distinct, lines, dtype=str)
    numbers = parse_numbers(texts, _mark_of(texts))
    # A non-detect lies somewhere between zero and its limit.
    values = counted_value(numbers.value, numbers.qualifier)
    shown = np.where(np.isnan(values) & ~numbers.unreadable, "", distinct)
    columns = []
    for place, at in enumerate(codes.reshape(cells.shape).T):
        name = names[place]
        kind = _kind_of(name if place else headings[0])
        column = SampleColumn(name, shown[at].tolist(), values[at], kind)
        if not column.is_numeric:
            written = _words(name, cells[:, place].tolist(), notes)
            column = SampleColumn(name, written, values[at], kind, _days(written))
        columns.append(column)
    return Samples(columns, body.index.tolist(), tuple(notes))


def _split(grid: pd.DataFrame) -> tuple[list[str], pd.DataFrame, list[str]]:
    """Return the column names, the rows of samples, and notes on the rows that are neither."""
    sheet = Sheet("", grid, None)
    header = find_header(sheet, Choices(header_line=_header_line(sheet.top)))
    body = grid.loc[header.first_data_line :]
    # Units stand above numbers. In a table of words, a first sample "C" only looks like one.
    under_units = body.head().loc[:, np.array(header.units) != ""]
    if any(header.units) and not any(map(is_number, under_units.to_numpy().flat)):
        body = grid.loc[header.line + 1 :]
    used = (body != "").any().to_numpy() | (np.array(header.names) != "")
    headings, body = np.array(header.names)[used].tolist(), body.loc[:, used]
    body = body[(body != headings).any(axis=1)]  # joined exports repeat their names
    first = body.iloc[:, 0]
    is_summary = first.str.fullmatch(_SUMMARY_ROW)
    is_remark = (body.iloc[:, 1:] == "").all(axis=1) & (len(headings) > 1)
    is_remark &= first.str.contains(r"^[#*]|: | \S+ \S+ ")
    # They count only at the foot of the table, since "Mean" could also name a treatment.
    is_footer = (is_summary | is_remark)[::-1].cummin()[::-1]
    footer = [f'"{cell:.30}"' for cell in first[is_footer]]
    notes = [f"Left out the rows at the foot: {listed(footer)}."] if footer else []
    return headings, body[~is_footer], notes


def _header_line(top: dict[int, list[str]]) -> int:
    """Return the line of column names.

    Titles and remarks above a table leave most of its columns empty.
    """
    lower = list(top.values())[len(top) // 2 :]
    # The first column's heading may be empty, as R and pandas write it.
    used = [place for place in range(1, len(lower[0])) if any(row[place] for row in lower)]
    filled = {line: 1 + sum(bool(row[place]) for place in used) for line, row in top.items()}
    wide = [line for line in top if 3 * filled[line] > 2 * (1 + len(used))] or list(top)
    worded = []
    for line in wide[:_HEADER_ROWS]:
        if any(is_number(cell) or looks_like_date(cell) for cell in top[line]):
            break
        worded.append(line)
    # Names that are numbers, such as wavelengths, stand in the first wide row.
    return max(worded, key=filled.__getitem__, default=wide[0])


def _kind_of(heading: str) -> ColumnKind:
    bare = split_unit(heading)[0]
    stem = stem_of(bare, "")
    if is_known_quantity(heading) and stem != "cyanobacteria":
        is_condition = re.fullmatch(_KINDS[ColumnKind.CONDITION], stem)
        return ColumnKind.CONDITION if is_condition else ColumnKind.CHEMISTRY
    if heading.endswith("#"):
        return ColumnKind.NUMBERING
    for kind, pattern in _KINDS.items():
        if re.fullmatch(pattern, name_of(heading if kind is ColumnKind.NUMBERING else bare)):
            return kind
    roles = ColumnRole.STATION, ColumnRole.DEPTH, ColumnRole.TIME
    is_place = any(rank_of(heading, role) >= 0 for role in roles)
    return ColumnKind.PLACE_OR_TIME if is_place else ColumnKind.OTHER


def _mark_of(texts: pd.Series[str]) -> DecimalMark:
    try:
        return decimal_mark(texts, ())
    except BloomwheelError as error:
        raise BloomwheelError(
            "Its numbers could be read with a decimal point or a decimal comma. Save it with one "
            "decimal mark throughout, and no separator between thousands."
        ) from error


def _words(name: str, cells: list[str], notes: list[str]) -> list[str]:
    """Return a column's cells as categories, each in the spelling that it first has.

    In a SMILES, case matters.
    """
    # Among words, "none" is a treatment and "NS" is a compound.
    cells = [cell if cell.casefold() not in ("na", "n/a", "nan") else "" for cell in cells]
    spelling = {cell.casefold(): cell for cell in reversed(cells)}
    if names_smiles(name) or len(spelling) > MAX_CATEGORIES + 1:
        return cells
    if respelled := sorted(set(cells) - set(spelling.values())):
        changes = [f'"{cell:.20}" as "{spelling[cell.casefold()]:.20}"' for cell in respelled]
        notes.append(f"In {name}, read {listed(changes)}.")
    return [spelling[cell.casefold()] for cell in cells]


def _days(cells: list[str]) -> Floats | None:
    written = [cell for cell in cells if cell]
    if 2 * sum(map(looks_like_date, written)) <= len(written):
        return None
    try:
        times = parse_times(pd.Series(cells, dtype=object), None)[0]
    except BloomwheelError:  # day and month could be either way round
        return np.full(len(cells), np.nan)
    return np.where(np.isnat(times), np.nan, times.astype("M8[D]").astype(np.int64))
