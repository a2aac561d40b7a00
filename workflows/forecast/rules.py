"""The rules that a day meets: in words, with their factors, and the samples behind an arc."""

from dataclasses import dataclass

import numpy as np

from models import words
from models.arrays import Floats, Ints
from models.explain.leading_rules import DayRule
from models.explain.rule_wording import rule_reason
from models.forecast.inputs import SEASON, InputKind
from models.forecast.model import MetaEnsemble
from models.forecast.rule_paths import asked_by
from models.forecast.scale import from_log
from models.record import Series
from workflows.forecast.open_site import ModelAndData, open_site
from workflows.forecast.predict import Forecast, forecast_on
from workflows.home import Home
from workflows.typed_values import parse_day, parse_horizon


@dataclass(frozen=True)
class RuleListing:
    text: str
    factor: float  # (forecast + offset) over the same with its arcs pruned
    arcs: list[str]
    later_years: str


@dataclass(frozen=True, eq=False)
class SamplesBehind:
    """For each training day: the variable's latest value then, and the day that it was sampled."""

    value: Floats
    sampled: Floats  # NaN where the record no longer holds that value


def list_rules(
    home: Home, name: str, as_of: str | None, horizon: str, target: str = ""
) -> list[RuleListing]:
    site = open_site(home, name, target=target)
    forecast = forecast_on(site.model_and_data, parse_day(as_of) if as_of else None, site.saved, {})
    return [
        RuleListing(
            text=text_of(forecast, rule),
            factor=10**rule.effect,
            arcs=list(map(str, rule.arcs_met)),
            later_years=rule.later_years,
        )
        for rule in forecast.rules(parse_horizon(horizon))
    ]


def text_of(forecast: Forecast, rule: DayRule) -> str:
    """Word a rule as a reason. A non-detect is never quoted as a value."""
    meta_ensemble, site = rule.meta_ensemble, forecast.model_and_data
    row, limit = forecast.inputs_by_horizon[meta_ensemble.horizon].row, ""
    asked, _ = asked_by(rule.number, meta_ensemble.inputs)
    series = site.record.get(asked.variable) if asked else None
    if series and series.censored is not None and series.variable.name not in forecast.what_if:
        known = series.known_by(forecast.day)
        if len(known.value) and known.last_result[1]:
            limit = words.result(*known.last_result, series.variable.unit)
    reason = rule_reason(meta_ensemble, site.variables, rule.number, row, rule.effect, limit)
    return words.capital(reason)


def samples_behind(
    model_and_data: ModelAndData, meta_ensemble: MetaEnsemble, variable: str, days: Ints
) -> SamplesBehind:
    """Return the samples behind some training days.

    A lab's result stands for up to three weeks, so many training days can share one sample.
    """
    name = meta_ensemble.variables[0] if variable == SEASON.name else variable
    lead = [item.variable for item in meta_ensemble.inputs].index(name)
    value = meta_ensemble.samples.rows[meta_ensemble.samples.days.searchsorted(days), lead]
    is_target = meta_ensemble.inputs[lead].kind is InputKind.LOG_VALUE
    if is_target:
        value = from_log(value, meta_ensemble.offset)
    sampled = np.full(len(days), np.nan)
    if series := model_and_data.record.get(name):
        for version in series.as_seen, series:
            age, latest = version.recent(days, 1)
            latest = np.maximum(latest, 0) if is_target else latest
            sampled = np.where(_same(latest[:, 0], value), days - age, sampled)
    return SamplesBehind(value, sampled)


def day_of_peak(target: Series, day: int, horizon: int, peak: float) -> int | None:
    """Return the day on which a peak was sampled, or None where the record no longer holds it."""
    follows = (target.sampled > day) & (target.sampled <= day + horizon)
    found = target.sampled[follows & _same(np.maximum(target.value, 0), np.array(peak))]
    return int(found[0]) if len(found) else None


def _same(recorded: Floats, trained_on: Floats) -> np.ndarray:
    return np.isclose(recorded, trained_on, rtol=1e-6, atol=0)
