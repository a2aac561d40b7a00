"""Read a site's log, and add what people decide, note and do to the lake."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from sqlalchemy import Connection

from models import words
from models.alerts.level_changes import level_changes
from models.days import now
from models.errors import BloomwheelError, NotFoundError
from models.site_log import EVENTS, Entry, Event, Kind
from store import site_log, sites
from store.alerts import levels
from store.data import records
from store.schema import LAST_ID
from store.sites import Site, mark_changed
from workflows.home import Home
from workflows.sites import read_site, write_site
from workflows.typed_values import parse_name, parse_past_day, parse_text

FIRST_PAGE, PAGE = 10, 40
# What a person can add, besides the `EVENTS`.
WRITTEN = {"note": Kind.NOTED, "decision": Kind.DECIDED}
WITHDRAWABLE = (Kind.EVENT, Kind.NOTED)


def log_page(
    home: Home, site_name: str, before: int | None = None
) -> tuple[list[Entry], int | None]:
    """Return the newest entries before the one numbered, and the number for the next page."""
    size = PAGE if before else FIRST_PAGE
    with read_site(home, site_name) as (db, site):
        entries = site_log.newest(db, site, size + 1, before and min(before, LAST_ID))
    return with_recipients_joined(entries[:size]), entries[size - 1].id if entries[size:] else None


def with_recipients_joined(entries: list[Entry]) -> list[Entry]:
    """Make one entry of a notice that went to several recipients."""

    groups: list[list[Entry]] = []
    for entry in entries:
        last = groups[-1] if groups else []
        if last and all(_is_same_notice(entry, other) for other in last):
            last.append(entry)
        else:
            groups.append([entry])
    return [
        replace(group[0], text=words.listed(sorted(entry.text for entry in group), len(group)))
        for group in groups
    ]


def _is_same_notice(one: Entry, other: Entry) -> bool:
    is_sent = one.kind is Kind.SENT and other.kind is Kind.SENT
    return is_sent and one.topic == other.topic and one.text != other.text


def described(entry: Entry) -> str:
    """Return an entry as a sentence or two."""
    if entry.kind is Kind.EVENT:
        what = words.capital(f"{entry.topic} on {words.day_name(entry.day or 0)}")
        return f"{what}: “{entry.text}”" if entry.text else what
    if entry.kind in (Kind.SENT, Kind.NOT_SENT):
        return f"{entry.topic}. {'Sent' if entry.kind is Kind.SENT else 'Not sent'} to {entry.text}"
    if entry.issued_id and entry.kind in (Kind.DECIDED, Kind.RECOMMENDED):
        return f"On forecast {entry.issued_id}: “{entry.text}”"
    return entry.text


def events_of(home: Home, site_name: str) -> list[Event]:
    """Return what was done to the lake and its sensors, in order of day."""
    with read_site(home, site_name) as (db, site):
        return site_log.events_of(db, site)


def add_entry(home: Home, site_name: str, what: str, day: str, text: str, author: str) -> None:
    """Log a note, a decision or one of the `EVENTS`. Only an event has a `day` of its own."""
    author = parse_name(author)
    if what in WRITTEN:
        entry = Entry(now(), WRITTEN[what], author, parse_text(text, f"the {what}"))
    elif what in EVENTS:
        text = text.strip() and parse_text(text, "a note")
        entry = Entry(now(), Kind.EVENT, author, text, what, parse_past_day(day, "The day"))
    else:
        raise BloomwheelError(f"Choose what to log: {', '.join([*WRITTEN, *EVENTS])}.")
    with write_site(home, site_name) as (db, site):
        mark_changed(db, site)
        site_log.add(db, site.id, entry)


def withdraw_entry(home: Home, site_name: str, key: int) -> None:
    """Strike out a note or an event that was logged by mistake. It stays in the log."""
    with write_site(home, site_name) as (db, site):
        mark_changed(db, site)
        if not (0 < key <= LAST_ID and site_log.withdraw(db, site, key, WITHDRAWABLE)):
            raise NotFoundError("That entry has already been withdrawn.")


@contextmanager
def logging_levels(db: Connection, affected: Sequence[Site], author: str) -> Iterator[None]:
    """Log how the block changes the levels in force at some sites, with their old values."""
    before = [levels.levels_of(db, site) for site in affected]
    yield
    for old, key in zip(before, (site.id for site in affected), strict=True):
        if site := sites.site_by_id(db, key):
            labels = {each.name: each.label for each in records.every_variable_of(db, site)}
            for change in level_changes(old, levels.levels_of(db, site), labels):
                site_log.note(db, site, Kind.LEVELS, author, change)
