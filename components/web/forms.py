"""What every form gets: a one-time token, the version that it showed, and a way past sign-in."""

import hashlib
import json
import re
import secrets
from collections.abc import Iterable

from flask import Flask, Response, g, redirect, request
from flask.typing import ResponseReturnValue
from markupsafe import Markup
from pydantic import TypeAdapter, ValidationError
from werkzeug.datastructures import FileStorage

from components.web.context import current_author, current_home
from models.errors import BloomwheelError
from workflows import writes

TOKEN, _SEEN = "once", "as_seen"
# Users' text is escaped, so this can match only a template's own tags.
_FORM = re.compile(r'<form\b[^>]*\bmethod="post"[^>]*>')
_FORM_OF_EDITORS = re.compile(
    r'<form\b(?![^>]*for-viewers)[^>]*\bmethod="post".*?</form>', re.DOTALL
)
_FIELD = re.compile(r"<(input|select|textarea)\b")
_PHRASES = TypeAdapter(list[str])


def install(server: Flask) -> None:
    """Guard forms against repeats.

    Call it after `access`, so that only a writer can leave a token.
    """
    server.before_request(_answer_a_repeat)
    server.after_request(_note_outcome)


def with_tokens(html: str) -> str:
    field = f'<input type="hidden" name="{TOKEN}" value="{{}}">'
    return _FORM.sub(lambda tag: tag[0] + field.format(secrets.token_urlsafe(32)), html)


def with_fields_locked(html: str) -> str:
    """Disable the fields of every form that the visitor could not send."""
    return _FORM_OF_EDITORS.sub(lambda form: _FIELD.sub(r"<\1 disabled", form[0]), html)


def seen_field(phrases: Iterable[str]) -> Markup:
    """Return a hidden field that says what a form replaces, as it was when the page was drawn."""
    field = Markup('<input type="hidden" name="{}" value="{}">')
    return field.format(_SEEN, json.dumps(list(phrases)))


def seen() -> list[str] | None:
    try:
        return _PHRASES.validate_json(request.form[_SEEN]) if _SEEN in request.form else None
    except ValidationError:
        raise BloomwheelError("This page is out of date. Open it again.") from None


def _answer_a_repeat() -> ResponseReturnValue | None:
    """Redirect a form that has already been sent.

    The same token with other contents, as after going back a page, is a new write.
    """
    if request.method != "POST" or request.endpoint == "accounts.sign_in":
        return None
    if not request.form.get(TOKEN):
        return None
    files = [(file.filename, _digest(file)) for _, file in request.files.items(multi=True)]
    fields = list(request.form.items(multi=True))
    whole = json.dumps([current_author(), request.full_path, fields, files])
    if earlier := writes.begin(current_home(), whole):
        return redirect(earlier, 303)
    g.write = whole
    return None


def _note_outcome(response: Response) -> Response:
    if whole := g.pop("write", None):
        outcome = response.location if response.status_code == 303 else None
        writes.finish(current_home(), whole, outcome)
    return response


def _digest(file: FileStorage) -> str:
    digest = hashlib.file_digest(file.stream, "sha256").hexdigest()  # type: ignore[call-overload]
    file.seek(0)
    return digest
