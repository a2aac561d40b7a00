"""Why a site's forecast is what it is, and how it has changed."""

from dataclasses import replace

import numpy as np

from models import words
from models.alerts.site_status import SiteStatus
from models.days import to_day
from models.errors import BloomwheelError
from models.explain.drivers import Drivers, drivers_of
from models.explain.reasons import Change, Step, change_since, last_steps, reasons_for
from models.forecast.edits import Overlay
from models.forecast.inputs import SEASON, latest_log_value
from models.forecast.scale import to_log
from store import issued
from workflows.forecast.open_site import OpenSite, open_site
from workflows.forecast.predict import Forecast, forecast_on
from workflows.forecast.rules import text_of
from workflows.forecast.track_record import past_rises
from workflows.home import Home

_WEEK = 7
_LOOK_BACK_DAYS = 56


def with_reasons(home: Home, site: OpenSite, forecast: Forecast, found: SiteStatus) -> SiteStatus:
    """Add the strongest lines of Explain's account, and the change since an earlier forecast."""
    outlook = forecast.outlooks[_WEEK]
    steps = [Step(text_of(forecast, rule), rule.effect) for rule in forecast.rules(_WEEK)[:3]]
    log_start = latest_log_value(forecast.inputs_by_horizon[_WEEK].row)
    return replace(
        found,
        reasons=reasons_for([*steps, *last_steps(outlook)], log_start[0], outlook.offset),
        change=_change(home, site, forecast),
        past_rises=past_rises(site, _WEEK),
    )


def _drivers(forecast: Forecast) -> Drivers:
    meta_ensemble = forecast.model.meta_ensembles[_WEEK]
    evaluator, row = forecast.edited[_WEEK].evaluator, forecast.inputs_by_horizon[_WEEK].row
    return drivers_of(meta_ensemble, evaluator, row)


def _change(home: Home, site: OpenSite, forecast: Forecast) -> str:
    """Compare with the last forecast issued for an earlier day, if there is one."""
    with home.engine.connect() as db:
        earlier = issued.issued_between(
            db, site.site, forecast.day - _LOOK_BACK_DAYS, forecast.day - 1, 1
        )
    parts = (each.briefing.site_status.of_target(site.model.target.name) for each in earlier)
    summary = next((part.summary for part in parts if part and part.summary), None)
    if summary is None:
        return ""
    day, peak, old_model = to_day(summary.as_of), summary.horizons[_WEEK], forecast.unedited
    then, then_unedited = peak.forecast, peak.unedited.forecast
    since = f"the forecast issued for {words.day_name(day)}"
    if summary.model_version != site.version.number:
        old = open_site(home, site.site.name, summary.model_version)
        old_model = _unedited_on(old, forecast.day) or old_model
    now = [each.outlooks[_WEEK].forecast for each in (old_model, forecast.unedited, forecast)]
    # From then to now: without the edits of then, with newer data, the new model, today's edits.
    undone, data, model, edits = np.diff([then, then_unedited, *now])
    (data_step,) = np.diff(to_log([then_unedited, now[0]], site.model.offset))
    change = Change(data, model, undone + edits, _moved_most(site, forecast, day, data_step))
    return change_since(since, then, now[-1], change, site.model.target)


def _unedited_on(site: OpenSite, day: int) -> Forecast | None:
    try:
        return forecast_on(site.model_and_data, day, Overlay(), {})
    except BloomwheelError:
        return None


def _moved_most(site: OpenSite, forecast: Forecast, day: int, step: float) -> str:
    """Name the driver that made most of a `step` since `day`, if it has had data since."""
    if not (before := _unedited_on(site, day)):
        return ""
    old, new = _drivers(before).effects, _drivers(forecast.unedited).effects
    most = max(new, key=lambda name: step * (new[name] - old[name]))
    if step * (new[most] - old[most]) <= step**2 / 2:
        return ""
    if most == SEASON.name:
        return "the time of year"
    if most not in site.record or not (site.record[most].arrivals(forecast.day) > day).any():
        return ""
    return "the latest sample" if most == site.model.target.name else site.variables[most].label
