"""Everything that was known, issued, decided, corrected and withdrawn, each at its own time."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from sqlalchemy import Connection

from models.days import start_of
from models.explain import words
from store import issued
from store.data import annotations, records
from store.forecast import edit_log
from store.sites import Site
from workflows.data.import_log import listings
from workflows.home import Home
from workflows.issued.corrections import by_cause, read_corrections
from workflows.sites import read_site

_CORRECTIONS_NAMED = 3


class Kind(StrEnum):
    """Entries of the same moment follow this order."""

    IMPORTED = "Imported"
    CORRECTED = "Corrected"
    WITHDRAWN = "Withdrawn"
    EXCLUDED = "Excluded"
    EVENT = "Event"
    EDITED = "Edited"
    ISSUED = "Issued"
    DECIDED = "Decided"


@dataclass(frozen=True)
class Entry:
    at: datetime
    kind: Kind
    author: str
    text: str
    import_id: int | None = None
    issued_id: int | None = None


def timeline_of(home: Home, name: str, first: int, last: int) -> list[Entry]:
    """What happened from the start of day `first` to the end of `last`, oldest first."""
    with read_site(home, name) as (db, site):
        entries = [
            *_of_imports(db, site),
            *_of_annotations(db, site),
            *_of_forecasts(db, site, first, last),
        ]
    start, end = start_of(first), start_of(last + 1)
    during = [each for each in entries if start <= each.at < end]
    return sorted(during, key=lambda each: (each.at, list(Kind).index(each.kind)))


def _of_imports(db: Connection, site: Site) -> Iterator[Entry]:
    changes = {
        cause: words.listed([str(each) for each in reversed(made)], _CORRECTIONS_NAMED)
        for cause, made in by_cause(read_corrections(db, site)).items()
    }
    for each in reversed(listings(db, site)):
        done, key = each.imported, each.id
        text = done.file if done.repeated else f"{done.file}: {done}"
        yield Entry(each.imported_at, Kind.IMPORTED, each.author, text, key)
        if corrected := changes.get((key, False)):
            yield Entry(each.imported_at, Kind.CORRECTED, each.author, corrected, key)
        if each.undone_at:
            undone = f"The import of {done.file} from {words.moment(each.imported_at)}"
            text = ". ".join(filter(None, [undone, changes.get((key, True))]))
            yield Entry(each.undone_at, Kind.WITHDRAWN, each.undone_by, text, key)


def _of_annotations(db: Connection, site: Site) -> Iterator[Entry]:
    labels = {each.name: each.label for each in records.every_variable_of(db, site)}
    for each in annotations.exclusions_of(db, site, with_undone=True):
        days = " to ".join(dict.fromkeys(map(words.day_name, (each.first_day, each.last_day))))
        text = f"{labels.get(each.variable, each.variable)}, {days}: “{each.reason}”"
        yield Entry(each.made_at, Kind.EXCLUDED, each.author, text)
        if each.undone_at:
            yield Entry(each.undone_at, Kind.WITHDRAWN, "", f"The exclusion of {text}")
    for event in annotations.events_of(db, site, with_undone=True):
        what = f"{event.kind} on {words.day_name(event.day)}"
        text = words.capital(f"{what}: “{event.note}”" if event.note else what)
        yield Entry(event.made_at, Kind.EVENT, event.author, text)
        if event.undone_at:
            yield Entry(event.undone_at, Kind.WITHDRAWN, "", f"The note of the {what}")


def _of_forecasts(db: Connection, site: Site, first: int, last: int) -> Iterator[Entry]:
    for edit in edit_log.entries_of(db, site):
        text = f"{'. '.join(edit.descriptions)}: “{edit.reason}”"
        yield Entry(edit.saved_at, Kind.EDITED, edit.author, text)
    for each in reversed(issued.listed_between(db, site, first, last)):
        text = f"Forecast {each.id}: {each.headline}"
        if each.recommendation:
            text += f". Recommendation: “{each.recommendation}”"
        yield Entry(each.issued_at, Kind.ISSUED, each.author, text, issued_id=each.id)
    for number, decisions in issued.decisions_at(db, site).items():
        for decision in decisions:
            text = f"On forecast {number}: “{decision.text}”"
            yield Entry(decision.noted_at, Kind.DECIDED, decision.author, text, issued_id=number)
