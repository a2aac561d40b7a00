"""Work out a site's status: what was measured, what is likely, and which checks fail."""

import logging
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from sqlalchemy.exc import SQLAlchemyError

from models.alerts.active_levels import ActiveLevel, in_order, likely_levels, measured_levels
from models.alerts.levels import AlertLevel, levels_for
from models.alerts.measured import Measured, latest_of
from models.alerts.site_status import SiteStatus, Status
from models.record import Record, Series, Variable
from models.variable_kinds import is_early_sign, is_toxin, likeliest_targets
from store.alerts import levels
from store.data import records
from store.data.derived import derived_of
from store.forecast import versions
from store.sites import Site
from workflows.alerts.status_checks import (
    ALL_CLEAR,
    StatusCheck,
    checks_of_forecast,
    checks_of_results,
    checks_of_site,
    checks_of_totals,
    no_forecast,
    silent_groups,
)
from workflows.alerts.status_reasons import with_reasons
from workflows.forecast.caveats import is_out_of_date
from workflows.forecast.every_forecast import (
    FAULT,
    Failed,
    Latest,
    latest_or_failure,
    other_forecasts,
)
from workflows.forecast.open_site import OpenSite
from workflows.forecast.predict import Forecast
from workflows.forecast.summary import summarise
from workflows.forecast.targets import targets_at
from workflows.home import Home
from workflows.sites import read_site

_HISTORY_DAYS = 56
_GRACE_DAYS = 1  # a sample can be dated by a clock that is ahead of this machine's


def status_of_site(home: Home, name: str, on: int) -> SiteStatus:
    """Whatever goes wrong with a forecast, the results are still judged."""
    main, others = latest_or_failure(home, name), other_forecasts(home, name)
    try:
        return status_from_forecasts(home, name, main, others, on)
    except SQLAlchemyError:
        raise
    except Exception:
        logging.getLogger(__name__).exception("No forecast for %s", name)
        return status_from_forecasts(
            home, name, Failed(FAULT), dict.fromkeys(others, Failed(FAULT)), on
        )


def status_from_forecasts(
    home: Home,
    name: str,
    main: Latest | Failed,
    others: Mapping[Variable, Latest | Failed],
    on: int,
) -> SiteStatus:
    """The worst that any forecast, result or check gives."""
    with read_site(home, name) as (db, site):
        target, totals = next(iter(targets_at(db, site)), None), derived_of(db, site)
        if isinstance(main, Latest):
            record, every_level = main.site.record, main.site.levels
        else:
            record, every_level = records.load_record(db, site), levels.levels_of(db, site)
    first = [target] if target else likeliest_targets(s.variable for s in record.values())[:1]
    found = _from_results(site, record, [each.name for each in (*first, *others)], every_level, on)
    checks = [*checks_of_results(found, totals), *checks_of_totals(found, totals, record)]
    if not record:
        main = Failed("This site has no data yet.")
    found, of_main = _with_forecast(home, replace(found, target=target), main)
    checks += of_main
    for variable, other in others.items():
        own = {name: series for name, series in record.items() if name == variable.name}
        alone = _from_results(site, own, [*own], tuple(levels_for(variable.name, every_level)), on)
        alone, of_other = _with_forecast(
            home, replace(alone, target=variable), other, found.silent_groups
        )
        found = replace(
            found,
            active=(*found.active, *alone.active),
            others=(*found.others, _decide(alone, [*checks_of_results(alone), *of_other])),
        )
        checks += [each.about_forecast_of(variable) for each in of_other]
    return _decide(found, [*checks, *checks_of_site(home, site, on)])


def active_levels(site: OpenSite, forecast: Forecast | None, on: int) -> tuple[ActiveLevel, ...]:
    """Those that are measured or likely, the most pressing first."""
    found = _from_results(site.site, site.record, [], site.levels, on).active
    if forecast:
        summary = summarise(site, forecast)
        found += tuple(likely_levels(summary, site.model.target, is_out_of_date(forecast, on)))
    return in_order(found)


def _with_forecast(
    home: Home, found: SiteStatus, latest: Latest | Failed, known_silent: Collection[str] = ()
) -> tuple[SiteStatus, list[StatusCheck]]:
    if isinstance(latest, Failed):
        return found, [no_forecast(latest.why, was_trained=found.target is not None)]
    site, forecast, on = latest.site, latest.forecast, found.on
    summary = summarise(site, forecast)
    silent = {g: day for g, day in silent_groups(site, on).items() if g not in known_silent}
    likely = likely_levels(summary, site.model.target, is_out_of_date(forecast, on))
    with home.engine.connect() as db:
        waiting = versions.waiting_version(db, site.site, site.version.forecast)
    found = replace(
        found,
        active=(*found.active, *likely),
        silent_groups=tuple(silent),
        summary=summary,
        waiting_model=waiting.number if waiting else 0,
    )
    checks = list(checks_of_forecast(home, site, forecast, silent, on))
    return with_reasons(home, site, forecast, found), checks


def _from_results(
    site: Site, record: Record, first: list[str], every_level: tuple[AlertLevel, ...], on: int
) -> SiteStatus:
    toxins = [name for name, series in record.items() if is_toxin(series.variable)]
    always = [*first, *toxins, *(level.variable for level in every_level)]
    early_signs = [name for name, series in record.items() if is_early_sign(series.variable)]
    shown: list[tuple[Series, Measured]] = []
    for name in dict.fromkeys([*always, *early_signs]):
        if name in record and len((known := record[name].known_by(on + _GRACE_DAYS)).value):
            latest = latest_of(known, every_level)
            if name in always or not latest.is_old(on):
                shown.append((known, latest))
    found = SiteStatus(
        site=site.name,
        simulated=site.simulated,
        on=on,
        status=Status.CLEAR,
        headline=ALL_CLEAR,
        measured=tuple(latest for _, latest in shown),
        levels=every_level,
        lake=site.lake,
        is_intake=site.is_intake,
        active=tuple(
            each for known, _ in shown for each in measured_levels(known, every_level, on)
        ),
    )
    past = [_past_weeks(known) for known, _ in (shown if site.lake else shown[:1])]
    return replace(
        found,
        history=tuple((day, value) for each in past[:1] for day, value, _ in each),
        history_qualifiers=tuple(qualifier for each in past[:1] for _, _, qualifier in each),
        other_histories={
            e.variable.name: p for e, p in zip(found.measured[1:], past[1:], strict=False)
        },
    )


def _past_weeks(known: Series) -> tuple[tuple[int, float, str], ...]:
    recent = known.only(known.sampled > known.sampled[-1] - _HISTORY_DAYS)
    values, qualifiers = recent.results
    return tuple(zip(recent.sampled.tolist(), values.tolist(), qualifiers.tolist(), strict=True))


def _decide(found: SiteStatus, checks: Sequence[StatusCheck]) -> SiteStatus:
    """An active level decides the status, and failing that the most serious check."""
    active = in_order(found.active)
    concerning: list[ActiveLevel | StatusCheck] = [*active, *checks]
    found = replace(
        found,
        active=active,
        severity=_severity(found, active),
        cautions=tuple(dict.fromkeys(each.caution for each in checks if each.caution)),
        concerns=tuple(each.concern for each in concerning if each.concern and not each.is_old),
        old_concerns=tuple(each.concern for each in concerning if each.concern and each.is_old),
    )
    if active:
        return replace(found, status=status_for(active), headline=status_headline(active))
    worst = min(checks, key=lambda each: list(Status).index(each.status), default=found)
    return replace(found, status=worst.status, headline=worst.headline)


def status_for(active: Sequence[ActiveLevel]) -> Status:
    """`active` is in order."""
    return Status.TOXIN if active[0].is_measured_toxin else Status.ALERT


def status_headline(active: Sequence[ActiveLevel]) -> str:
    """A chance never shares it with a measurement, which looks different."""
    return headline_for(each for each in active if each.is_forecast == active[0].is_forecast)


def headline_for(active: Iterable[ActiveLevel]) -> str:
    """Each variable's highest level. Old ones are named only where there is nothing newer."""
    ordered = in_order(active)
    is_old = ordered[0].is_old
    highest: dict[str, float] = {}
    parts = []
    for each in ordered:
        level = each.level
        if each.is_old == is_old and level.threshold > highest.get(level.variable, 0):
            highest[level.variable] = level.threshold
            parts.append(each.headline)
    return "; ".join(parts) + (", on old data" if is_old else "")


def _severity(found: SiteStatus, active: Sequence[ActiveLevel]) -> float:
    """The number of levels that are due for one variable, plus the chance of the next."""
    due = [each.level for each in active if each.is_due and each.is_old == active[0].is_old]
    steps = max((len(levels_for(level.variable, due)) for level in due), default=0)
    chances = [each for one in found.summaries for each in one.horizons[max(one.horizons)].chances]
    nearest = max((each.chance for each in chances if each.level not in due), default=0.0)
    return (1 if active else 0) + steps + nearest
