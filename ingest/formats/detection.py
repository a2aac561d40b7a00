"""Bytes to sheets of cells, whatever the format. The content decides it, not the file's name."""

import re
from functools import cache, partial

import chardet
import pandas as pd

from ingest.formats.delimited import TEXT_ROWS, delimited_sheet, open_text
from ingest.formats.html_and_json import html_sheets, json_sheets
from ingest.formats.sheets import MAX_BYTES, Sheet
from ingest.formats.workbooks import is_workbook, workbook_sheets
from ingest.text.cells import text_of
from models.errors import BloomwheelError

_WESTERN = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]


def sheets_of(content: bytes, encoding: str | None, text_rows: int = TEXT_ROWS) -> list[Sheet]:
    if len(content) > MAX_BYTES:
        raise BloomwheelError(f"It is larger than {MAX_BYTES // 10**6} MB. Split it by year.")
    if is_workbook(content):
        return workbook_sheets(content)
    if content.startswith((b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"\x1f\x8b")):
        raise BloomwheelError("It is a PDF, a picture or an archive. Ask for CSV or Excel.")
    encoding = encoding or _detect_encoding(content)
    with open_text(content, encoding) as stream:
        start = stream.read(200_000)
        if re.match(r"\s*<", start) and re.search("<(html|table)", start, re.IGNORECASE):
            return html_sheets(start + stream.read())
        if re.match(r'\s*(\[\s*)?\{\s*"', start):
            return json_sheets(start + stream.read())
    return [delimited_sheet(content, encoding, start, text_rows)]


class ParsedFile:
    """A file's bytes, which are turned into sheets only once for each encoding."""

    def __init__(self, content: bytes) -> None:
        self.sheets = cache(partial(sheets_of, content))


def _detect_encoding(content: bytes) -> str:
    detected = chardet.detect(content, include_encodings=_WESTERN, max_bytes=len(content) or 1)
    return detected["encoding"] or "utf-8"


def grid_of(content: bytes, encoding: str | None) -> pd.DataFrame:
    """Return all of a small table's first sheet as text, indexed by line number."""
    for sheet in sheets_of(content, encoding, text_rows=len(content)):
        if not sheet.cells.empty:
            return sheet.cells.map(text_of).astype(str)
    raise BloomwheelError("It is empty. Export it again.")
