"""The forecast itself: beside the original, over past years, and with its caveats."""

from components.charts.site_charts import chart_of_year
from components.explain.screen import Screen
from models.explain.reasons import NOTICEABLE
from workflows.forecast.caveats import caveats_of
from workflows.forecast.influence import notes_on_what_if
from workflows.forecast.track_record import past_rises


def html(screen: Screen) -> str:
    forecast, horizon, site = screen.forecast, screen.view.horizon, screen.site
    series = site.model_and_data.target_series
    return screen.render(
        "card",
        outlook=screen.outlook,
        unedited=forecast.unedited.outlooks[horizon],
        as_measured=forecast.as_measured.outlooks[horizon],
        lowered=forecast.lowers(forecast.unedited, site.target_levels),
        caveats=caveats_of(forecast, horizon, site.target_levels),
        notes=notes_on_what_if(site, forecast.day, horizon, screen.view.what_if),
        rises=past_rises(site, horizon),
        moved_sources=_moved_sources(screen),
        chart=chart_of_year(series, forecast.day, horizon, screen.outlook, site.target_levels),
    )


def _moved_sources(screen: Screen) -> list[tuple[str, float, float]]:
    """Return the two sources that a what-if has moved most, with what each said and now says."""
    if not screen.view.what_if:
        return []
    measured = screen.forecast.as_measured.source_votes(screen.view.horizon)
    moved = [
        (abs(new.log_value - old.log_value) * new.share, new.name, old.log_value, new.log_value)
        for old, new in zip(measured, screen.source_votes, strict=True)
        if old.log_value is not None and new.log_value is not None
        if abs(new.log_value - old.log_value) >= NOTICEABLE
    ]
    most = sorted(moved, reverse=True)[:2]
    return [(name, screen.value_at(old), screen.value_at(new)) for _, name, old, new in most]
