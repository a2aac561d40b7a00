"""Work out a site's status: what was measured, what is likely, and which checks fail."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from models.alert_levels import WARNING_CHANCE, AlertLevel
from models.errors import BloomwheelError
from models.explain import words
from models.explain.drivers import drivers_of
from models.explain.reasons import change_since, reasons_for
from models.forecast.summary import Summary
from models.record import Record
from models.site_status import Measured, SiteStatus, Status
from models.variable_kinds import is_toxin, likeliest_targets
from store import issued
from store.alerts import levels
from store.data import records
from store.forecast import versions
from store.sites import Site
from workflows.alerts.status_checks import failed_checks, silent_groups
from workflows.forecast.caveats import is_out_of_date
from workflows.forecast.open_site import OpenSite, model_of, open_site
from workflows.forecast.predict import Forecast, forecast_on, latest_forecast, neighbouring_sample
from workflows.forecast.summary import summarise
from workflows.home import Home
from workflows.sites import read_site

HISTORY_DAYS = 56
_WEEK = 7


def status_of_site(home: Home, name: str, on: int) -> SiteStatus:
    try:
        site = open_site(home, name)
        return status_from_forecast(home, site, latest_forecast(site), on)
    except BloomwheelError as error:
        with read_site(home, name) as (db, bare):
            record, every_level = records.load_record(db, bare), levels.levels_of(db, bare)
        names = [each.name for each in likeliest_targets(s.variable for s in record.values())]
        site_status = _measured_status(bare, record, names[:1], every_level, on)
        why = str(error) if record else "This site has no data yet."
        if site_status.status is Status.CLEAR:
            site_status = replace(site_status, status=Status.UNKNOWN, headline="No forecast")
        return replace(site_status, cautions=(why,))


def status_from_forecast(home: Home, site: OpenSite, forecast: Forecast, on: int) -> SiteStatus:
    record, target = site.record, site.model.target
    summary = summarise(site, forecast)
    read = [record[name] for name in sorted(site.model.variables) if name in record]
    silent, is_old = silent_groups(read, target.name, on), is_out_of_date(forecast, on)
    drivers = _drivers(forecast)
    latest = latest_values(record, drivers, forecast.day, ())
    results = {each.variable.name: each.result for each in latest}
    measured = _measured_status(site.site, record, [target.name], site.levels, on)
    checks = list(failed_checks(home, measured, summary, silent, is_old))
    site_status = replace(
        measured,
        cautions=(*(each.caution for each in checks if each.caution), *_about_renewal(home, site)),
        silent_groups=tuple(silent),
        summary=summary,
        drivers=drivers,
        reasons=reasons_for(drivers, site.variables, results),
        change=_change(home, site, forecast, drivers),
    )
    site_status = _with_warning(site_status, summary)
    if site_status.status is not Status.CLEAR:
        if is_old:
            return replace(site_status, headline=f"{site_status.headline}, on old data")
        return site_status
    if checks:
        return replace(site_status, status=checks[0].status, headline=checks[0].headline)
    return site_status


def latest_values(
    record: Record, names: Iterable[str], on: int, every_level: Sequence[AlertLevel]
) -> tuple[Measured, ...]:
    found = []
    for name in names:
        if name not in record:
            continue
        known = record[name].known_by(on)
        if not len(known.value):
            continue
        value, qualifier = known.last_result
        own = [each for each in every_level if each.variable == name]
        passed = [each for each in own if value >= each.threshold and qualifier != "<"]
        highest = max(passed, key=lambda each: each.threshold, default=None)
        found.append(Measured(known.variable, int(known.sampled[-1]), value, qualifier, highest))
    return tuple(found)


def _measured_status(
    site: Site, record: Record, first: list[str], every_level: tuple[AlertLevel, ...], on: int
) -> SiteStatus:
    toxins = [name for name, series in record.items() if is_toxin(series.variable)]
    names = dict.fromkeys([*first, *toxins, *(level.variable for level in every_level)])
    measured = latest_values(record, names, on, every_level)
    history: tuple[tuple[int, float], ...] = ()
    if measured:
        known = record[measured[0].variable.name].known_by(on)
        recent = known.sampled > known.sampled[-1] - HISTORY_DAYS
        history = tuple(
            zip(known.sampled[recent].tolist(), known.value[recent].tolist(), strict=True)
        )
    site_status = SiteStatus(
        site=site.name,
        simulated=site.simulated,
        on=on,
        status=Status.CLEAR,
        headline="No alert level expected",
        level=None,
        severity=0.0,
        cautions=(),
        silent_groups=(),
        measured=measured,
        history=history,
        levels=every_level,
    )
    over = [
        replace(
            site_status,
            status=Status.TOXIN if is_toxin(each.variable) else Status.ALERT,
            headline=f"{each.variable.label} measured at or above “{each.reached.name}”",
            level=each.reached,
            severity=_steps_up(each.reached, every_level) + 1,
        )
        for each in measured
        if each.reached
    ]
    return min(over, key=lambda each: each.rank, default=site_status)


def _with_warning(site_status: SiteStatus, summary: Summary) -> SiteStatus:
    """A warning of a higher level outranks a lower one that was measured, but never a toxin."""
    longest = max(summary.horizons)
    chances = summary.horizons[longest].chances
    warned = [
        replace(
            site_status,
            status=Status.ALERT,
            headline=f"{words.capital(words.chance(each.chance))} chance of “{each.level.name}” "
            f"within {longest} days",
            level=each.level,
            severity=_steps_up(each.level, site_status.levels) + each.chance,
        )
        for each in chances
        if each.chance >= WARNING_CHANCE
    ]
    closeness = max((each.chance for each in chances), default=0.0)
    quiet = replace(site_status, severity=site_status.severity or closeness)
    return min([quiet, *warned], key=lambda each: each.rank)


def _steps_up(level: AlertLevel, every_level: Iterable[AlertLevel]) -> int:
    return sum(e.variable == level.variable and e.threshold < level.threshold for e in every_level)


def _drivers(forecast: Forecast) -> dict[str, float]:
    meta_ensemble = forecast.model.meta_ensembles[_WEEK]
    evaluator, row = forecast.edited[_WEEK].evaluator, forecast.inputs_by_horizon[_WEEK].row
    return drivers_of(meta_ensemble, evaluator, row).effects


def _change(home: Home, site: OpenSite, forecast: Forecast, drivers: dict[str, float]) -> str:
    """Against the last forecast issued for an earlier day, or else the one for the last sample."""
    with home.engine.connect() as db:
        earlier = issued.issued_between(
            db, site.site, forecast.day - HISTORY_DAYS, forecast.day - 1, 1
        )
    now, variables = forecast.outlooks[_WEEK].forecast, site.variables
    for each in earlier:
        summary, old = each.briefing.summary, each.briefing.site_status.drivers or {}
        if summary.target == site.model.target.name:
            then = summary.horizons[_WEEK].forecast
            retrained = summary.model_version != site.version.number
            note = " The model has changed since." if retrained else ""
            since = f"the forecast issued for {words.day_name(each.day)}"
            return change_since(since, then, now, old, drivers, variables) + note
    latest_arrival = neighbouring_sample(site.model_and_data, forecast.day + 1, forward=False)
    day = neighbouring_sample(site.model_and_data, latest_arrival or forecast.day, forward=False)
    try:
        before = forecast_on(site.model_and_data, day, site.saved, {})
    except BloomwheelError:
        return ""
    then = before.outlooks[_WEEK].forecast
    since = f"what this model gives for {words.day_name(before.day)}"
    return change_since(since, then, now, _drivers(before), drivers, variables)


def _about_renewal(home: Home, site: OpenSite) -> list[str]:
    if not site.model.is_from_first_release:
        return []
    with home.engine.connect() as db:
        waiting = versions.waiting_version(db, site.site)
        is_ready = waiting and not model_of(db, waiting).is_from_first_release
    why = "The one in use is from an earlier Bloomwheel, and can forecast a first bloom too low."
    if is_ready:
        return [f"A new model is waiting for review on the Model screen. {why}"]
    return [f"This site needs a new model: see the Model screen. {why}"]
