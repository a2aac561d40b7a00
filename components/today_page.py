"""Today: every site, worst first."""

from components.context import current_home
from components.templating import page
from workflows.today import standings


def respond() -> str:
    return page("today.html", standings=standings(current_home()))
