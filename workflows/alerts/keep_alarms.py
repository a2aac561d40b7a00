"""Keep each site's stored alarms true, and put what changes into its log and the outbox."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import timedelta

from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from models.alerts.alarm_rules import work_out_alarms
from models.alerts.alarms import AlarmChange, EndedBy, Ending, Happened, Signed
from models.alerts.results import SLOW_LAB_DAYS
from models.days import now, today
from models.errors import DatabaseDownError
from models.site_log import Kind
from store import site_log, sites
from store.alerts import alarms, outbox
from store.database import writing
from store.sites import Site
from workflows.alerts.alarm_facts import facts_at
from workflows.consent import Person, WouldEndAlarms
from workflows.home import Home

_LOGGED_AS = {
    Happened.RAISED: Kind.ALARM,
    Happened.NEW_RESULT: Kind.ALARM,
    Happened.UNSUPPORTED: Kind.ALARM,
    Happened.OVERDUE: Kind.ALARM,
    Happened.ENDED: Kind.ENDED,
}
_HOLDS = "The alarm holds until a later result or a person ends it."


def keep_alarms(home: Home, db: Connection, names: Iterable[str], person: Person | None) -> None:
    """Work out the alarms of some sites, inside the transaction that has changed them.

    Raises `WouldEndAlarms` where the `person` who made the change would end one unawares.
    """
    on, by_site = today(), {}
    named = filter(None, (sites.find_site(db, name) for name in names))
    for site in (site for site in named if not site.archived_at):
        # Those that ended lately know which results have been told.
        earlier = alarms.live(db, site, or_ended_since=now() - timedelta(SLOW_LAB_DAYS + 1))
        by_site[site] = work_out_alarms(earlier, facts_at(home, db, site, earlier, on))
    if person:
        at_stake = {site.name: list(filter(_needs_consent, own)) for site, own in by_site.items()}
        if not all(person.has_agreed_to(change) for own in at_stake.values() for change in own):
            raise WouldEndAlarms({name: own for name, own in at_stake.items() if own})
    for site, changes in by_site.items():
        if person:
            changes = [_ended_by(person, c) if _needs_consent(c) else c for c in changes]
        record_changes(db, site, changes, person.name if person else "")
        alarms.mark_worked_out(db, site, on)
    # Ending an alarm can leave room for another, such as one for a toxin that now has no level.
    if person and (freed := [name for name, own in at_stake.items() if own]):
        keep_alarms(home, db, freed, None)


def catch_up(home: Home, only: str | None = None) -> list[str]:
    """Work out the alarms that no write has: after midnight, an upgrade or a neighbour's sample.

    Returns the names of the sites for which that failed.
    """
    with home.engine.connect() as db:
        behind = [name for name in alarms.sites_to_work_out(db, today()) if only in (None, name)]
    failed = []
    for name in behind:
        try:
            with writing(home.engine) as db:
                if name in alarms.sites_to_work_out(db, today()):
                    keep_alarms(home, db, [name], None)
        except SQLAlchemyError:
            raise
        except Exception as error:
            if not isinstance(error, DatabaseDownError):
                logging.getLogger(__name__).exception("No alarms for %s", name)
            failed.append(name)
    return failed


def record_changes(db: Connection, site: Site, changes: Sequence[AlarmChange], author: str) -> None:
    """Store each change to an alarm, with its entry in the log and its place in the outbox."""
    news, new_ids = [], dict[object, int]()
    for change in changes:
        # A late result raises an alarm and ends it in one go, before it has an id.
        alarm, which = change.alarm, (change.alarm.level, change.alarm.cause)
        stored = alarms.put(db, site, replace(alarm, id=alarm.id or new_ids.get(which, 0)))
        if not alarm.id:
            new_ids[which] = stored.id
        text = f"{change.text} {_HOLDS}" if change.happened is Happened.UNSUPPORTED else change.text
        if kind := _LOGGED_AS.get(change.happened):
            is_own = stored.ended and stored.ended.by is EndedBy.PERSON
            site_log.note(db, site, kind, author if is_own else "", text, stored.id)
        is_carried_on = stored.ended and stored.ended.by is EndedBy.ANOTHER_ALARM
        if change.happened is not Happened.UPDATED and not (stored.is_quiet or is_carried_on):
            news.append(AlarmChange(change.happened, stored, text))
    if news:
        outbox.add_news(db, site, news)


def _needs_consent(change: AlarmChange) -> bool:
    if change.happened is Happened.ENDED and change.alarm.ended and change.alarm.id:
        return change.alarm.ended.by is not EndedBy.ANOTHER_ALARM
    return change.happened is Happened.UNSUPPORTED


def _ended_by(person: Person, change: AlarmChange) -> AlarmChange:
    alarm = change.alarm
    why = alarm.ended.why if alarm.ended else alarm.unsupported
    over = replace(
        alarm,
        unsupported="",
        ended=Ending(now(), EndedBy.PERSON, why),
        acknowledged=alarm.acknowledged or Signed(now(), person.name),
    )
    text = f"{change.text} {person.name} gave this reason: “{person.reason}”"
    return AlarmChange(Happened.ENDED, over, text)
