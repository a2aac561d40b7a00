"""Gather what a site's alarms depend on."""

from collections.abc import Iterable, Mapping, Sequence

from sqlalchemy import Connection

from models.alerts.alarm_rules import SiteFacts
from models.alerts.alarms import Alarm
from models.alerts.levels import AlertLevel, levels_for
from models.alerts.measured import height_passed
from models.alerts.results import Results
from models.days import now
from models.forecast.outlook import Outlook
from models.forecast.target import HORIZONS
from models.measures.finished_water import is_finished
from models.record import STALE_AFTER_DAYS, Variable
from models.variable_kinds import (
    is_bloom_measure,
    is_early_sign,
    is_pigment,
    is_toxin,
    likeliest_targets,
)
from store.alerts import levels
from store.data import records
from store.data.derived import derived_of
from store.sites import Site
from workflows.data.gates import at_the_gate_in_use
from workflows.data.single_results import results_at
from workflows.forecast.caveats import is_out_of_date
from workflows.forecast.every_forecast import Latest, latest_at
from workflows.forecast.predict import Forecast
from workflows.forecast.targets import targets_at
from workflows.home import Home

GRACE_DAYS = 1  # a sample can be dated by a clock that is ahead of this machine's


def facts_at(home: Home, db: Connection, site: Site, alarms: Sequence[Alarm], on: int) -> SiteFacts:
    """Read through `db`, so that a transaction sees its own changes."""
    every_level, variables = levels.levels_of(db, site), records.every_variable_of(db, site)
    live = [alarm for alarm in alarms if not alarm.ended or alarm.is_shelved]
    judged = {level.variable for level in every_level}
    watched = judged | {alarm.variable.name for alarm in live}
    names = [
        variable.name
        for variable in variables
        if variable.name in watched
        or any(kind(variable) for kind in (is_toxin, is_early_sign, is_bloom_measure))
    ]
    since: dict[str, int] = {}
    for alarm in (alarm for alarm in live if alarm.sampled):
        since[alarm.variable.name] = min(since.get(alarm.variable.name, on), alarm.sampled)
    # A clock that is set back must not take away the result behind an alarm.
    until = max([on + GRACE_DAYS, *(alarm.sampled for alarm in live)])
    results = results_at(db, site, names, until, since)

    gate_levels, at_gate = at_the_gate_in_use(db, site, every_level, results, until)
    sensors = [name for name, own in results.items() if own.is_sensor and is_pigment(own.variable)]
    sensors = [name for name in sensors if not is_finished(name)]
    signs = [name for name, own in results.items() if is_early_sign(own.variable)]
    record = records.load_record(db, site, *sensors, *signs) if sensors or signs else {}
    known = {name: series.known_by(until) for name, series in record.items()}
    known = {name: series for name, series in known.items() if len(series.value)}
    passed = {name: height_passed(known[name]) for name in signs if name in known}
    forecasts: dict[str, tuple[Variable, Outlook | None]] = {}
    for target in targets_at(db, site):
        if target.name in watched:
            latest = latest_at(home, db, site, target.name)
            outlook = outlook_on(latest.forecast, on) if isinstance(latest, Latest) else None
            forecasts[target.name] = target, outlook
    totals = [total for total in derived_of(db, site) if total.variable.name in judged]
    return SiteFacts(
        on=on,
        at=now(),
        levels=[*every_level, *gate_levels],
        results=results | at_gate,
        forecasts=forecasts,
        judged_in_totals={part for total in totals for part in total.parts},
        pigments=[known[name] for name in sensors if name in known],
        counts=_lab_measure(results, every_level, on),
        new_highs={name: height for name, height in passed.items() if height is not None},
    )


def outlook_on(forecast: Forecast, on: int) -> Outlook | None:
    """Return the outlook that alarms go by, unless the forecast is out of date on that day."""
    return None if is_out_of_date(forecast, on) else forecast.outlooks[max(HORIZONS)]


def _lab_measure(
    results: Mapping[str, Results], every_level: Iterable[AlertLevel], on: int
) -> Results | None:
    """Choose the samples that sensors are compared with: recent, with levels, and of the bloom."""
    of_lab = (e.variable for e in results.values() if not (e.is_sensor or is_finished(e.variable)))

    def rank(variable: Variable) -> tuple[bool, ...]:
        is_old = on - results[variable.name].last_day > STALE_AFTER_DAYS
        return is_old, is_toxin(variable), not levels_for(variable.name, every_level)

    fitting = [
        each for each in likeliest_targets(of_lab) if is_bloom_measure(each) or is_toxin(each)
    ]
    return results[min(fitting, key=rank).name] if fitting else None
