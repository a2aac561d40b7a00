"""Exclude days of a variable, and log what was done to the lake and its sensors."""

from models.errors import BloomwheelError, NotFoundError
from store.data import annotations, records
from store.data.annotations import Event as Event
from store.data.annotations import Exclusion as Exclusion
from store.sites import mark_record_changed
from workflows.home import Home
from workflows.parsing import parse_past_day
from workflows.sites import read_site, write_site

CLEANING, PROBE_SWAP, ALGAECIDE = "cleaning", "probe swap", "algaecide treatment"
EVENT_KINDS = (CLEANING, PROBE_SWAP, ALGAECIDE)
MAX_NOTE = 500


def events_of(home: Home, site_name: str) -> list[Event]:
    """In order of day."""
    with read_site(home, site_name) as (db, site):
        return annotations.events_of(db, site)


def log_event(home: Home, site_name: str, kind: str, day: str, note: str, author: str = "") -> None:
    if kind not in EVENT_KINDS:
        raise BloomwheelError(f"An event is one of: {', '.join(EVENT_KINDS)}.")
    said = {
        "kind": kind,
        "day": parse_past_day(day, "The day"),
        "note": _note(note),
        "author": author,
    }
    with write_site(home, site_name) as (db, site):
        annotations.add(db, annotations.events, site, **said)


def remove_event(home: Home, site_name: str, key: int) -> None:
    with write_site(home, site_name) as (db, site):
        if not annotations.undo(db, annotations.events, site, key):
            raise NotFoundError("That event has already been removed.")


def exclusions_of(home: Home, site_name: str) -> list[Exclusion]:
    with read_site(home, site_name) as (db, site):
        return annotations.exclusions_of(db, site)


def exclude(
    home: Home, site_name: str, variable: str, first: str, last: str, reason: str, author: str = ""
) -> None:
    """Forecasts and training leave out these days of the variable until it is undone."""
    days = {
        "first_day": parse_past_day(first, "The first day"),
        "last_day": parse_past_day(last, "The last day"),
    }
    if days["first_day"] > days["last_day"]:
        raise BloomwheelError("The first day is after the last day.")
    if not (reason := _note(reason)):
        raise BloomwheelError("Give a reason, so that others know why these days are left out.")
    with write_site(home, site_name) as (db, site):
        if variable not in {each.name for each in records.variables_of(db, site)}:
            raise NotFoundError(f'This site has no variable "{variable:.80}".')
        said = {"variable": variable, "reason": reason, "author": author}
        annotations.add(db, annotations.exclusions, site, **said, **days)
        mark_record_changed(db, site)


def undo_exclusion(home: Home, site_name: str, key: int) -> None:
    with write_site(home, site_name) as (db, site):
        if not annotations.undo(db, annotations.exclusions, site, key):
            raise NotFoundError("That exclusion has already been undone.")
        mark_record_changed(db, site)


def _note(text: str) -> str:
    if len(text) > MAX_NOTE:
        raise BloomwheelError(f"Keep it to {MAX_NOTE} characters.")
    return " ".join(text.replace("\0", "").split())
