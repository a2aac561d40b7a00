"""Read a site's recent results one by one, with those of its totals."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from sqlalchemy import Connection

from ingest.text.dates import DAY
from ingest.values.samples import samples_in
from ingest.values.variables import adds_up
from models.alerts.results import Result, Results, results_of_total
from models.arrays import Flags, Ints
from models.daily_values import DailyValues, SampleResults, current_values, no_results
from models.record import Variable
from models.variable_kinds import is_toxin
from store.data import records
from store.data.derived import derived_of
from store.data.exclusions import Exclusion, exclusions_of
from store.sites import Site

RECENT = 60  # sampled days
_MOST_SAMPLES_A_DAY = 6
_SENSOR_GROUPS = ("sonde", "weather", "hydrology")


def results_at(
    db: Connection, site: Site, names: Collection[str], until: int, since: Mapping[str, int]
) -> dict[str, Results]:
    """Return the last results of the variables named, up to the day `until`.

    They go back further for a variable that has a day in `since`. Excluded days are left out.
    """
    totals = [total for total in derived_of(db, site) if total.variable.name in names]
    wanted = {*names, *(part for total in totals for part in total.parts)}
    if not wanted:
        return {}
    exclusions, singles = exclusions_of(db, site), records.results_of(db, site, *wanted)
    kept: dict[str, tuple[Variable, DailyValues]] = {}
    left_out: dict[str, Ints] = {}
    for variable, history in records.histories_of(db, site, *wanted).items():
        values = current_values(history.values)
        is_excluded = _is_excluded(values["sampled"], variable.name, exclusions)
        kept[variable.name] = variable, values[~is_excluded & (values["sampled"] <= until)]
        left_out[variable.name] = values["sampled"][is_excluded]

    def read(name: str, parts: Sequence[str]) -> dict[str, Results]:
        days = np.unique(np.concatenate([kept[part][1]["sampled"] for part in parts]))
        days = days[~_is_excluded(days, name, exclusions)]
        days = days[days >= min(days[-RECENT:].min(initial=until), since.get(name, until))]
        return {
            part: _one_by_one(*kept[part], singles.get(kept[part][0], no_results()), days)
            for part in parts
        }

    by_name = {name: read(name, [name])[name] for name in names if name in kept}
    for total in totals:
        if parts := [part for part in total.parts if part in kept]:
            excluded_parts = defaultdict(list)
            for part in parts:
                for day in left_out[part].tolist():
                    excluded_parts[day].append(part)
            labels = {part: kept[part][0].label for part in parts}
            name = total.variable.name
            by_name[name] = results_of_total(total, read(name, parts), labels, excluded_parts)
    return {name: by_name[name] for name in names if name in by_name and by_name[name].by_day}


def _is_excluded(days: Ints, name: str, exclusions: Sequence[Exclusion]) -> Flags:
    is_excluded = np.zeros(len(days), np.bool_)
    for exclusion in exclusions:
        if exclusion.variable == name:
            is_excluded |= (days >= exclusion.first_day) & (days <= exclusion.last_day)
    return is_excluded


def _one_by_one(
    variable: Variable, values: DailyValues, singles: SampleResults, days: Ints
) -> Results:
    is_sensor = _is_sensor(variable, values[-RECENT:], singles)
    values = values[np.isin(values["sampled"], days)]
    daily: list[Any] = values[["sampled", "value", "qualifier"]].tolist()
    by_day = {day: [Result(day, value, qualifier)] for day, value, qualifier in daily}
    singles = singles[np.isin(singles["sampled"], values["sampled"][values["readings"] > 1])]
    if len(singles) and not (is_sensor or adds_up(variable)):
        samples, apart = samples_in(singles), defaultdict(list)
        seconds = samples.rows.time.view(np.int64).tolist()
        keys = zip(seconds, samples.rows.sample.tolist(), samples.rows.depth.tolist(), strict=True)
        for key, value, sign in zip(keys, samples.value.tolist(), samples.qualifier, strict=True):
            apart[key[0] // DAY].append(Result(key[0] // DAY, value, str(sign), sample=key))
        by_day |= apart
    return Results(variable, by_day, is_sensor)


def _is_sensor(variable: Variable, values: DailyValues, singles: SampleResults) -> bool:
    """Return whether an instrument reads it every day or so, as against a lab's samples."""
    if not len(values):
        return False
    is_sampled = values["sampled"][-1] in singles["sampled"]
    if np.median(values["readings"]) > _MOST_SAMPLES_A_DAY and not is_sampled:
        return True
    is_unbroken = len(values) == 1 or np.median(np.diff(values["sampled"])) <= 2
    is_of_instrument = variable.group in _SENSOR_GROUPS or variable.unit == "RFU"
    return bool(is_unbroken and is_of_instrument and not is_toxin(variable))
