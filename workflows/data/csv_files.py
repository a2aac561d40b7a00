"""CSV that a spreadsheet opens as text and numbers only."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime


def csv_text(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_cell, header))
    writer.writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def csv_from_dicts(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> str:
    """Return rows as CSV.

    Each row is keyed by column. The header is written even when there are no rows.
    """
    return csv_text(columns, ([row[column] for column in columns] for row in rows))


def csv_bytes(text: str) -> bytes:
    """Encode CSV, with the byte order mark that Excel needs to read µ and °."""
    return text.encode("utf-8-sig")


def as_text(cell: str) -> str:
    """Make a cell safe for a spreadsheet.

    A leading apostrophe keeps a spreadsheet from running it as a formula.
    """
    return f"'{cell}" if cell.lstrip()[:1] in ("=", "+", "-", "@") else cell


def _cell(value: object) -> object:
    if isinstance(value, datetime):
        return value.replace(microsecond=0)  # a spreadsheet would show only minutes and seconds
    return as_text(value) if isinstance(value, str) else value
