"""Notices that have not arrived."""

from datetime import timedelta

from sqlalchemy import Connection

from models.alerts.notices import NoticeKind, Recipient
from store import sites
from store.alerts import outbox
from store.alerts.outbox import Delivery
from store.database import is_recent
from workflows.alerts.recipients import everyone_told_of
from workflows.home import Home

_STUCK_AFTER = timedelta(seconds=90)


def sites_owed_a_warning(home: Home, db: Connection) -> set[str]:
    notices = [each.notice for each in outbox.open_deliveries(db)]
    owed = {
        notice.site
        for notice in notices
        if notice.status.is_warning or notice.kind is NoticeKind.RESULT
    }
    return owed | set(_with_unwritten_notices(home, db, timedelta(0)))


def stuck_notices(home: Home, db: Connection) -> list[tuple[str, str]]:
    """Return the site and a sentence, for each recipient whose notices have failed or are late."""
    stuck: dict[tuple[str, Recipient], Delivery] = {}
    for each in outbox.open_deliveries(db):
        if each.reason or not is_recent(each.written_at, _STUCK_AFTER):
            stuck.setdefault((each.notice.site, each.recipient), each)
    found = [
        (site, f"A notice about {site} has not reached {recipient}. {each.reason}".strip())
        for (site, recipient), each in stuck.items()
    ]
    late = _with_unwritten_notices(home, db, _STUCK_AFTER)
    return found + [(site, f"A warning about {site} has not been sent.") for site in late]


def _with_unwritten_notices(home: Home, db: Connection, older_than: timedelta) -> list[str]:
    since = outbox.news_waiting_since(db)
    return [
        site.name
        for site in (sites.all_sites(db) if since else [])
        if site.id in since and not is_recent(since[site.id], older_than)
        if everyone_told_of(home, db, site)
    ]
