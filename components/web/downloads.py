"""Files to download."""

import io

from flask import Response, send_file

from workflows.data.csv_files import csv_bytes


def attachment(content: bytes, name: str, mimetype: str | None = None) -> Response:
    """Return a file to download. The type defaults to what the name implies."""
    return send_file(io.BytesIO(content), mimetype, as_attachment=True, download_name=name)


def csv_attachment(text: str, name: str) -> Response:
    return attachment(csv_bytes(text), f"{name}.csv", "text/csv")
