"""Merge two variables that are one thing, and point out likely pairs."""

from dataclasses import dataclass, replace
from datetime import datetime
from itertools import combinations, pairwise

import numpy as np
from sqlalchemy import Connection

from ingest.values.mapping import KnownVariable
from ingest.values.sampling import ENOUGH_DAYS, sampling_of_values
from models.alerts.levels import levels_for, with_distinct_names
from models.arrays import Ints
from models.daily_values import Contribution
from models.errors import BloomwheelError, NotFoundError
from models.import_choices import Sampling
from models.measures.counterparts import converted, quantity_of
from models.measures.finished_water import is_finished
from models.measures.units import convert, converts
from models.record import Variable
from models.site_log import Kind
from store import site_log
from store.alerts import alarms, levels
from store.alerts.levels import LevelOrigin, moved_to
from store.data import exclusions, imports, records
from store.data.derived import derived_of
from store.forecast import versions
from store.sites import Site
from workflows.data.import_effect import known_variables
from workflows.data.import_log import rebuild
from workflows.home import Home
from workflows.site_log import logging_levels
from workflows.sites import read_site, require_real, write_site

_MOST_PAIRS = 10

_EVERY_DAY = -(10**6), 10**6
_NO_DAYS = np.empty(0, np.int64)


@dataclass(frozen=True)
class VariablePair:
    source: Variable
    target: Variable  # the one that stays
    differing_days: int  # on which both have a value, and not the same


def likely_pairs(home: Home, site_name: str) -> list[VariablePair]:
    """Return variables that measure the same thing in the same way, and seldom on the same day."""
    with read_site(home, site_name) as (db, site):
        known, in_use = _unmerged(db, site), _in_use(db, site)
    found = []
    for pair in combinations(known.values(), 2):
        target, source = sorted(pair, key=lambda each: each.variable.name not in in_use)
        if quantity_of(source.variable) != quantity_of(target.variable):
            continue
        is_logged = {
            sampling_of_values(each.values) in (Sampling.LOGGER, Sampling.DAILY) for each in pair
        }
        if _can_merge(source.variable, target.variable) and len(is_logged) == 1:
            found.append(_pair(source, target))
    return [each for each in found if each.differing_days < ENOUGH_DAYS][:_MOST_PAIRS]


def pairs_for(home: Home, site_name: str, name: str) -> list[VariablePair]:
    """Return every variable that this one could be merged into, likeliest first."""
    with read_site(home, site_name) as (db, site):
        known = _unmerged(db, site)
    source = known.pop(name, None)
    if source is None:
        return []
    fitting = [each for each in known.values() if _can_merge(source.variable, each.variable)]
    fitting.sort(key=lambda each: quantity_of(each.variable) != quantity_of(source.variable))
    return [_pair(source, each) for each in fitting]


def merge(home: Home, site_name: str, source_name: str, target_name: str, author: str = "") -> None:
    """Give the source's values, exclusions, levels and alarms to the target."""
    with write_site(home, site_name) as (db, site):
        require_real(site)
        keys = records.variables_of(db, site)
        source, target = (_named(keys, name) for name in (source_name, target_name))
        if source == target or not _can_merge(source, target):
            raise BloomwheelError(f"{source.title} cannot be merged into {target.title}.")
        if source.name in _in_use(db, site):
            raise BloomwheelError(
                f"{source.label} is forecast here, or is part of a total. Merge the other into it."
            )
        moved, staying = (imports.contributions_to(db, keys[each]) for each in (source, target))
        moved_ids, staying_ids = ({_import_of(c) for _, c in each} for each in (moved, staying))
        if moved_ids & staying_ids:
            raise BloomwheelError(
                f"{source.label} and {target.label} stand side by side in one file, so they are "
                "two measurements. If they are not, undo that import first."
            )
        good_days = _move_values(db, site, source, target)
        records.mark_merged(db, site, keys[source], source.name, target.name)
        _move_exclusions(db, site, source, target, good_days)
        rebuild(db, site, target, keys[target])
        with logging_levels(db, [site], author):
            _move_levels(db, site, source, target)
        _move_alarms(db, site, source, target)
        site_log.note(
            db, site, Kind.NOTED, author, f"{source.title} was merged into {target.title}."
        )


def _move_values(db: Connection, site: Site, source: Variable, target: Variable) -> Ints:
    """Give the target both sides' values. Return the days on which either has one not excluded.

    On such a day the other side's excluded value is dropped, or it could replace the good one.
    """
    keys, record = (
        records.variables_of(db, site),
        records.load_record(db, site, source.name, target.name),
    )
    good = {
        side: record[side.name].sampled if side.name in record else _NO_DAYS
        for side in (source, target)
    }
    good_days = np.union1d(good[source], good[target])
    given_by = []
    for side in source, target:
        with_readings = imports.contributions_to(db, keys[side], _EVERY_DAY)
        logged = {_import_of(given): given.logged for _, given in with_readings}
        for columns, given in imports.contributions_to(db, keys[side]):
            whole = replace(given, logged=logged.get(_import_of(given)))
            days = np.setdiff1d(whole.values["sampled"], np.setdiff1d(good_days, good[side]))
            if len(days):
                given_by.append((columns, in_unit(whole.on_days(days), side.unit, target.unit)))
        imports.remove_contributions(db, keys[side])
    for columns, given in given_by:
        imports.add_contribution(db, keys[target], _import_of(given), columns, given)
    return good_days


def _move_exclusions(
    db: Connection, site: Site, source: Variable, target: Variable, good_days: Ints
) -> None:
    """Keep each exclusion to the values that it was made for, by cutting out the good days."""
    for exclusion in exclusions.exclusions_of(db, site, with_undone=True):
        if exclusion.variable not in (source.name, target.name):
            continue
        cuts = [
            day for day in good_days.tolist() if exclusion.covers(day) and not exclusion.undone_at
        ]
        spans = pairwise([exclusion.first_day - 1, *cuts, exclusion.last_day + 1])
        moved = replace(exclusion, variable=target.name)
        pieces = [replace(moved, first_day=a + 1, last_day=b - 1) for a, b in spans if b - a > 1]
        exclusions.move(db, pieces[0] if pieces else moved)
        for piece in pieces[1:]:
            exclusions.add(db, site, piece)
        if not pieces:
            exclusions.undo(db, site, exclusion.id)


def _move_levels(db: Connection, site: Site, source: Variable, target: Variable) -> None:
    """Move the site's own levels. Its lake's follow a merged variable by themselves."""
    own = levels.own_levels_of(db, site)
    if moved := [moved_to(target, level) for level in levels_for(source.name, own)]:
        staying = levels_for(target.name, levels.levels_of(db, site))
        taken = {level.threshold for level in staying}
        gained = [level for level in moved if level.threshold not in taken]
        rest = {e: o for e, o in own.items() if e.variable not in (source.name, target.name)}
        joined = dict.fromkeys(with_distinct_names([*staying, *gained]), LevelOrigin.TYPED)
        levels.replace_levels(db, site, rest | joined)


def _move_alarms(db: Connection, site: Site, source: Variable, target: Variable) -> None:
    for alarm in alarms.live(db, site, or_ended_since=datetime.min):
        if alarm.variable == source:
            results = tuple(
                replace(result, value=converted(result.value, source.unit, target.unit))
                for result in alarm.results
            )
            level = moved_to(target, alarm.level)
            alarms.put(db, site, replace(alarm, variable=target, level=level, results=results))


def in_unit(given: Contribution, source: str, target: str) -> Contribution:
    values, results = given.values.copy(), given.results.copy()
    for each in (values, results):
        each["value"] = convert(each["value"], source, target)
    at_depths = convert(np.array([value for _, _, value in given.profile]), source, target).tolist()
    profile = tuple(
        (*place[:2], value) for place, value in zip(given.profile, at_depths, strict=True)
    )
    logged = given.logged and given.logged._replace(
        value=convert(given.logged.value, source, target)
    )
    return Contribution(values, given.flagged, profile, results, logged)


def _can_merge(source: Variable, target: Variable) -> bool:
    return converts(source.unit, target.unit) and is_finished(source) == is_finished(target)


def _import_of(given: Contribution) -> int:
    return int(given.values["import_id"][0])


def _named(keys: dict[Variable, int], name: str) -> Variable:
    for variable in keys:
        if variable.name == name:
            return variable
    raise NotFoundError(f'This site has no variable "{name:.80}". It may have been merged already.')


def _unmerged(db: Connection, site: Site) -> dict[str, KnownVariable]:
    return {each.variable.name: each for each in known_variables(db, site) if not each.merged_into}


def _in_use(db: Connection, site: Site) -> set[str]:
    """Return the variables that are forecast, or that others are derived from."""
    parts = {part for each in derived_of(db, site) for part in each.parts}
    return parts | {each.target for each in versions.current_versions(db, site)}


def _pair(source: KnownVariable, target: KnownVariable) -> VariablePair:
    ours, theirs = target.on_shared_days(source.values, source.variable.unit)
    return VariablePair(source.variable, target.variable, int((~np.isclose(ours, theirs)).sum()))
