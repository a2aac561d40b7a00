"""What the Study screen's forms ask for."""

from typing import Any

from flask import abort, request

from components.web.context import sent_file
from models.errors import BloomwheelError
from models.study.options import Options
from workflows.typed_values import parse_number

MAX_UPLOAD_BYTES = 10_000_000
_FORM_BYTES = 100_000
_MOST_FIELDS = 2_100  # a tick for every column of the widest table
_TEXTS = (
    "outcome",
    "group",
    "temperature",
    "light",
    "phosphorus",
    "run",
    "time",
    "biomass",
    "substrate",
    "strain",
    "positive",
)


def allow_upload() -> None:
    """Allow an upload for this request only, before anything reads the form."""
    request.max_content_length = MAX_UPLOAD_BYTES + _FORM_BYTES
    request.max_form_parts = _MOST_FIELDS
    if (request.content_length or 0) > MAX_UPLOAD_BYTES + _FORM_BYTES:
        abort(413, f"A table can be up to {MAX_UPLOAD_BYTES // 10**6} MB. Study a part of it.")


def new_rows() -> tuple[str, bytes]:
    """Return a file with its name, or SMILES typed one to a line."""
    if request.files.get("file"):
        return sent_file("file")
    if not (typed := request.form.get("smiles", "").split()):
        raise BloomwheelError("There is nothing to score. Give at least one new row.")
    quoted = (text.replace('"', '""') for text in [request.form.get("column", "SMILES"), *typed])
    return "typed compounds", "\n".join(f'"{text}"' for text in quoted).encode()


def chosen_level() -> float | None:
    # A site's alert levels come as numbers. "typed" stands for the box beside the list.
    split = request.form.get("split", "")
    if split in ("", "mean"):
        return None
    try:
        return parse_number(request.form.get("above", "") if split == "typed" else split)
    except BloomwheelError as error:
        raise BloomwheelError(f"The level to predict: {error}") from error


def chosen_options() -> Options:
    """Return form's options, all but the level, which can be mistyped without losing the rest."""
    form = request.form
    texts: dict[str, Any] = {name: form.get(name, "") for name in _TEXTS}
    return Options(
        ignore=tuple(form.getlist("ignore")),
        keep=tuple(form.getlist("keep")),
        above_mean=form.get("split") == "mean",
        lowest=form.get("best") == "lowest",
        horizon=form.get("horizon", 7, int),
        taxa_in_rows=form.get("layout") == "rows",
        raw_counts=form.get("scale") == "raw",
        earlier=form.get("earlier", None, int),
        **texts,
    )
