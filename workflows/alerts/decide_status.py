"""Work out a site's status: its alarms, its results and forecasts, and which checks fail."""

import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from models.alerts.across_plant import AcrossPlant, across_plant
from models.alerts.alarms import Alarm, most_pressing_first
from models.alerts.levels import AlertLevel, levels_for
from models.alerts.measured import latest_result, new_high
from models.alerts.results import Results
from models.alerts.site_status import SiteStatus, Status, status_for, status_headline
from models.measures.counterparts import measures_alike
from models.measures.finished_water import is_finished
from models.record import STALE_AFTER_DAYS, Record, Series, Variable
from models.variable_kinds import is_early_sign, is_pigment, is_toxin, likeliest_targets
from store.alerts import alarms, levels
from store.data import records
from store.forecast import versions
from store.sites import Site
from workflows.alerts.alarm_facts import GRACE_DAYS
from workflows.alerts.place_checks import checks_of_gate, checks_of_lake
from workflows.alerts.status_checks import (
    ALL_CLEAR,
    StatusCheck,
    checks_of_forecast,
    checks_of_results,
    checks_of_shelved,
    checks_of_site,
    checks_of_stopped_tests,
    no_forecast,
    silent_groups,
)
from workflows.alerts.status_reasons import with_reasons
from workflows.alerts.this_week import this_week
from workflows.data.gates import at_the_gate_in_use, water_at_gates
from workflows.data.single_results import results_at
from workflows.forecast.every_forecast import (
    FAULT,
    Failed,
    Latest,
    latest_or_failure,
    other_forecasts,
)
from workflows.forecast.summary import summarise
from workflows.forecast.targets import targets_at
from workflows.home import Home
from workflows.sites import read_site

ARCHIVED = "Archived: nothing is judged here any more"
_HISTORY_DAYS = 56


def status_of_site(home: Home, name: str, on: int) -> SiteStatus:
    """Work out a site's status.

    Whatever goes wrong with a forecast, the results are still judged.
    """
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
    """Return the worst status that any alarm or check gives."""
    with read_site(home, name) as (db, site):
        if site.archived_at:
            return SiteStatus(site.name, site.simulated, on, Status.UNKNOWN, ARCHIVED)
        target, every_level = next(iter(targets_at(db, site)), None), levels.levels_of(db, site)
        record = main.site.record if isinstance(main, Latest) else records.load_record(db, site)
        variables, live = records.every_variable_of(db, site), alarms.live(db, site)
        first = (
            [target]
            if target
            else likeliest_targets(v for v in variables if not is_finished(v))[:1]
        )
        always = [variable.name for variable in (*first, *others, *filter(is_toxin, variables))]
        always += [level.variable for level in every_level]
        always += [alarm.variable.name for alarm in live if not alarm.ended]
        names = dict.fromkeys([*always, *(each.name for each in variables if is_early_sign(each))])
        results = results_at(db, site, names, on + GRACE_DAYS, {})
        gate_levels, at_gate = at_the_gate_in_use(db, site, every_level, results, on + GRACE_DAYS)
        gates, plant = water_at_gates(db, site, on + GRACE_DAYS), _plant(db, site, variables, on)
        pigments = results_at(db, site, [v.name for v in variables if is_pigment(v)], on, {})
        sensors = [name for name, own in pigments.items() if own.is_sensor]
        of_places = [
            *checks_of_lake(db, site, results, on),
            *checks_of_gate(gates, gate_levels, at_gate),
        ]
        # Models read no finished water, so the record lacks it.
        if finished := [name for name in results if is_finished(name)]:
            record = {**record, **records.load_record(db, site, *finished)}
    every_level += tuple(gate_levels)
    results, always = results | at_gate, [*always, *at_gate]
    shown = [
        own
        for name, own in results.items()
        if name in always or on - own.last_day <= STALE_AFTER_DAYS
    ]
    found = _from_results(site, record, shown, every_level, live, on)
    week = this_week(record, found.measured, sensors, on)
    found = replace(found, gates=gates, across_plant=plant, this_week=week)
    forecast = {variable.name for variable in (*filter(None, [target]), *others)}
    checks = [
        *checks_of_results(shown, every_level, on),
        *checks_of_stopped_tests(shown, record, every_level, forecast, on),
        *checks_of_shelved(live),
        *of_places,
    ]
    if not record:
        main = Failed("This site has no data yet.")
    found, of_main = _with_forecast(home, replace(found, target=target), main)
    checks += of_main
    for variable, other in others.items():
        own = [results[variable.name]] if variable.name in results else []
        own_levels = tuple(levels_for(variable.name, every_level))
        own_alarms = [alarm for alarm in live if alarm.variable.name == variable.name]
        alone = _from_results(site, record, own, own_levels, own_alarms, on)
        alone, of_other = _with_forecast(
            home, replace(alone, target=variable), other, found.silent_groups
        )
        alone = _decide(alone, [*checks_of_results(own, own_levels, on), *of_other])
        found = replace(found, others=(*found.others, alone))
        checks += [each.about_forecast_of(variable) for each in of_other]
    return _decide(found, [*checks, *checks_of_site(home, site, on)])


def _plant(
    db: Connection, site: Site, variables: Sequence[Variable], on: int
) -> tuple[AcrossPlant, ...]:
    finished = list(filter(is_finished, variables))
    alike = [v.name for v in variables if any(measures_alike(v, other) for other in finished)]
    results = results_at(db, site, alike, on + GRACE_DAYS, {}).values()
    raw = [own for own in results if not is_finished(own.variable)]
    return tuple(pair for own in results if own not in raw for pair in across_plant(own, raw))


def _with_forecast(
    home: Home, found: SiteStatus, latest: Latest | Failed, known_silent: Collection[str] = ()
) -> tuple[SiteStatus, list[StatusCheck]]:
    if isinstance(latest, Failed):
        return found, [no_forecast(latest.why, was_trained=found.target is not None)]
    site, forecast, on = latest.site, latest.forecast, found.on
    summary = summarise(site, forecast)
    silent = {g: day for g, day in silent_groups(site, on).items() if g not in known_silent}
    with home.engine.connect() as db:
        waiting = versions.waiting_version(db, site.site, site.version.forecast)
    found = replace(
        found,
        silent_groups=tuple(silent),
        summary=summary,
        waiting_model=waiting.number if waiting else 0,
    )
    checks = list(checks_of_forecast(home, site, forecast, silent, on))
    return with_reasons(home, site, forecast, found), checks


def _from_results(
    site: Site,
    record: Record,
    shown: Sequence[Results],
    every_level: tuple[AlertLevel, ...],
    live: Sequence[Alarm],
    on: int,
) -> SiteStatus:
    """Start a status with the site's alarms, and with the results to show, the main one first."""
    names = [results.variable.name for results in shown]
    known = {name: record[name].known_by(on + GRACE_DAYS) for name in names if name in record}
    known = {name: series for name, series in known.items() if len(series.value)}
    highs = {name: new_high(series) for name, series in known.items()}
    past = {
        name: _past_weeks(known[name])
        for name in (names if site.lake else names[:1])
        if name in known
    }
    own_past = past.pop(names[0], ()) if names else ()
    return SiteStatus(
        site=site.name,
        simulated=site.simulated,
        on=on,
        status=Status.CLEAR,
        headline=ALL_CLEAR,
        measured=tuple(
            replace(latest_result(results, every_level), new_high=highs.get(name, ""))
            for name, results in zip(names, shown, strict=True)
        ),
        history=tuple((day, value) for day, value, _ in own_past),
        history_qualifiers=tuple(qualifier for _, _, qualifier in own_past),
        other_histories=past,
        levels=every_level,
        lake=site.lake,
        is_intake=site.is_intake,
        active=most_pressing_first(alarm for alarm in live if not alarm.ended),
        ended=most_pressing_first(alarm for alarm in live if alarm.ended and alarm.is_listed),
    )


def _past_weeks(known: Series) -> tuple[tuple[int, float, str], ...]:
    recent = known.only(known.sampled > known.sampled[-1] - _HISTORY_DAYS)
    values, qualifiers = recent.results
    return tuple(zip(recent.sampled.tolist(), values.tolist(), qualifiers.tolist(), strict=True))


def _decide(found: SiteStatus, checks: Sequence[StatusCheck]) -> SiteStatus:
    """Let an open alarm decide the status, and failing that the most serious check."""
    found = replace(
        found,
        severity=_severity(found, found.active),
        cautions=tuple(dict.fromkeys(check.caution for check in checks if check.caution)),
        concerns=tuple(check.concern for check in checks if check.concern),
    )
    if found.active:
        return replace(
            found, status=status_for(found.active), headline=status_headline(found.active)
        )
    worst = min(checks, key=lambda each: list(Status).index(each.status), default=found)
    return replace(found, status=worst.status, headline=worst.headline)


def _severity(found: SiteStatus, active: Sequence[Alarm]) -> float:
    """Return the number of levels that are due for one variable, plus the chance of the next."""
    due = [each.level for each in active if each.is_due and each.is_old == active[0].is_old]
    steps = max((len(levels_for(level.variable, due)) for level in due), default=0)
    chances = [
        chance for one in found.summaries for chance in one.horizons[max(one.horizons)].chances
    ]
    nearest = max((chance.chance for chance in chances if chance.level not in due), default=0.0)
    return (1 if active else 0) + steps + nearest
