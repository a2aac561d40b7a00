"""Acknowledge an alarm, mark its action as done, or end it with a reason."""

from collections.abc import Mapping
from dataclasses import replace
from enum import StrEnum

from sqlalchemy import Connection

from models import words
from models.alerts.alarms import Alarm, AlarmChange, EndedBy, Ending, Happened, Signed
from models.days import now
from models.errors import BloomwheelError, ConflictError, NotFoundError
from models.site_log import Kind
from store import site_log
from store.alerts import alarms
from store.schema import LAST_ID
from store.sites import Site
from workflows.alerts.keep_alarms import record_changes
from workflows.consent import acting
from workflows.home import Home
from workflows.sites import write_site
from workflows.typed_values import parse_name, parse_note


class Reply(StrEnum):
    ACKNOWLEDGE = "acknowledge"
    DONE = "done"
    END = "end"


def answer_alarms(
    home: Home, site_name: str, seen: Mapping[int, str | None], reply: str, author: str, note: str
) -> None:
    """Give one reply to some alarms, or to none of them if any is refused.

    `seen` holds each one's id, with its `Alarm.version` as the person saw it, if they saw it.
    """
    if reply not in Reply or not seen:
        raise BloomwheelError(f"Name an alarm, and reply with one of: {', '.join(Reply)}.")
    answer = Signed(now(), parse_name(author), parse_note(note))
    if reply == Reply.END and not answer.note:
        raise BloomwheelError("Give a reason for ending the alarm. Everyone will be told it.")
    with acting(None), write_site(home, site_name) as (db, site):
        for key, version in seen.items():
            alarm = alarms.find(db, site, key) if 0 < key <= LAST_ID else None
            if alarm is None:
                raise NotFoundError(f"{site.name} has no alarm {key}.")
            if version not in (None, alarm.version):
                raise ConflictError(
                    f"The alarm has changed since you opened the page: {alarm.headline}. "
                    f"{alarm.evidence} Read it, and answer again."
                )
            _answer(db, site, alarm, Reply(reply), answer)


def end_every_alarm(db: Connection, site: Site, author: str, reason: str) -> None:
    """End a site's open alarms, and shelve none, so that any that still stands can come back."""
    for alarm in alarms.live(db, site):
        if not alarm.ended:
            _end(db, site, replace(alarm, unsupported=reason), Signed(now(), author, reason))


def _answer(db: Connection, site: Site, alarm: Alarm, reply: Reply, answer: Signed) -> None:
    if reply is Reply.END:
        _end(db, site, alarm, answer)
        return
    is_done = reply is Reply.DONE
    first = alarm.done if is_done else alarm.acknowledged
    if first and is_done:
        # Two people may both have dosed carbon, so the second must know of the first.
        raise ConflictError(f"{first.author} marked that as done on {words.moment(first.at)}.")
    subject = alarm.action if is_done else alarm.headline
    text = f"{subject.rstrip('.')}. “{answer.note}”" if answer.note else subject
    site_log.note(
        db, site, Kind.DONE if is_done else Kind.ACKNOWLEDGED, answer.author, text, alarm.id
    )
    seen = alarm.acknowledged or (replace(answer, note="") if is_done else answer)
    alarms.put(db, site, replace(alarm, acknowledged=seen, done=answer if is_done else alarm.done))


def _end(db: Connection, site: Site, alarm: Alarm, answer: Signed) -> None:
    if alarm.ended:
        raise ConflictError(
            f"That alarm ended on {words.moment(alarm.ended.at)}. {alarm.ended.why}"
        )
    over = replace(
        alarm,
        ended=Ending(answer.at, EndedBy.PERSON, "It was ended by hand."),
        acknowledged=alarm.acknowledged or replace(answer, note=""),
        is_shelved=not alarm.unsupported,
        unsupported="",
    )
    text = f"{alarm.headline}. {answer.author} ended it by hand, with this reason: “{answer.note}”"
    record_changes(db, site, [AlarmChange(Happened.ENDED, over, text)], answer.author)
