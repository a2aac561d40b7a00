"""The card and Why, sent in the page's own HTML so that they can be read while Dash starts."""

from pydantic import ValidationError

from components.explain.actions.common import up_to_date
from components.explain.actions.links import open_link
from components.explain.layout import fixed_by
from components.explain.panels import card, leading_rules
from components.explain.wiring import screen_from
from models.errors import BloomwheelError


def html(site: str, asked: dict[str, str], query: str) -> str:
    """Draw them for an address. Nothing, where the screen itself will have a fault to report."""
    try:
        screen = open_link(up_to_date(screen_from(fixed_by(site, asked))), query)
    except BloomwheelError, ValidationError:
        return ""
    return screen.render("first_look", card=card.html(screen), why=leading_rules.html(screen))
