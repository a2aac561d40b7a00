"""The forecast itself: beside the original, over past years, and with its caveats."""

from components.charts.year_chart import year_chart
from components.explain.screen import Screen
from workflows.forecast.caveats import caveats_of
from workflows.forecast.influence import notes_on_what_if


def html(screen: Screen) -> str:
    forecast, horizon, site = screen.forecast, screen.view.horizon, screen.site
    series = site.model_and_data.target_series
    return screen.render(
        "card",
        outlook=screen.outlook,
        unedited=forecast.unedited.outlooks[horizon],
        as_measured=forecast.as_measured.outlooks[horizon],
        lowered=forecast.lowers(forecast.unedited, site.target_levels),
        caveats=caveats_of(forecast, horizon),
        notes=notes_on_what_if(site, forecast.day, horizon, screen.view.what_if),
        chart=year_chart(series, forecast.day, horizon, screen.outlook, site.target_levels),
    )
