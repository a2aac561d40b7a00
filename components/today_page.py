"""Today: every site, worst first."""

from components.context import current_home
from components.history_chart import chart_of
from components.templating import page
from workflows.today import standings


def respond() -> str:
    return page("today.html", cards=[(each, chart_of(each)) for each in standings(current_home())])
