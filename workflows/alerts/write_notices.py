"""Turn the changes to a site's alarms into a notice for each recipient."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection

from models.alerts.alarms import AlarmChange, Happened
from models.alerts.notices import Recipient
from models.days import now
from store import sites
from store.alerts import alarms, outbox, recipients
from store.alerts.recipients import Told
from store.sites import Site
from workflows.alerts.digest import write_digests
from workflows.alerts.keep_alarms import catch_up
from workflows.alerts.notice_text import alarm_notice
from workflows.alerts.recipients import first_list, second_list
from workflows.alerts.reminders import chase_alarms
from workflows.alerts.status_cache import remembered_status
from workflows.home import Home
from workflows.sites import changing_sites


def write_notices(home: Home) -> None:
    """Write every notice that is due: of alarms, to new recipients, as reminders and as digests."""
    catch_up(home)
    chase_alarms(home)
    write_alarm_notices(home)
    with home.engine.connect() as db:
        with_newcomers = [site for site in sites.all_sites(db) if _newcomers(home, db, site)]
    for site in with_newcomers:
        _write(home, site)
    write_digests(home)


def write_alarm_notices(home: Home) -> None:
    """Write a notice for each site with news in the outbox. It is quick where there is none."""
    with home.engine.connect() as db:
        waiting = outbox.news_waiting_since(db)
        with_news = [sites.site_by_id(db, key) for key in waiting]
    for site in filter(None, with_news):
        _write(home, site)


def _write(home: Home, site: Site) -> None:
    remembered_status(home, site)  # worked out now, so that the lock is held briefly
    # An archived site still tells that its alarms have ended, and a removed one tells nothing.
    with changing_sites(home) as db:
        if not (current := sites.site_by_id(db, site.id)):
            return
        site = current
        site_status, news = remembered_status(home, site), outbox.take_news(db, site)

        def tell(to: Sequence[Recipient], changes: Sequence[AlarmChange]) -> None:
            if to and changes:
                outbox.add_notice(db, site, alarm_notice(home.settings, site_status, changes), to)

        first, newcomers = first_list(home, db, site), _newcomers(home, db, site)
        for_first = [change for change in news if change.happened is not Happened.ESCALATED]
        tell([recipient for recipient in first if recipient not in newcomers], for_first)
        tell(second_list(home, db, site), [change for change in news if _is_for_second(change)])
        named = {change.alarm.id for change in for_first}
        in_force = [
            AlarmChange(Happened.UPDATED, alarm, f"{alarm.headline}.")
            for alarm in site_status.active
            if not (alarm.is_quiet or alarm.id in named)
        ]
        tell(newcomers, [*for_first, *in_force])
        for recipient in newcomers:
            recipients.set_told(db, site, recipient, Told())
        for alarm in alarms.live(db, site):
            if alarm.id in named and not (alarm.told_at or alarm.ended):
                alarms.put(db, site, replace(alarm, told_at=now()))


def _newcomers(home: Home, db: Connection, site: Site) -> list[Recipient]:
    told = recipients.told_of(db, site)
    return [recipient for recipient in first_list(home, db, site) if recipient not in told]


def _is_for_second(change: AlarmChange) -> bool:
    """Return whether the second list hears of it: when nobody answers, and when that alarm ends."""
    if change.happened is Happened.ENDED:
        return change.alarm.reminders > 1 or change.alarm.is_overdue_told
    return change.happened in (Happened.ESCALATED, Happened.OVERDUE)
