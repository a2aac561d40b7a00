"""The forecast itself, with the original beside it and its caveats."""

from components.explain.screen import Screen
from models.alerts.measured import latest_values
from workflows.forecast.caveats import caveats_of


def html(screen: Screen) -> str:
    forecast, horizon = screen.forecast, screen.view.horizon
    site = screen.site
    (latest,) = latest_values(site.record, [screen.target.name], forecast.day, site.levels)
    return screen.render(
        "card",
        outlook=screen.outlook,
        unedited=forecast.unedited.outlooks[horizon],
        as_measured=forecast.as_measured.outlooks[horizon],
        lowered=forecast.lowers(forecast.unedited, screen.site.target_levels),
        caveats=caveats_of(forecast, horizon),
        latest=latest,
    )
