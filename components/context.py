"""What every request shares: the home, and who is asking."""

from flask import current_app, g

from workflows.home import Home


def current_home() -> Home:
    return current_app.extensions["bloomwheel"]


def current_author() -> str:
    """The signed-in user's name. Empty where there is no sign-in."""
    return g.get("author", "")
