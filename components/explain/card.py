"""The forecast itself, with the original beside it and the reasons to doubt it."""

from components.explain.screen import Screen
from models.alerts import WARNING_CHANCE
from workflows.limits import limits_of


def html(screen: Screen) -> str:
    forecast, horizon = screen.forecast, screen.view.horizon
    return screen.render(
        "card",
        outlook=screen.outlook,
        unedited=forecast.unedited.outlooks[horizon],
        as_measured=forecast.as_measured.outlooks[horizon],
        lowered=forecast.lowers(forecast.unedited, screen.site.target_levels),
        limits=limits_of(forecast, horizon),
        latest=screen.conditions[screen.target.name],
        warning_chance=WARNING_CHANCE,
    )
