"""The outbox: news of alarms that waits for its notice, and each notice's deliveries."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any
from uuid import uuid4

from sqlalchemy import (
    JSON,
    Column,
    Connection,
    DateTime,
    ForeignKey,
    Integer,
    Row,
    String,
    Table,
    Text,
    delete,
    func,
    insert,
    select,
    update,
)

from models.alerts.alarms import AlarmChange
from models.alerts.notices import Channel, Notice, NoticeKind, Recipient
from models.alerts.site_status import Status
from models.days import now
from models.json_keys import JsonFormat
from models.site_log import Entry, Kind
from store import site_log
from store.schema import metadata, sites
from store.sites import Site

_CHANGES = JsonFormat(list[AlarmChange])

# These name no recipient, since the process that imports may not have the worker's settings.
alarm_news = Table(
    "alarm_news",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("site_id", ForeignKey("sites.id"), nullable=False),
    Column("stored_at", DateTime, nullable=False),
    Column("changes", JSON, nullable=False),
)

deliveries = Table(
    "deliveries",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("site_id", ForeignKey("sites.id"), nullable=False, index=True),
    Column("message_id", String, nullable=False),  # the same for all recipients of a notice
    Column("written_at", DateTime, nullable=False),
    Column("kind", String, nullable=False),
    Column("status", String, nullable=False),
    Column("subject", Text, nullable=False),
    Column("body", Text, nullable=False),
    Column("channel", String, nullable=False),
    Column("address", Text, nullable=False),
    Column("state", String, nullable=False, index=True),
    Column("attempts", Integer, nullable=False),
    Column("tried_at", DateTime),
    Column("reason", Text, nullable=False),
    sqlite_autoincrement=True,
)


class DeliveryState(StrEnum):
    WAITING = "waiting"
    SENDING = "sending"
    SENT = "sent"
    STOPPED = "stopped"


_OPEN = deliveries.c.state.in_([DeliveryState.WAITING, DeliveryState.SENDING])
_WITH_SITE = select(deliveries, sites.c.name.label("site")).join(sites)


@dataclass(frozen=True)
class Delivery:
    """One notice to one recipient."""

    id: int
    site_id: int
    message_id: str
    written_at: datetime
    notice: Notice
    recipient: Recipient
    state: DeliveryState
    attempts: int
    tried_at: datetime | None
    reason: str  # why it last failed, or was stopped

    @property
    def is_open(self) -> bool:
        return self.state in (DeliveryState.WAITING, DeliveryState.SENDING)

    @property
    def is_untried(self) -> bool:
        """Whether its next answer is only moments away."""
        return self.tried_at is None or self.state is DeliveryState.SENDING


def add_news(db: Connection, site: Site, changes: list[AlarmChange]) -> None:
    row = {"site_id": site.id, "stored_at": now(), "changes": _CHANGES.to_plain(changes)}
    db.execute(insert(alarm_news), row)


def take_news(db: Connection, site: Site) -> list[AlarmChange]:
    """Remove and return a site's news, oldest first. Add its notice in the same transaction."""
    own = select(alarm_news.c.changes).filter_by(site_id=site.id).order_by(alarm_news.c.id)
    news = [change for changes in db.scalars(own) for change in _CHANGES.from_plain(changes)]
    db.execute(delete(alarm_news).filter_by(site_id=site.id))
    return news


def news_waiting_since(db: Connection) -> dict[int, datetime]:
    """Return when each site's oldest news was stored, by the site's id."""
    oldest = select(alarm_news.c.site_id, func.min(alarm_news.c.stored_at))
    return dict(db.execute(oldest.group_by(alarm_news.c.site_id)).all())


def add_notice(db: Connection, site: Site, notice: Notice, to: Sequence[Recipient]) -> None:
    """Queue a notice. It waits behind the site's earlier ones, so those are tried again now."""
    hurry(db, [earlier for earlier in open_deliveries(db, site) if earlier.recipient in to])
    shared = {
        "site_id": site.id,
        "message_id": uuid4().hex,
        "written_at": now(),
        "kind": notice.kind,
        "status": notice.status,
        "subject": notice.subject,
        "body": notice.body,
        "state": DeliveryState.WAITING,
        "attempts": 0,
        "reason": "",
    }
    for recipient in to:
        db.execute(insert(deliveries), shared | vars(recipient))


def open_deliveries(db: Connection, site: Site | None = None) -> list[Delivery]:
    """Return the deliveries that are still owed, oldest first."""
    found = _WITH_SITE.where(_OPEN).order_by(deliveries.c.id)
    if site:
        found = found.where(deliveries.c.site_id == site.id)
    return list(map(_delivery, db.execute(found)))


def latest_deliveries(db: Connection, site: Site, most: int) -> list[Delivery]:
    own = _WITH_SITE.where(deliveries.c.site_id == site.id)
    return list(map(_delivery, db.execute(own.order_by(deliveries.c.id.desc()).limit(most))))


def claim(db: Connection, delivery: Delivery) -> bool:
    """Take a delivery to send. Return False if another sender has taken it since it was read."""
    unchanged = (_OPEN, deliveries.c.attempts == delivery.attempts)
    taken = update(deliveries).where(deliveries.c.id == delivery.id, *unchanged)
    values = {"state": DeliveryState.SENDING, "attempts": delivery.attempts + 1, "tried_at": now()}
    return db.execute(taken.values(values)).rowcount == 1


def mark_sent(db: Connection, delivery: Delivery) -> None:
    sent = update(deliveries).filter_by(id=delivery.id)
    if db.execute(sent.values(state=DeliveryState.SENT, tried_at=now(), reason="")).rowcount:
        _log(db, delivery, Kind.SENT)


def mark_failed(db: Connection, delivery: Delivery, reason: str) -> None:
    """Leave a delivery to be tried again. Only its first failure is logged."""
    failed = update(deliveries).filter_by(id=delivery.id).where(_OPEN)
    values = {"state": DeliveryState.WAITING, "tried_at": now(), "reason": reason}
    if db.execute(failed.values(values)).rowcount and not delivery.reason:
        _log(db, delivery, Kind.NOT_SENT, f"{reason.rstrip('.')}. It will be tried again.")


def stop(db: Connection, which: Iterable[Delivery], reason: str) -> None:
    for delivery in which:
        own = update(deliveries).filter_by(id=delivery.id).where(_OPEN)
        if db.execute(own.values(state=DeliveryState.STOPPED, reason=reason)).rowcount:
            _log(db, delivery, Kind.NOT_SENT, reason)


def _log(db: Connection, delivery: Delivery, kind: Kind, why: str = "") -> None:
    text = f"{delivery.recipient}. {why}" if why else str(delivery.recipient)
    site_log.add(db, delivery.site_id, Entry(now(), kind, "", text, delivery.notice.topic))


def hurry(db: Connection, which: Iterable[Delivery]) -> None:
    """End their wait after a failure."""
    chosen = update(deliveries).where(deliveries.c.id.in_([each.id for each in which]))
    db.execute(chosen.filter_by(state=DeliveryState.WAITING).values(tried_at=None))


def _delivery(row: Row[Any]) -> Delivery:
    return Delivery(
        id=row.id,
        site_id=row.site_id,
        message_id=row.message_id,
        written_at=row.written_at,
        notice=Notice(row.site, NoticeKind(row.kind), Status(row.status), row.subject, row.body),
        recipient=Recipient(Channel(row.channel), row.address),
        state=DeliveryState(row.state),
        attempts=row.attempts,
        tried_at=row.tried_at,
        reason=row.reason,
    )
