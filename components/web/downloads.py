"""Files to download."""

import csv
import io
from collections.abc import Iterable, Sequence
from datetime import datetime

from flask import Response, send_file

from workflows.data.export import as_text


def csv_text(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in [header, *rows])
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, datetime):
        return value.replace(microsecond=0)  # a spreadsheet would show only minutes and seconds
    return as_text(value) if isinstance(value, str) else value


def attachment(content: bytes, name: str) -> Response:
    return send_file(io.BytesIO(content), as_attachment=True, download_name=name)
