"""Merge two variables that are one thing, and point out likely pairs."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from sqlalchemy import Connection

from ingest.text.units import convert, converts
from ingest.values.mapping import KnownVariable, quantity_of
from ingest.values.sampling import ENOUGH_DAYS, sampling_of_values
from models.alerts.levels import AlertLevel, levels_for
from models.daily_values import Contribution
from models.errors import BloomwheelError, NotFoundError
from models.import_choices import Sampling
from models.record import Variable
from store.alerts import levels, outbox
from store.data import annotations, imports, records
from store.data.derived import derived_of
from store.forecast import versions
from store.sites import Site
from workflows.data.import_effect import known_variables
from workflows.data.import_log import reached_by, rebuild
from workflows.home import Home
from workflows.sites import read_site, require_real, write_site

_MOST_PAIRS = 10

_EVERY_DAY = -(10**6), 10**6


@dataclass(frozen=True)
class VariablePair:
    source: Variable
    target: Variable  # the one that stays
    differing_days: int  # on which both have a value, and not the same


def likely_pairs(home: Home, site_name: str) -> list[VariablePair]:
    """Variables that measure the same thing in the same way, and seldom on the same day."""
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
        if converts(source.variable.unit, target.variable.unit) and len(is_logged) == 1:
            found.append(_pair(source, target))
    return [each for each in found if each.differing_days < ENOUGH_DAYS][:_MOST_PAIRS]


def pairs_for(home: Home, site_name: str, name: str) -> list[VariablePair]:
    """Every variable that this one could be merged into, likeliest first."""
    with read_site(home, site_name) as (db, site):
        known = _unmerged(db, site)
    source = known.pop(name, None)
    if source is None:
        return []
    fitting = [
        each for each in known.values() if converts(source.variable.unit, each.variable.unit)
    ]
    fitting.sort(key=lambda each: quantity_of(each.variable) != quantity_of(source.variable))
    return [_pair(source, each) for each in fitting]


def merge(home: Home, site_name: str, source_name: str, target_name: str) -> None:
    """As if every import had given the source's values to the target. Its levels move too."""
    with write_site(home, site_name) as (db, site):
        require_real(site)
        keys = records.variables_of(db, site)
        source, target = (_named(keys, name) for name in (source_name, target_name))
        if source == target or not converts(source.unit, target.unit):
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
        with_readings = imports.contributions_to(db, keys[source], _EVERY_DAY)
        logged = {_import_of(given): given.logged for _, given in with_readings}
        imports.remove_contributions(db, keys[source])
        for columns, given in moved:
            whole = replace(given, logged=logged.get(_import_of(given)))
            converted = in_unit(whole, source.unit, target.unit)
            imports.add_contribution(db, keys[target], _import_of(given), columns, converted)
        records.mark_merged(db, site, keys[source], source.name, target.name)
        annotations.move_exclusions(db, site, source.name, target.name)
        stored = rebuild(db, site, target, keys[target])

        # Each side's results meet the other's levels for the first time.
        own, gained = _move_levels(db, site, source, target)
        reached = [
            each
            for import_ids, new_levels in ((moved_ids, own), (staying_ids, gained))
            for import_id in sorted(import_ids)
            for each in reached_by(target, stored, import_id, new_levels)
        ]
        if reached:
            outbox.add_results(db, site, reached)


def _move_levels(
    db: Connection, site: Site, source: Variable, target: Variable
) -> tuple[list[AlertLevel], list[AlertLevel]]:
    """The levels that only the target had, and those that it gains."""
    every = levels.levels_of(db, site)
    own, moved = levels_for(target.name, every), levels_for(source.name, every)
    thresholds = convert(np.array([each.threshold for each in moved]), source.unit, target.unit)
    moved = [
        replace(level, variable=target.name, unit=target.unit, threshold=float(f"{threshold:.9g}"))
        for level, threshold in zip(moved, thresholds, strict=True)
    ]
    shared = {each.threshold for each in own} & {each.threshold for each in moved}
    gained = [each for each in moved if each.threshold not in shared]
    if moved:
        rest = [
            e
            for e in levels.own_levels_of(db, site)
            if e.variable not in (source.name, target.name)
        ]
        levels.replace_levels(db, site, [*rest, *own, *gained])
    return [each for each in own if each.threshold not in shared], gained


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
    """The variables that are forecast, or that others are derived from."""
    parts = {part for each in derived_of(db, site) for part in each.parts}
    return parts | {each.target for each in versions.current_versions(db, site)}


def _pair(source: KnownVariable, target: KnownVariable) -> VariablePair:
    ours, theirs = target.on_shared_days(source.values, source.variable.unit)
    return VariablePair(source.variable, target.variable, int((~np.isclose(ours, theirs)).sum()))
