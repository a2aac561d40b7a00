"""Excel workbooks to sheets."""

import io
import re
import zipfile
import zlib
from dataclasses import replace
from datetime import date, time, timedelta
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetVisibleEnum,
)
from xlrd import XLRDError
from xlrd.compdoc import CompDocError

from ingest.formats.cell_formats import CellFormats, apply_formats, formats_of
from ingest.formats.sheets import Sheet, require_size, sheet_of
from models.errors import BloomwheelError

MAX_UNPACKED_BYTES = 150_000_000
MAX_WORKBOOK_CELLS = 10_000_000
_ZIP, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_FAR_COLUMN = re.compile(rb' r="([A-Z]{2,3})\d+"[^>/]*>')
_FAR_ROW = re.compile(rb' r="[A-Z]+(\d{4,10})"[^>/]*>')
_DAMAGE = (
    CalamineError, XLRDError, CompDocError, zipfile.BadZipFile, zlib.error, EOFError, OSError,
    RuntimeError, ValueError, LookupError, SyntaxError, TypeError,
)  # fmt: skip


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _XLS))


def workbook_sheets(content: bytes) -> list[Sheet]:
    """Return the visible sheets."""
    try:
        _require_small(content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        grids = {
            sheet.name: _grid(book.get_sheet_by_name(sheet.name, load_merged_cells=True))
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
        }
        formats = formats_of(content)
    except PasswordError as error:
        raise BloomwheelError("It is locked with a password. Save a copy without one.") from error
    except BaseException as error:
        # A panic in calamine's Rust code is no Exception, and its class cannot be imported.
        if not isinstance(error, _DAMAGE) and "Panic" not in type(error).__name__:
            raise
        raise BloomwheelError(
            "It is a damaged workbook, or an archive. Unpack it, or save it again from Excel."
        ) from error
    return [_sheet(name, grid, formats.get(name, CellFormats())) for name, grid in grids.items()]


def _sheet(name: str, grid: list[list[Any]], formats: CellFormats) -> Sheet:
    rows = [list(map(_cell, row)) for row in grid]
    apply_formats(rows, formats)
    return replace(sheet_of(name, rows), hidden=frozenset(formats.hidden))


def _grid(sheet: CalamineSheet) -> list[list[Any]]:
    """Return a sheet's cells.

    A cell that is merged downwards, as a date often is, stands in each of its rows.
    """
    rows = sheet.to_python(skip_empty_area=False)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or []:
        for row in rows[top + 1 : bottom + 1]:
            if column < len(row) and not isinstance(rows[top][column], float):
                row[column] = rows[top][column]
    return rows


def _require_small(content: bytes) -> None:
    """Refuse too large a workbook, before opening it: one far-off cell makes a huge grid."""
    packed = zipfile.ZipFile(io.BytesIO(content)) if content.startswith(_ZIP) else None
    size = sum(part.file_size for part in packed.infolist()) if packed else len(content)
    if size > MAX_UNPACKED_BYTES:
        raise BloomwheelError(
            f"It unpacks to {size // 10**6:,} MB, and the limit for a workbook is "
            f"{MAX_UNPACKED_BYTES // 10**6} MB. Save its sheet as CSV."
        )
    if not packed:
        return
    for name in packed.namelist():
        if "worksheets/" in name:
            xml = packed.read(name)
            columns = [
                sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
                for letters in set(_FAR_COLUMN.findall(xml))
            ]
            rows = max(map(int, set(_FAR_ROW.findall(xml))), default=0)
            require_size(rows, max(columns, default=9), MAX_WORKBOOK_CELLS)


def _cell(cell: object) -> object:
    """Return a cell's value.

    Numbers stay numbers, so that no decimal mark has to be worked out for them.
    """
    if isinstance(cell, str | float):
        return cell
    if isinstance(cell, date | time):
        return cell.isoformat()
    if isinstance(cell, timedelta | bool):
        return str(cell)
    return float(cell) if isinstance(cell, int) else "#ERROR"
