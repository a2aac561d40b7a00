"""A site's log, together with its imports, corrections, exclusions, edits and issued briefings."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from sqlalchemy import Connection

from models import words
from models.days import start_of
from models.site_log import Entry, Kind
from store import issued, site_log
from store.data import exclusions, records
from store.forecast import edit_log
from store.sites import Site
from workflows.data.import_log import listings
from workflows.home import Home
from workflows.issued.corrections import CorrectedBy, by_cause, read_corrections
from workflows.site_log import described, with_recipients_joined
from workflows.sites import read_site

_CORRECTIONS_NAMED = 3


def timeline_of(home: Home, name: str, first: int, last: int) -> list[Entry]:
    """Return what happened from the start of day `first` to the end of `last`, oldest first."""
    start, end = start_of(first), start_of(last + 1)
    with read_site(home, name) as (db, site):
        entries = [
            *_of_log(db, site, start, end),
            *_of_imports(db, site),
            *_of_exclusions(db, site),
            *_of_forecasts(db, site, first, last),
        ]
    during = [entry for entry in entries if start <= entry.at < end]
    return sorted(during, key=lambda each: (each.at, list(Kind).index(each.kind)))


def _of_imports(db: Connection, site: Site) -> Iterator[Entry]:
    changes = {
        cause: words.listed([str(each) for each in reversed(made)], _CORRECTIONS_NAMED)
        for cause, made in by_cause(read_corrections(db, site)).items()
    }
    for each in reversed(listings(db, site)):
        done, key = each.imported, each.id
        text = done.file if done.repeated else f"{done.file}: {done}"
        yield Entry(each.imported_at, Kind.IMPORTED, each.author, text, import_id=key)
        if corrected := changes.get((key, CorrectedBy.IMPORT)):
            yield Entry(each.imported_at, Kind.CORRECTED, each.author, corrected, import_id=key)
        if each.undone_at:
            undone = f"The import of {done.file} from {words.moment(each.imported_at)}"
            text = ". ".join(filter(None, [undone, changes.get((key, CorrectedBy.UNDO))]))
            yield Entry(each.undone_at, Kind.WITHDRAWN, each.undone_by, text, import_id=key)


def _of_exclusions(db: Connection, site: Site) -> Iterator[Entry]:
    labels = {each.name: each.label for each in records.every_variable_of(db, site)}
    for each in exclusions.exclusions_of(db, site, with_undone=True):
        days = " to ".join(dict.fromkeys(map(words.day_name, (each.first_day, each.last_day))))
        text = f"{labels.get(each.variable, each.variable)}, {days}: “{each.reason}”"
        yield Entry(each.made_at, Kind.EXCLUDED, each.author, text)
        if each.undone_at:
            yield Entry(each.undone_at, Kind.WITHDRAWN, "", f"The exclusion of {text}")


def _of_log(db: Connection, site: Site, start: datetime, end: datetime) -> Iterator[Entry]:
    for entry in with_recipients_joined(site_log.between(db, site, start, end)):
        yield replace(entry, text=described(entry))
        if entry.withdrawn_at:
            text = f"The entry of {words.moment(entry.at)}: {described(entry)}"
            yield Entry(entry.withdrawn_at, Kind.WITHDRAWN, "", text)


def _of_forecasts(db: Connection, site: Site, first: int, last: int) -> Iterator[Entry]:
    for edit in edit_log.entries_of(db, site):
        text = f"{'. '.join(edit.descriptions)}: “{edit.reason}”"
        yield Entry(edit.saved_at, Kind.EDITED, edit.author, text)
    for each in reversed(issued.listed_between(db, site, first, last)):
        text = f"Forecast {each.id}: {each.headline}"
        yield Entry(each.issued_at, Kind.ISSUED, each.author, text, issued_id=each.id)
