"""Alert levels. A site's own levels on a variable take the place of its lake's on that variable."""

from collections.abc import Iterable
from dataclasses import asdict, fields

from sqlalchemy import Connection, Table, delete, insert, select

from models.alerts.levels import AlertLevel
from store.schema import alert_levels, lake_levels
from store.sites import Site, mark_changed, sites_of_lake


def levels_of(db: Connection, site: Site) -> tuple[AlertLevel, ...]:
    """Those that are in force there."""
    own = own_levels_of(db, site)
    differing = {each.variable for each in own}
    inherited = (each for each in levels_of_lake(db, site.lake) if each.variable not in differing)
    return tuple(sorted((*own, *inherited), key=lambda each: (each.variable, each.threshold)))


def own_levels_of(db: Connection, site: Site) -> tuple[AlertLevel, ...]:
    return _read(db, alert_levels, site_id=site.id)


def levels_of_lake(db: Connection, lake: str | None) -> tuple[AlertLevel, ...]:
    return _read(db, lake_levels, lake=lake) if lake else ()


def replace_levels(db: Connection, site: Site, levels: Iterable[AlertLevel]) -> None:
    mark_changed(db, site)
    _replace(db, alert_levels, levels, site_id=site.id)


def replace_levels_of_lake(db: Connection, lake: str, levels: Iterable[AlertLevel]) -> None:
    for site in sites_of_lake(db, lake):
        mark_changed(db, site)
    _replace(db, lake_levels, levels, lake=lake)


def _read(db: Connection, table: Table, **owner: object) -> tuple[AlertLevel, ...]:
    stored = select(*(table.c[field.name] for field in fields(AlertLevel))).filter_by(**owner)
    return tuple(AlertLevel(*row) for row in db.execute(stored.order_by("variable", "threshold")))


def _replace(db: Connection, table: Table, levels: Iterable[AlertLevel], **owner: object) -> None:
    db.execute(delete(table).filter_by(**owner))
    for level in levels:
        db.execute(insert(table).values(**owner, **asdict(level)))
