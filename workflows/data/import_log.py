"""Store daily values as one import, list the imports, and undo one."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from uuid import uuid4

import numpy as np
from sqlalchemy import Connection

from ingest.values.batches import Batch
from ingest.values.daily_values import changes
from ingest.values.variables import adds_up
from models.alerts.active_levels import newly_reached
from models.daily_values import (
    DAILY,
    DailyValues,
    completions,
    current_values,
    replacements,
    with_versions,
)
from models.days import to_date, today
from models.errors import ConflictError, NotFoundError
from models.explain import words
from models.json_keys import JsonFormat, json_keys
from models.record import Variable
from store.alerts import levels, outbox
from store.data import imports, records
from store.data.imports import Import
from store.data.records import ValueHistory
from store.packing import pack
from store.sites import Site
from workflows.home import Home
from workflows.sites import read_site, require_real, write_site


@dataclass(frozen=True)
class File:
    name: str
    content: bytes

    @cached_property
    def sealed(self) -> tuple[str, bytes]:
        """Its hash, and its content packed for keeping."""
        return hashlib.sha256(self.content).hexdigest(), pack(self.content)


@json_keys("file variables first_day last_day new corrected left_out corrected_in id")
@dataclass(frozen=True)
class Imported:
    file: str
    variables: tuple[Variable, ...] = ()
    first_day: int = 0
    last_day: int = 0
    new: int = 0
    corrected: int = 0
    left_out: tuple[str, ...] = ()
    corrected_in: tuple[str, ...] = ()  # the names of those variables
    id: int | None = None  # None where nothing was stored

    @property
    def repeated(self) -> bool:
        return not self.variables

    def __str__(self) -> str:
        if self.repeated:
            return "imported before, so nothing changed"
        groups = words.listed(sorted({variable.group for variable in self.variables}), 9)
        return (
            f"{words.count(len(self.variables), 'variable')} ({groups}), "
            f"{to_date(self.first_day)} to {to_date(self.last_day)}, "
            f"{words.count(self.new, 'new value')}, {self.corrected:,} corrected"
        )


@dataclass(frozen=True)
class ImportListing:
    id: int
    imported: Imported
    imported_at: datetime
    author: str
    undone_at: datetime | None
    undone_by: str


_SUMMARY = JsonFormat(Imported)
_NO_HISTORY = ValueHistory(np.empty(0, DAILY), ())


def effect_of(db: Connection, site: Site, file_name: str, batches: Sequence[Batch]) -> Imported:
    return _effect(_histories_for(db, site, batches), file_name, batches)[0]


def _histories_for(
    db: Connection, site: Site, batches: Sequence[Batch]
) -> dict[Variable, ValueHistory]:
    return records.histories_of(db, site, *(batch.variable.name for batch in batches))


def _effect(
    stored: dict[Variable, ValueHistory], file_name: str, batches: Sequence[Batch]
) -> tuple[Imported, bool]:
    """What storing the batches would do, and whether that changes any history."""
    taken = {variable.name: variable for variable in stored}
    added, new, corrected = 0, 0, Counter[str]()
    for batch in batches:
        variable = batch.variable
        if taken.get(variable.name, variable) != variable:
            raise ConflictError(f"Another import has just added {variable.title}. Try again.")
        before = ValueHistory(current_values(stored.get(variable, _NO_HISTORY).values), ())
        after = _with(before, variable, (), batch.contribution.values).values
        added += len(after) - len(before.values)
        new += len(current_values(after)) - len(before.values) + int(completions(after).sum())
        corrected[variable.name] = len(replacements(after)[0])
    days = np.array([batch.contribution.values["sampled"][[0, -1]] for batch in batches])
    variables = tuple(batch.variable for batch in batches)
    done = Imported(
        file=file_name,
        variables=variables,
        first_day=int(days.min()),
        last_day=int(days.max()),
        new=new,
        corrected=corrected.total(),
        corrected_in=tuple(name for name, count in corrected.items() if count),
    )
    return done, added > 0


def store_batches(
    db: Connection,
    site: Site,
    file: File,
    batches: Sequence[Batch],
    digest: str | None,
    author: str,
    left_out: tuple[str, ...] = (),
) -> Imported:
    """Without a digest, it is a repeat when it changes no value.

    Every value is stored here, so this is where a result at an alert level enters the outbox.
    """
    stored = _histories_for(db, site, batches)
    done, has_news = _effect(stored, file.name, batches)
    if digest is None and not has_news:
        return Imported(file.name)
    done = replace(done, left_out=left_out)
    summary = _SUMMARY.to_plain(done)
    import_id = imports.add_import(
        db, site, file.name, file.sealed[1], digest or uuid4().hex, author, summary
    )
    keys, alert_levels, reached = records.variables_of(db, site), levels.levels_of(db, site), []
    for batch in batches:
        variable, values = batch.variable, batch.contribution.values.copy()
        values["import_id"], values["imported"] = import_id, today()
        key = keys.get(variable) or records.add_variable(db, site, variable)
        contribution = replace(batch.contribution, values=values)
        imports.add_contribution(db, key, import_id, batch.columns, contribution)
        history = _with(stored.get(variable, _NO_HISTORY), variable, batch.columns, values)
        records.put_history(db, key, history)
        reached += newly_reached(variable, history.values, import_id, alert_levels, today())
    if reached:
        outbox.add_results(db, site, reached)
    return replace(done, id=import_id)


def imports_of(home: Home, site_name: str) -> list[ImportListing]:
    """Newest first, with those that were undone."""
    with read_site(home, site_name) as (db, site):
        return list(map(_listed, imports.imports_of(db, site)))


def import_by_id(home: Home, site_name: str, import_id: int) -> ImportListing:
    with read_site(home, site_name) as (db, site):
        return _listed(_require_import(db, site, import_id))


def original_of(home: Home, site_name: str, import_id: int) -> File:
    with read_site(home, site_name) as (db, site):
        found = _require_import(db, site, import_id)
        return File(found.file_name, imports.original_of(db, found.id))


def undo_import(home: Home, site_name: str, import_id: int, author: str = "") -> None:
    """The record becomes what it would be had the other imports come in without this one."""
    with write_site(home, site_name) as (db, site):
        require_real(site)
        found = _require_import(db, site, import_id)
        if found.undone_at:
            raise ConflictError(f"The import of {found.file_name} is already undone.")
        by_key = {key: variable for variable, key in records.variables_of(db, site).items()}
        for key in imports.withdraw(db, site, import_id, author):
            history = _NO_HISTORY
            for columns, contribution in imports.contributions_to(db, key):
                history = _with(history, by_key[key], columns, contribution.values)
            if history is _NO_HISTORY:
                records.remove_variable(db, key)
            else:
                records.put_history(db, key, history)


def _with(
    history: ValueHistory, variable: Variable, columns: tuple[str, ...], values: DailyValues
) -> ValueHistory:
    added = changes(current_values(history.values), values, adds_up(variable))
    return ValueHistory(
        with_versions(history.values, added), tuple(sorted({*history.columns, *columns}))
    )


def _require_import(db: Connection, site: Site, import_id: int) -> Import:
    for each in imports.imports_of(db, site):
        if each.id == import_id:
            return each
    raise NotFoundError(f"{site.name} has no import {import_id}.")


def _listed(row: Import) -> ImportListing:
    done = _SUMMARY.from_plain(row.summary or {"file": row.file_name})
    return ImportListing(row.id, done, row.imported_at, row.author, row.undone_at, row.undone_by)
