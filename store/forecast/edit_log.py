"""The append-only log of saved edits. Replaying a site's entries gives the edits in force."""

from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import Connection, func, insert, select

from models.forecast.edits import Edit
from models.json_keys import JsonFormat
from store.schema import edit_log, model_versions
from store.sites import Site, mark_changed


@dataclass(frozen=True)
class LogEntry:
    revision: int  # counts from 1 at each site
    version: int  # the number of the model version that was edited
    author: str
    saved_at: datetime
    reason: str
    edits: tuple[Edit, ...]
    descriptions: tuple[str, ...]  # each edit in words, which outlive the model version
    day: int
    unit: str
    before: dict[int, float]  # the forecast for `day`, by horizon
    after: dict[int, float]
    lowered: tuple[str, ...]  # the alert levels that it made less likely
    token: str = ""  # of the draft, so that a repeated save is known for one


_ENTRY = JsonFormat(LogEntry)


def entries_of(db: Connection, site: Site, forecast: int | None = None) -> tuple[LogEntry, ...]:
    """Return the log of one of the site's forecasts, or else of them all."""
    stored = select(edit_log.c.entry).where(edit_log.c.site_id == site.id).order_by("revision")
    entries = tuple(map(_ENTRY.from_plain, db.scalars(stored)))
    if forecast is None or not entries:
        return entries
    own = select(model_versions.c.number).filter_by(site_id=site.id, forecast=forecast)
    numbers = set(db.scalars(own))
    return tuple(entry for entry in entries if entry.version in numbers)


def append(db: Connection, site: Site, entry: LogEntry) -> LogEntry:
    """Add an entry to the log. It gets the site's next revision."""
    mark_changed(db, site)
    last = db.scalar(select(func.max(edit_log.c.revision)).filter_by(site_id=site.id))
    entry = replace(entry, revision=(last or 0) + 1)
    document = _ENTRY.to_plain(entry)
    db.execute(insert(edit_log).values(site_id=site.id, revision=entry.revision, entry=document))
    return entry
