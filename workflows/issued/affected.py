"""The issued forecasts that a correction would have changed, and what they would have said."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from models.alerts.alarm_rules import SiteFacts, work_out_alarms
from models.alerts.alarms import Alarm, most_pressing_first
from models.alerts.results import results_in
from models.alerts.site_status import status_for, status_headline
from models.days import to_day
from models.forecast.neighbours import NEIGHBOURS, with_own_corrected
from models.forecast.outlook import Outlook
from models.forecast.summary import Summary
from models.non_detects import counted_value
from models.record import Record, Series
from store import issued
from store.issued import Issued
from workflows.alerts.alarm_facts import outlook_on
from workflows.data.single_results import RECENT
from workflows.forecast.open_site import OpenSite
from workflows.forecast.predict import Forecast, forecast_on
from workflows.home import Home
from workflows.issued.corrections import REACH_DAYS, Correction
from workflows.issued.issue import open_issued
from workflows.sites import read_site

_SIDES = {"<": -1, "": 0, ">": 1}


@dataclass(frozen=True)
class Affected:
    issued: Issued
    summary: Summary  # of one of its forecasts
    would_have_been: dict[int, Outlook]  # by horizon; empty where no target value would be left
    active: tuple[Alarm, ...]  # the alarms on levels that the corrected values would have raised

    @property
    def status(self) -> str:
        return status_for(self.active) if self.active else ""

    @property
    def headline(self) -> str:
        if self.active:
            return status_headline(self.active)
        return "No level reached or likely" if self.would_have_been else "No forecast"


def affected_by(home: Home, name: str, corrections: Sequence[Correction]) -> list[Affected]:
    """Return the forecasts that read one of the old values, or showed it."""
    if not corrections or corrections[0].neighbour:
        return []
    days = [correction.sampled for correction in corrections]
    with read_site(home, name) as (db, site):
        candidates = issued.issued_between(db, site, min(days), max(days) + REACH_DAYS)
    earlier = (each for each in candidates if each.issued_at <= corrections[0].made_at)
    found = []
    for each in earlier:
        redone = [
            _redone(open_issued(home, name, each.id, one.target), each, one, corrections)
            for one in each.summaries
        ]
        by_level = {alarm.level: alarm for one, _ in redone for alarm in one.active}
        active = most_pressing_first(by_level.values())
        found += [replace(one, active=active) for one, is_affected in redone if is_affected]
    return found


def _redone(
    frozen: OpenSite, forecast: Issued, summary: Summary, corrections: Sequence[Correction]
) -> tuple[Affected, bool]:
    """Redo one forecast with the corrected values, and say whether it had read or shown the old."""
    record = _corrected(frozen.record, corrections, summary.target)
    then = forecast.briefing.site_status
    corrected = _with_record(frozen, record)
    if summary.target not in record:
        return Affected(forecast, summary, {}, _alarms(corrected, None, forecast)), True
    before, after = (
        forecast_on(site.model_and_data, to_day(summary.as_of), frozen.saved, {})
        for site in (_with_record(frozen, frozen.record), corrected)
    )
    active = _alarms(corrected, after, forecast)
    shown = {(each.variable.name, each.sampled) for each in then.measured}
    shown |= {(each.level.variable, each.sampled) for each in (*then.active, *active)}
    was_shown = record != frozen.record and any(
        (e.variable.name, e.sampled) in shown for e in corrections
    )
    is_affected = (was_shown and summary == forecast.summaries[0]) or not _same_inputs(
        before, after
    )
    return Affected(forecast, summary, after.outlooks, active), is_affected


def _alarms(site: OpenSite, forecast: Forecast | None, issued: Issued) -> tuple[Alarm, ...]:
    """Work out the open alarms on levels, as if the site had had none before."""
    on, target = issued.briefing.site_status.on, site.model.target
    judged = {level.variable for level in site.levels} & set(site.record)
    known = {name: site.record[name].known_by(on) for name in judged}
    results = {
        name: results_in(series.only(np.arange(len(series.value))[-RECENT:]))
        for name, series in known.items()
        if len(series.value)
    }
    forecasts = {target.name: (target, outlook_on(forecast, on) if forecast else None)}
    changes = work_out_alarms([], SiteFacts(on, issued.issued_at, site.levels, results, forecasts))
    latest = {(change.alarm.level, change.alarm.cause): change.alarm for change in changes}
    return most_pressing_first(alarm for alarm in latest.values() if not alarm.ended)


def _same_inputs(before: Forecast, after: Forecast) -> bool:
    return all(
        np.array_equal(inputs.row, after.inputs_by_horizon[horizon].row, equal_nan=True)
        for horizon, inputs in before.inputs_by_horizon.items()
    )


def _corrected(record: Record, corrections: Sequence[Correction], target: str) -> Record:
    changed = dict(record)
    for correction in corrections:
        if series := changed.get(correction.variable.name):
            changed[correction.variable.name] = _with_correction(series, correction)
    changed = {name: series for name, series in changed.items() if len(series.value)}
    ratio, own = changed.get(NEIGHBOURS.name), changed.get(target)
    if ratio and own and own is not record[target]:
        changed[NEIGHBOURS.name] = with_own_corrected(ratio, record[target], own)
    return changed


def _with_correction(series: Series, correction: Correction) -> Series:
    on_day = series.sampled == correction.sampled
    if not on_day.any():
        return series
    if correction.new is None:
        return series.only(~on_day)
    sides = np.zeros(len(on_day), np.int64) if series.censored is None else series.censored
    return replace(
        series,
        value=np.where(
            on_day, counted_value(correction.new, correction.new_qualifier), series.value
        ),
        censored=np.where(on_day, _SIDES[correction.new_qualifier], sides),
    )


def _with_record(frozen: OpenSite, record: Record) -> OpenSite:
    return replace(
        frozen, model_and_data=replace(frozen.model_and_data, record=record, frozen=None)
    )
