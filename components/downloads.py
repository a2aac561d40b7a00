"""Files to download."""

import csv
import io
from collections.abc import Iterable, Sequence

from flask import Response, send_file

from workflows.exporting import as_text


def csv_text(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(
        [as_text(cell) if isinstance(cell, str) else cell for cell in row]
        for row in [header, *rows]
    )
    return text.getvalue()


def attachment(content: bytes, name: str) -> Response:
    return send_file(io.BytesIO(content), as_attachment=True, download_name=name)
