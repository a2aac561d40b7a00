"""What a workbook shows that its values do not: signs, comments, strikes and hidden rows."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field

import xlrd

from ingest.text.cells import text_of
from ingest.text.dates import looks_like_date
from ingest.text.flags import may_qualify
from ingest.text.numbers import is_limit, is_number, number_and_code
from models.measures.units import converts

_TELLING_STYLE = re.compile(rb'<(\w+:)?strike\b|formatCode="[^"]*(&lt;|&gt;|>|&quot; ?[A-Za-z])')
_HIDDEN_ROW = re.compile(rb'<(\w+:)?row [^>]*hidden="(1|true)"')
_ANY = re.compile(b"")
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?[\d.]+)\]")
_PARTS = re.compile(r'"([^"]*)"|\\(.)|\[[^\]]*\]|[_*].|(General|[#0?][#0?,.]*)|(.)')


@dataclass(frozen=True)
class CellFormats:
    """Those of one sheet. A cell is given by its line, from 1, and its place, from 0."""

    hidden: set[int] = field(default_factory=set)  # by hand, and not by a filter
    struck: set[tuple[int, int]] = field(default_factory=set)
    number_formats: dict[tuple[int, int], str] = field(default_factory=dict)
    comments: dict[tuple[int, int], str] = field(default_factory=dict)


def formats_of(content: bytes) -> dict[str, CellFormats]:
    """Return the formats that bear on results, by the name of each sheet."""
    return dict(_xlsx_formats(content) if content.startswith(b"PK") else _xls_formats(content))


def apply_formats(rows: list[list[object]], formats: CellFormats) -> None:
    """Write each limit as it is shown, and mark each struck-through result as rejected."""
    for (line, place), number_format in formats.number_formats.items():
        for cell in _cell_at(rows, line, place):
            if isinstance(cell, float) and _says_more(shown := _shown(cell, number_format)):
                rows[line - 1][place] = shown
    for (line, place), comment in formats.comments.items():
        for cell in _cell_at(rows, line, place):
            if may_qualify(comment) and is_number(text_of(cell)):  # so it is raised, not stored
                rows[line - 1][place] = f"{text_of(cell)}, with the comment {comment}"
    struck = set(formats.struck)
    for line, place in formats.struck:
        if any(looks_like_date(text_of(cell)) for cell in _cell_at(rows, line, place)):
            struck |= {(line, other) for other in range(len(rows[line - 1]))}
    for line, place in struck:
        for cell in _cell_at(rows, line, place):
            if is_number(text_of(cell)):
                rows[line - 1][place] = f"{text_of(cell)} (rejected)"


def _says_more(shown: str) -> bool:
    """Return whether a number is shown with a sign, a code or a unit of concentration."""
    return (
        is_limit(shown)
        or bool(number_and_code(shown)[1])
        or converts(shown.partition(" ")[2], "µg/L")
    )


def _cell_at(rows: list[list[object]], line: int, place: int) -> list[object]:
    """Return the cell in a list, which is empty for a format beyond the sheet's last value."""
    return rows[line - 1][place : place + 1] if line <= len(rows) else []


def _shown(value: float, number_format: str) -> str:
    """Return a number with the words of its format, and all of its own digits."""
    sections = number_format.split(";")
    for section in sections:
        if not (condition := _CONDITION.search(section)):
            break
        signs, limit = condition[1], float(condition[2])
        if "<=>"[(value >= limit) + (value > limit)] in signs:
            break
    if not _CONDITION.search(number_format) and value == 0 and len(sections) > 2:
        section = sections[2]
    parts = _PARTS.findall(section)
    return "".join(text_of(value) if digits else a + b + c for a, b, digits, c in parts).strip()


def _xlsx_formats(content: bytes) -> Iterator[tuple[str, CellFormats]]:
    packed = zipfile.ZipFile(io.BytesIO(content))
    patterns = {"styles.xml": _TELLING_STYLE, "worksheets/sheet": _HIDDEN_ROW, "comments": _ANY}
    # openpyxl is many times slower than calamine, so it opens only a workbook that needs it.
    if "xl/workbook.xml" not in packed.namelist() or not any(
        part in name and pattern.search(packed.read(name))
        for name in packed.namelist()
        for part, pattern in patterns.items()
    ):
        return
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # about features that it could not save again
        book = openpyxl.load_workbook(io.BytesIO(content), data_only=True)
    for sheet in book.worksheets:
        formats = CellFormats()
        filters = [sheet.auto_filter, *(table.autoFilter for table in sheet.tables.values())]
        if not any(each is not None and each.filterColumn for each in filters):
            formats.hidden.update(line for line, row in sheet.row_dimensions.items() if row.hidden)
        for cell in (cell for row in sheet.iter_rows() for cell in row if cell.value is not None):
            if cell.comment:
                formats.comments[cell.row, cell.column - 1] = cell.comment.text
            if cell.font.strike:
                formats.struck.add((cell.row, cell.column - 1))
            if cell.number_format != "General":
                formats.number_formats[cell.row, cell.column - 1] = cell.number_format
        yield sheet.title, formats


def _xls_formats(content: bytes) -> Iterator[tuple[str, CellFormats]]:
    book = xlrd.open_workbook(file_contents=content, formatting_info=True, logfile=io.StringIO())
    for sheet in book.sheets():
        formats = CellFormats({row + 1 for row, info in sheet.rowinfo_map.items() if info.hidden})
        for row in range(sheet.nrows):
            for place in range(sheet.ncols):
                style = book.xf_list[sheet.cell_xf_index(row, place)]
                if book.font_list[style.font_index].struck_out:
                    formats.struck.add((row + 1, place))
                if style.format_key:
                    shown_as = book.format_map[style.format_key].format_str
                    formats.number_formats[row + 1, place] = shown_as or "General"
        formats.comments.update(
            ((row + 1, place), note.text) for (row, place), note in sheet.cell_note_map.items()
        )
        yield sheet.name, formats
