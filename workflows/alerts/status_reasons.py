"""Why a site's forecast is what it is, and how it has changed."""

from dataclasses import replace

from models.alerts.levels import thresholds_for
from models.alerts.measured import latest_values
from models.alerts.site_status import SiteStatus
from models.errors import BloomwheelError
from models.explain import words
from models.explain.drivers import Drivers, drivers_of
from models.explain.reasons import change_since, reasons_for, steps_to_forecast
from models.forecast.inputs import latest_log_value
from models.forecast.scale import from_log
from store import issued
from workflows.forecast.open_site import OpenSite
from workflows.forecast.predict import Forecast, forecast_on, neighbouring_sample
from workflows.home import Home

_WEEK = 7
_LOOK_BACK_DAYS = 56


def with_reasons(home: Home, site: OpenSite, forecast: Forecast, found: SiteStatus) -> SiteStatus:
    drivers, outlook, target = _drivers(forecast), forecast.outlooks[_WEEK], site.model.target
    meta_ensemble, row = site.model.meta_ensembles[_WEEK], forecast.inputs_by_horizon[_WEEK].row
    steps = steps_to_forecast(meta_ensemble, drivers, row, outlook, site.variables)
    latest = latest_values(site.record, drivers.effects, forecast.day, ())
    results = {each.variable.name: each.result(site.levels) for each in latest}
    peak = words.number(outlook.forecast, thresholds=thresholds_for(target.name, site.levels))
    start = f"the latest sample, {results.pop(target.name)}"
    if outlook.is_rough:
        usual = float(from_log(latest_log_value(row)[0], outlook.offset))
        start = f"the usual for the date, {words.amount(usual, target)}"
    return replace(
        found,
        drivers=drivers.effects,
        move=f"From {start}, to a 7-day peak of about {peak}",
        reasons=reasons_for(steps, results),
        change=_change(home, site, forecast, drivers.effects),
    )


def _drivers(forecast: Forecast) -> Drivers:
    meta_ensemble = forecast.model.meta_ensembles[_WEEK]
    evaluator, row = forecast.edited[_WEEK].evaluator, forecast.inputs_by_horizon[_WEEK].row
    return drivers_of(meta_ensemble, evaluator, row)


def _change(home: Home, site: OpenSite, forecast: Forecast, drivers: dict[str, float]) -> str:
    """Against the last forecast issued for an earlier day, or else the one for the last sample."""
    with home.engine.connect() as db:
        earlier = issued.issued_between(
            db, site.site, forecast.day - _LOOK_BACK_DAYS, forecast.day - 1, 1
        )
    now, variables = forecast.outlooks[_WEEK].forecast, site.variables
    for each in earlier:
        part = each.briefing.site_status.of_target(site.model.target.name)
        if part and (summary := part.summary):
            then = summary.horizons[_WEEK].forecast
            retrained = summary.model_version != site.version.number
            note = " The model has changed since." if retrained else ""
            since = f"the forecast issued for {words.day_name(each.day)}"
            return change_since(since, then, now, part.drivers or {}, drivers, variables) + note
    latest_arrival = neighbouring_sample(site.model_and_data, forecast.day + 1, forward=False)
    day = neighbouring_sample(site.model_and_data, latest_arrival or forecast.day, forward=False)
    try:
        before = forecast_on(site.model_and_data, day, site.saved, {})
    except BloomwheelError:
        return ""
    then = before.outlooks[_WEEK].forecast
    since = f"what this model gives for {words.day_name(before.day)}"
    return change_since(since, then, now, _drivers(before).effects, drivers, variables)
