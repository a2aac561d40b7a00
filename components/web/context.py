"""What every request shares: the home, who is asking, and the files that they sent."""

from pathlib import PureWindowsPath

from flask import current_app, g, request

from models.errors import BloomwheelError
from workflows.home import Home


def current_home() -> Home:
    return current_app.extensions["bloomwheel"]


def current_author() -> str:
    """Return the signed-in user's name. Empty where there is no sign-in."""
    return g.get("author", "")


def current_target() -> str:
    """Return the forecast that the address names. Empty for the main one."""
    return request.args.get("target", "")


def sent_file(field: str) -> tuple[str, bytes]:
    """Return an uploaded file's name and content."""
    file = request.files.get(field)
    if not file or not file.filename:
        raise BloomwheelError("Choose a file first.")
    return PureWindowsPath(file.filename).name, file.read()
