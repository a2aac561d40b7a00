"""Values that were corrected, excluded, or withdrawn by undoing their import."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum

import numpy as np
from sqlalchemy import Connection

from models import words
from models.daily_values import DailyValues, as_tuples, current_values, replacements, same_value
from models.forecast.inputs import MONTH
from models.forecast.neighbours import NEIGHBOURS
from models.record import Variable
from store import issued
from store.data import imports, records
from store.data.exclusions import Exclusion
from store.data.imports import Import
from store.data.lake_records import shared_with
from store.data.past_histories import PastHistory, past_histories_of
from store.forecast import versions
from store.issued import Issued
from store.sites import Site, neighbours_of
from workflows.home import Home
from workflows.sites import read_site

REACH_DAYS = 400  # no input looks further back than this


class CorrectedBy(StrEnum):
    """The audit export holds these values."""

    IMPORT = "corrected"
    UNDO = "import undone"
    EXCLUSION = "excluded"


@dataclass(frozen=True)
class Correction:
    key: int  # the id of the import or the exclusion
    by: CorrectedBy
    made_at: datetime
    author: str
    variable: Variable
    sampled: int
    old: float
    new: float | None  # None where the day has no value left
    old_qualifier: str
    new_qualifier: str
    neighbour: str = ""  # the site where it was made, if that is another

    @property
    def old_result(self) -> str:
        return words.result(self.old, self.old_qualifier, self.variable.unit, digits=6)

    @property
    def new_result(self) -> str:
        if self.new is None:
            return "excluded" if self.by is CorrectedBy.EXCLUSION else "withdrawn"
        return words.result(self.new, self.new_qualifier, self.variable.unit, digits=6)

    @property
    def label(self) -> str:
        return self.variable.label + (f" at {self.neighbour}" if self.neighbour else "")

    def __str__(self) -> str:
        return (
            f"{self.label}, {words.day_name(self.sampled)}: {self.old_result} → {self.new_result}"
        )


def corrections_of(home: Home, site_name: str) -> list[Correction]:
    with read_site(home, site_name) as (db, site):
        return read_corrections(db, site)


def read_corrections(db: Connection, site: Site) -> list[Correction]:
    """Return the corrections to a site's data and to what it reads of neighbours', oldest first."""
    found, shared = _made_at(db, site, site), shared_with(db, site)
    for other in neighbours_of(db, site):
        read = {each.name for each, source in shared.items() if source == other}
        read |= {each.target for each in versions.current_versions(db, site)}
        theirs = _made_at(db, other, site)
        found += [replace(e, neighbour=other.name) for e in theirs if e.variable.name in read]
    return sorted(found, key=lambda each: (each.made_at, each.key, each.variable.name))


def _made_at(db: Connection, site: Site, reader: Site) -> list[Correction]:
    """Return the corrections made at a site.

    Of withdrawn values, those that a forecast issued at the `reader` can have read.
    """
    by_id = {each.id: each for each in imports.imports_of(db, site)}
    first_read = {
        each.id: issued.first_day_issued(db, reader, each.imported_at, each.undone_at)
        for each in by_id.values()
        if each.undone_at
    }
    found: list[Correction] = []
    excluded = [
        (exclusion, day - REACH_DAYS)
        for exclusion in records.exclusions_in_force(db, site)
        if (day := issued.first_day_issued(db, reader, datetime.min, exclusion.made_at)) is not None
    ]
    for history in past_histories_of(db, site):
        for exclusion, since in excluded:
            if exclusion.variable == history.variable.name:
                found += _made_by_exclusion(history, exclusion, since)
        found += _made_by_imports(history, by_id)
        for undone, before in history.before_undo:
            if (day := first_read[undone.id]) is not None:
                found += _made_by_undo(history, undone, before, by_id, day - REACH_DAYS)
    return found


def by_cause(corrections: Iterable[Correction]) -> dict[tuple[int, CorrectedBy], list[Correction]]:
    """Group corrections by what made them, in the order given."""
    found: dict[tuple[int, CorrectedBy], list[Correction]] = {}
    for correction in corrections:
        found.setdefault((correction.key, correction.by), []).append(correction)
    return found


def corrected_since(forecast: Issued, corrections: Iterable[Correction]) -> list[Correction]:
    """Return later corrections of the values that a forecast showed, or of the past month's."""
    shown = (*forecast.briefing.inputs, *forecast.briefing.site_status.measured)
    latest = {each.variable.name: each.sampled for each in shown}
    targets = {summary.target for summary in forecast.summaries}

    def was_read(each: Correction) -> bool:
        name = each.variable.name
        read_as = NEIGHBOURS.name if each.neighbour and name in targets else name
        return read_as in latest and 0 <= latest[read_as] - each.sampled < MONTH

    return [
        correction
        for correction in corrections
        if correction.made_at >= forecast.issued_at and was_read(correction)
    ]


def _made_by_imports(history: PastHistory, by_id: dict[int, Import]) -> Iterator[Correction]:
    """Yield the corrections that imports made.

    Each import's are read from the history that it was written into.
    """
    for values in (*(before for _, before in history.before_undo), history.current):
        for old, new in zip(*map(as_tuples, replacements(values)), strict=True):
            made_by = by_id[new.import_id]
            if history.at(made_by.imported_at) is values:
                yield Correction(
                    key=made_by.id,
                    by=CorrectedBy.IMPORT,
                    made_at=made_by.imported_at,
                    author=made_by.author,
                    variable=history.variable,
                    sampled=new.sampled,
                    old=old.value,
                    new=new.value,
                    old_qualifier=old.qualifier,
                    new_qualifier=new.qualifier,
                )


def _made_by_exclusion(
    history: PastHistory, exclusion: Exclusion, since: int
) -> Iterator[Correction]:
    values = current_values(history.current)
    days = values["sampled"]
    is_covered = (days >= max(exclusion.first_day, since)) & (days <= exclusion.last_day)
    for old in as_tuples(values[is_covered]):
        yield Correction(
            key=exclusion.id,
            by=CorrectedBy.EXCLUSION,
            made_at=exclusion.made_at,
            author=exclusion.author,
            variable=history.variable,
            sampled=old.sampled,
            old=old.value,
            new=None,
            old_qualifier=old.qualifier,
            new_qualifier="",
        )


def _made_by_undo(
    history: PastHistory, undone: Import, before: DailyValues, by_id: dict[int, Import], since: int
) -> Iterator[Correction]:
    assert undone.undone_at is not None
    last = max(
        each.id for each in by_id.values() if each is undone or each.imported_at <= undone.undone_at
    )
    after = history.at(undone.undone_at)
    after = current_values(after[after["import_id"] <= last])
    before = current_values(before[before["sampled"] >= since])
    _, ours, theirs = np.intersect1d(before["sampled"], after["sampled"], return_indices=True)
    unchanged = ours[same_value(before[ours], after[theirs])]
    left = {each.sampled: each for each in as_tuples(after[theirs])}
    for old in as_tuples(np.delete(before, unchanged)):
        new = left.get(old.sampled)
        yield Correction(
            key=undone.id,
            by=CorrectedBy.UNDO,
            made_at=undone.undone_at,
            author=undone.undone_by,
            variable=history.variable,
            sampled=old.sampled,
            old=old.value,
            new=new.value if new else None,
            old_qualifier=old.qualifier,
            new_qualifier=new.qualifier if new else "",
        )
