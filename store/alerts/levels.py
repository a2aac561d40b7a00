"""Alert levels: a lake's, which its sites follow by reference, and each site's own."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, fields, replace
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, Select, Table, delete, insert, select

from models.alerts.levels import AlertLevel
from models.measures.counterparts import converted, counterparts
from models.record import Variable
from store.data.records import every_variable_of
from store.data.variables import merged_variables_of
from store.lakes import put_variables, variables_of_lake
from store.schema import alert_levels, lake_levels
from store.sites import Site, mark_changed, sites_of_lake


class LevelOrigin(StrEnum):
    """Where a site's own level came from."""

    TYPED = ""
    KEPT = "kept"  # from a lake that the site left. It gives way to the levels of the next.
    UNREVIEWED = "unreviewed"  # stored by version 0.2.0, which did not tell those two apart


def levels_of(db: Connection, site: Site) -> tuple[AlertLevel, ...]:
    """Return those in force at a site. On a variable, its own take the place of its lake's."""
    own, inherited = own_levels_of(db, site), from_lake(db, site)
    differing = {level.variable for level, origin in own.items() if origin is not LevelOrigin.KEPT}
    followed = [level for at_site in inherited.values() for level in at_site]
    followed = [level for level in followed if level.variable not in differing]
    replaced = {level.variable for level in followed}
    kept = [level for level in own if level.variable not in replaced]
    return tuple(sorted({*kept, *followed}, key=lambda e: (e.variable, e.threshold, e.name)))


def own_levels_of(db: Connection, site: Site) -> dict[AlertLevel, LevelOrigin]:
    own = _levels_in(alert_levels, site_id=site.id).add_columns(alert_levels.c.origin)
    return {AlertLevel(*row[:-1]): LevelOrigin(row.origin) for row in db.execute(own)}


def levels_of_lake(db: Connection, lake_id: int | None) -> tuple[AlertLevel, ...]:
    if lake_id is None:
        return ()
    return tuple(AlertLevel(*row) for row in db.execute(_levels_in(lake_levels, lake_id=lake_id)))


def from_lake(db: Connection, site: Site) -> dict[AlertLevel, list[AlertLevel]]:
    """Return each of the lake's levels as it applies at a site, in the site's names and units.

    Its list is empty where the site has nothing that it can be judged on.
    """
    if not (levels := levels_of_lake(db, site.lake_id)):
        return {}
    of_lake = variables_of_lake(db, site.lake_id)
    held, merged = every_variable_of(db, site), merged_variables_of(db, site)
    own = {name: counterparts(variable, held, merged) for name, variable in of_lake.items()}
    return {level: [moved_to(v, level) for v in own.get(level.variable, [])] for level in levels}


def moved_to(variable: Variable, level: AlertLevel) -> AlertLevel:
    """Return a level on another variable, in its unit."""
    threshold = converted(level.threshold, level.unit, variable.unit)
    return replace(level, variable=variable.name, unit=variable.unit, threshold=threshold)


def replace_levels(db: Connection, site: Site, levels: Mapping[AlertLevel, LevelOrigin]) -> None:
    mark_changed(db, site)
    db.execute(delete(alert_levels).filter_by(site_id=site.id))
    for level, origin in levels.items():
        db.execute(insert(alert_levels).values(site_id=site.id, origin=origin, **asdict(level)))


def replace_levels_of_lake(
    db: Connection, lake_id: int, levels: Iterable[AlertLevel], variables: Mapping[str, Variable]
) -> None:
    """Store a lake's levels. `variables` holds the one that each is on."""
    for site in sites_of_lake(db, lake_id):
        mark_changed(db, site)
    db.execute(delete(lake_levels).filter_by(lake_id=lake_id))
    for level in levels:
        put_variables(db, lake_id, [variables[level.variable]])
        db.execute(insert(lake_levels).values(lake_id=lake_id, **asdict(level)))


def _levels_in(table: Table, **owner: object) -> Select[*tuple[Any, ...]]:
    stored = select(*(table.c[field.name] for field in fields(AlertLevel))).filter_by(**owner)
    return stored.order_by("variable", "threshold")
