"""The Data screen's blueprint. Every write is a POST that ends in a redirect."""

from flask import Blueprint, request

from workflows.data.files.file_preview import MAX_BYTES

MAX_UPLOAD_BYTES = MAX_BYTES + 1_000_000  # with the form around the files
_FORM_PARTS = 20_000  # the preview of a wide file has four fields a column

routes = Blueprint("data", __name__)


@routes.url_value_preprocessor
def _allow_large_forms(endpoint: str | None, _: object) -> None:
    """Raise the limit on the size of a request that can be large.

    Runs before any guard can read the form.
    """
    if endpoint == "data.upload":
        request.max_content_length = MAX_UPLOAD_BYTES
    elif endpoint in ("data.correct", "data.enter"):
        request.max_form_parts = _FORM_PARTS
        request.max_form_memory_size = request.max_content_length
