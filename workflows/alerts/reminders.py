"""Chase the alarms that nobody has answered: send again, tell the second list, mark as overdue."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from sqlalchemy import Connection

from models import words
from models.alerts.alarms import Alarm, AlarmChange, Happened
from models.days import now
from models.errors import ConflictError, NotFoundError
from store import sites
from store.alerts import alarms, recipients
from store.sites import Site
from workflows.alerts.keep_alarms import record_changes
from workflows.consent import acting
from workflows.home import Home
from workflows.sites import write_site

_UNHURRIED = timedelta(days=1)  # the wait for an alarm that only says to prepare


def chase_alarms(home: Home) -> None:
    with home.engine.connect() as db:
        alarmed = alarms.sites_with_open_alarms(db)
        due = [site for site in sites.all_sites(db) if site.id in alarmed and _chasers(db, site)]
    for name in (site.name for site in due):  # which may be removed or archived meanwhile
        with (
            suppress(NotFoundError, ConflictError),
            acting(None),
            write_site(home, name) as (db, site),
        ):
            record_changes(db, site, _chasers(db, site), "")


def _chasers(db: Connection, site: Site) -> list[AlarmChange]:
    wait = timedelta(minutes=recipients.remind_minutes_of(db, site))
    is_open = (alarm for alarm in alarms.live(db, site) if not alarm.ended)
    return [change for alarm in is_open for change in _chase(alarm, wait, now())]


def _chase(alarm: Alarm, wait: timedelta, at: datetime) -> Iterator[AlarmChange]:
    if alarm.deadline and alarm.is_overdue(at) and not alarm.is_overdue_told:
        action = alarm.action.rstrip(".")
        text = f"{action}. It was due by {words.moment(alarm.deadline)}, and is not marked as done."
        yield AlarmChange(Happened.OVERDUE, replace(alarm, is_overdue_told=True), text)
        return
    if alarm.acknowledged or alarm.reminders >= 2 or not (alarm.told_at and alarm.raised_at):
        return
    if at - alarm.told_at >= (wait if alarm.is_urgent else max(wait, _UNHURRIED)):
        text = f"{alarm.headline}. It was raised on {words.moment(alarm.raised_at)}."
        chased = replace(alarm, told_at=at, reminders=alarm.reminders + 1)
        yield AlarmChange(
            Happened.ESCALATED if alarm.reminders else Happened.REMINDER, chased, text
        )
