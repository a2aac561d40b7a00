"""Each site's alert levels."""

from collections.abc import Iterable
from dataclasses import asdict, fields

from sqlalchemy import Connection, delete, insert, select

from models.alerts.levels import AlertLevel
from store.schema import alert_levels
from store.sites import Site, mark_changed

_FIELDS = [alert_levels.c[field.name] for field in fields(AlertLevel)]


def levels_of(db: Connection, site: Site) -> tuple[AlertLevel, ...]:
    stored = select(*_FIELDS).where(alert_levels.c.site_id == site.id)
    return tuple(AlertLevel(*row) for row in db.execute(stored.order_by("variable", "threshold")))


def replace_levels(db: Connection, site: Site, levels: Iterable[AlertLevel]) -> None:
    mark_changed(db, site)
    db.execute(delete(alert_levels).where(alert_levels.c.site_id == site.id))
    for level in levels:
        db.execute(insert(alert_levels).values(site_id=site.id, **asdict(level)))
