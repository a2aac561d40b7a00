"""Each site's alarms, and the state of the site that they were last worked out for."""

from dataclasses import replace
from datetime import datetime

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    ColumnElement,
    Connection,
    DateTime,
    ForeignKey,
    Table,
    func,
    insert,
    select,
    update,
)

from models.alerts.alarms import Alarm
from models.json_keys import JsonFormat
from store.schema import id_column, metadata, sites
from store.sites import Site, mark_changed

alarms = Table(
    "alarms",
    metadata,
    id_column(),
    Column("site_id", ForeignKey("sites.id"), nullable=False, index=True),
    Column("is_live", Boolean, nullable=False, index=True),  # listed, or shelved
    Column("ended_at", DateTime),
    Column("content", JSON, nullable=False),
)
_ALARM = JsonFormat(Alarm)


def put(db: Connection, site: Site, alarm: Alarm) -> Alarm:
    """Store an alarm. A new one, whose id is 0, is returned with its id."""
    mark_changed(db, site)
    values = {
        "is_live": alarm.is_listed or alarm.is_shelved,
        "ended_at": alarm.ended and alarm.ended.at,
        "content": _ALARM.to_plain(alarm),
    }
    if alarm.id:
        db.execute(update(alarms).filter_by(id=alarm.id).values(values))
        return alarm
    new = insert(alarms).values(site_id=site.id, **values)
    return replace(alarm, id=db.execute(new.returning(alarms.c.id)).scalar_one())


def live(db: Connection, site: Site, or_ended_since: datetime = datetime.max) -> list[Alarm]:
    """Return those that are listed or shelved, oldest first."""
    return _read(db, site, alarms.c.is_live | (alarms.c.ended_at >= or_ended_since))


def find(db: Connection, site: Site, key: int) -> Alarm | None:
    return next(iter(_read(db, site, alarms.c.id == key)), None)


def count_at(db: Connection, site: Site) -> int:
    return db.scalar(select(func.count()).select_from(alarms).filter_by(site_id=site.id)) or 0


def sites_with_open_alarms(db: Connection) -> set[int]:
    is_open = alarms.c.is_live & alarms.c.ended_at.is_(None)
    return set(db.scalars(select(alarms.c.site_id).where(is_open)))


def mark_worked_out(db: Connection, site: Site, on: int) -> None:
    own = update(sites).where(sites.c.id == site.id)
    db.execute(own.values(alarms_stamp=_stamp_on(on)))


def sites_to_work_out(db: Connection, on: int) -> list[str]:
    """Return the names of the sites that have changed, or whose day has, since they last were."""
    in_use = select(sites.c.name).where(sites.c.archived_at.is_(None))
    return list(db.scalars(in_use.where(sites.c.alarms_stamp != _stamp_on(on))))


def _stamp_on(day: int) -> ColumnElement[str]:
    return sites.c.stamp.concat(sites.c.record_stamp).concat(str(day))


def _read(db: Connection, site: Site, which: ColumnElement[bool]) -> list[Alarm]:
    own = select(alarms.c.id, alarms.c.content).where(alarms.c.site_id == site.id, which)
    rows = db.execute(own.order_by(alarms.c.id))
    return [replace(_ALARM.from_plain(row.content), id=row.id) for row in rows]
