"""Bytes to a grid of text cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import chardet
import pandas as pd

from models.errors import BloomwheelError

MAX_COLUMNS = 2_000
_WESTERN = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
_SEPARATORS = "\t;,|"
_SAMPLED_LINES = 300


def grid_of(content: bytes, encoding: str | None) -> pd.DataFrame:
    """Rows that hold anything, indexed by line number. Cells are stripped, and "" when empty."""
    text = _decode(content, encoding)
    try:
        separator = max(_SEPARATORS, key=lambda mark: _regularity(text, mark))
        rows = list(_rows(text, separator))
    except csv.Error as error:
        raise BloomwheelError(f"It cannot be read as a table ({error}). Save it as CSV.") from error
    width = max(map(len, rows), default=0)
    if width > MAX_COLUMNS:
        raise BloomwheelError(f"It has more than {MAX_COLUMNS:,} columns. Split it.")
    cells = {line: list(map(str.strip, row)) for line, row in enumerate(rows, 1)}
    filled = {line: row for line, row in cells.items() if any(row)}
    if not filled:
        raise BloomwheelError("It is empty. Export it again.")
    padded = [row + [""] * (width - len(row)) for row in filled.values()]
    return pd.DataFrame(padded, index=list(filled), dtype=str)


def _decode(content: bytes, encoding: str | None) -> str:
    found = chardet.detect(content, include_encodings=_WESTERN, max_bytes=len(content) or 1)
    try:
        return content.decode(encoding or found["encoding"] or "utf-8").removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise BloomwheelError(
            "It is not text in a known encoding. Save it as CSV, or name its encoding with "
            "--encoding (such as cp949)."
        ) from error


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline=None)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=False)


def _regularity(text: str, separator: str) -> int:
    """How many lines split into the commonest number of cells. A decimal comma splits fewer."""
    rows = islice(_rows(text, separator), _SAMPLED_LINES)
    widths = Counter(len(row) for row in rows if len(row) > 1 and re.search(r"\w", "".join(row)))
    return max(widths.values(), default=0)
