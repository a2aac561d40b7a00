"""Log what was done to the lake and its sensors."""

from models.errors import BloomwheelError, NotFoundError
from store.data import annotations
from store.data.annotations import Event as Event
from workflows.home import Home
from workflows.sites import read_site, write_site
from workflows.typed_values import parse_note, parse_past_day

CLEANING, PROBE_SWAP, ALGAECIDE = "cleaning", "probe swap", "algaecide treatment"
# Each with its letter on the charts.
TREATMENTS = {ALGAECIDE: "A", "carbon dose": "D", "change of intake": "I"}
EVENT_KINDS = {CLEANING: "C", PROBE_SWAP: "P", **TREATMENTS}


def events_of(home: Home, site_name: str) -> list[Event]:
    """In order of day."""
    with read_site(home, site_name) as (db, site):
        return annotations.events_of(db, site)


def log_event(home: Home, site_name: str, kind: str, day: str, note: str, author: str = "") -> None:
    if kind not in EVENT_KINDS:
        raise BloomwheelError(f"An event is one of: {', '.join(EVENT_KINDS)}.")
    event_day = parse_past_day(day, "The day")
    note = parse_note(note)
    with write_site(home, site_name) as (db, site):
        annotations.add(
            db, annotations.events, site, kind=kind, day=event_day, note=note, author=author
        )


def remove_event(home: Home, site_name: str, key: int) -> None:
    with write_site(home, site_name) as (db, site):
        if not annotations.undo(db, annotations.events, site, key):
            raise NotFoundError("That event has already been removed.")
