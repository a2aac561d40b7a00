"""Store daily values as one import, list the imports, and undo one."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import takewhile
from uuid import uuid4

from sqlalchemy import Connection

from ingest.formats.detection import ParsedFile
from ingest.values.batches import Batch
from models.alerts.levels import levels_for
from models.alerts.presets import tap_levels_on
from models.days import start_of, today
from models.errors import BloomwheelError, ConflictError, NotFoundError
from models.import_choices import Choices, ImportQuestion
from models.json_keys import JsonFormat
from models.measures.finished_water import is_finished
from models.record import STALE_AFTER_DAYS, Variable
from store.alerts import levels
from store.data import imports, past_histories, records, sources
from store.data.exclusions import exclusions_of
from store.data.imports import Import, Original
from store.packing import pack
from store.schema import LAST_ID
from store.sites import Site
from workflows.data.import_effect import (
    Doubt,
    effect_of,
    numbered,
    typed_imports,
)
from workflows.data.import_effect import Imported as Imported
from workflows.data.logged_days import join_again
from workflows.data.stored_values import StoredValues, from_contributions
from workflows.home import Home
from workflows.site_log import logging_levels
from workflows.sites import read_site, require_real, write_site


@dataclass(frozen=True)
class File:
    name: str
    content: bytes

    @cached_property
    def parsed(self) -> ParsedFile:
        return ParsedFile(self.content)

    @cached_property
    def sealed(self) -> tuple[str, bytes]:
        """Its hash, and its content packed for keeping."""
        return hashlib.sha256(self.content).hexdigest(), pack(self.content)


@dataclass(frozen=True)
class ImportListing:
    id: int
    imported: Imported
    imported_at: datetime
    author: str
    undone_at: datetime | None
    undone_by: str


_SUMMARY = JsonFormat(Imported)
_PAGE = 20
_GROWING_BYTES = 50_000  # a smaller file is kept whole, so that it can be undone by itself
NOTHING_TO_STORE = "It rejects all of its results, and none of them is stored at this site."


@dataclass(frozen=True)
class FileNotes:
    """What reading a file found besides its values."""

    left_out: tuple[str, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    layout: str = ""
    layout_before: Choices | None = None
    same_drop: Sequence[Imported] = ()  # the files that came just before it


def store_batches(
    db: Connection,
    site: Site,
    file: File,
    batches: Sequence[Batch],
    digest: str | None,
    author: str,
    notes: FileNotes,
) -> Imported:
    """Store batches as one import. Without a digest, it is a repeat when it changes no value."""
    original, held_until = _to_keep(db, site, file)
    effect = effect_of(db, site, file.name, batches, notes.doubts, held_until)
    if effect.questions:
        raise ImportQuestion(*effect.questions)
    if effect.summary.repeated:
        raise BloomwheelError(NOTHING_TO_STORE)
    if digest is None and not effect.has_news:
        return Imported(file.name)
    beside = {each.id: each.file for each in notes.same_drop}
    clashes = [
        Doubt(
            each.day,
            each.variable.name,
            f"{beside[each.old_import]} and {file.name} disagree. The second changed {each}.",
        )
        for each in effect.summary.replaced
        if each.old_import in beside
    ]
    done = replace(
        effect.summary,
        left_out=notes.left_out + effect.summary.left_out,
        doubts=_not_yet_raised(db, site, (*clashes, *effect.summary.doubts)),
        layout=notes.layout,
        layout_before=notes.layout_before,
    )
    summary = _SUMMARY.to_plain(replace(done, replaced=()))  # the histories hold those
    import_id = imports.add_import(
        db, site, file.name, original, digest or uuid4().hex, author, summary
    )
    keys = records.variables_of(db, site)
    for batch, after in effect.outcomes:
        key = keys.get(batch.variable) or _add_variable(db, site, batch.variable)
        given = replace(batch.contribution, values=numbered(batch.contribution.values, import_id))
        imports.add_contribution(db, key, import_id, batch.columns, given)
        history = replace(after.history, values=numbered(after.history.values, import_id))
        records.put_history(db, key, history, after.results)
    return replace(done, id=import_id)


def _add_variable(db: Connection, site: Site, variable: Variable) -> int:
    """Add a variable. One of finished water starts with the levels for tap water."""
    key = records.add_variable(db, site, variable)
    starting = tap_levels_on(variable) if is_finished(variable) else []
    if starting and not levels_for(variable.name, levels.levels_of(db, site)):
        with logging_levels(db, [site], ""):
            own = levels.own_levels_of(db, site) | dict.fromkeys(starting, levels.LevelOrigin.TYPED)
            levels.replace_levels(db, site, own)
    return key


def _to_keep(db: Connection, site: Site, file: File) -> tuple[Original, int | None]:
    """Return what has to be kept of a file, and the last day of the import that it continues."""
    content, (sha256, packed) = file.content, file.sealed
    shorter = imports.shorter_files(db, site, range(_GROWING_BYTES, len(content)))
    start, hashed, found = hashlib.sha256(), 0, None
    for import_id, size, own_hash, summary in sorted(shorter, key=lambda row: row[1]):
        start.update(memoryview(content)[hashed:size])
        hashed = size
        if start.hexdigest() == own_hash:
            found = import_id, size, _SUMMARY.from_plain(summary).last_day
    if not found:
        return Original(packed, len(content), sha256), None
    import_id, size, last_day = found
    return Original(pack(content[size:]), len(content), sha256, import_id), last_day


def _not_yet_raised(db: Connection, site: Site, doubts: tuple[Doubt, ...]) -> tuple[Doubt, ...]:
    """Return the doubts that are new. A cumulative log brings the same ones every time."""
    earlier = _with_doubts(imports.imports_of(db, site)) if doubts else []
    raised = {doubt for each in earlier if not each.undone_at for doubt in each.imported.doubts}
    return tuple(doubt for doubt in doubts if doubt not in raised)


def open_doubts(db: Connection, site: Site, on: int) -> list[ImportListing]:
    """Return recent imports with the doubts that no check, later value or exclusion has settled."""
    recent = _with_doubts(imports.imports_of(db, site, start_of(on - STALE_AFTER_DAYS)))
    unchecked = [e for e in recent if not (e.imported.checked or e.undone_at)]
    names = {doubt.variable for each in unchecked for doubt in each.imported.doubts}
    stored = records.histories_of(db, site, *names) if names else {}
    last_import = {
        (variable.name, day): import_id
        for variable, history in stored.items()
        for day, import_id in history.values[["sampled", "import_id"]].tolist()
    }
    found, excluded = [], exclusions_of(db, site) if names else []
    for each in unchecked:
        left = [
            doubt
            for doubt in each.imported.doubts
            if last_import.get((doubt.variable, doubt.day), 0) <= each.id
            and not any(e.variable == doubt.variable and e.covers(doubt.day) for e in excluded)
        ]
        if left:
            found.append(replace(each, imported=replace(each.imported, doubts=tuple(left))))
    return found


def doubts_of(home: Home, site_name: str) -> list[ImportListing]:
    with read_site(home, site_name) as (db, site):
        return open_doubts(db, site, today())


def mark_checked(home: Home, site_name: str, import_id: int) -> None:
    with write_site(home, site_name) as (db, site):
        done = _listed(_require_import(db, site, import_id)).imported
        imports.set_summary(db, site, import_id, _SUMMARY.to_plain(replace(done, checked=True)))


def imports_of(home: Home, site_name: str) -> list[ImportListing]:
    """Return a site's imports, newest first, with those that were undone."""
    with read_site(home, site_name) as (db, site):
        return listings(db, site)


def listings(db: Connection, site: Site) -> list[ImportListing]:
    return list(map(_listed, imports.imports_of(db, site)))


def page_of_imports(
    home: Home, site_name: str, before: int | None
) -> tuple[list[ImportListing], int | None]:
    """Return the newest imports before the one numbered, and the number for the next page."""
    with read_site(home, site_name) as (db, site):
        first = min(max(before, 0), LAST_ID) if before else LAST_ID
        rows = imports.imports_before(db, site, first, _PAGE + 1)
    return list(map(_listed, rows[:_PAGE])), rows[_PAGE - 1].id if rows[_PAGE:] else None


def imports_numbered(home: Home, site_name: str, ids: Sequence[int]) -> list[ImportListing]:
    with read_site(home, site_name) as (db, site):
        return list(map(_listed, imports.imports_numbered(db, site, ids)))


def _with_doubts(rows: Sequence[Import]) -> list[ImportListing]:
    return [_listed(row) for row in rows if (row.summary or {}).get("doubts")]


def import_by_id(home: Home, site_name: str, import_id: int) -> ImportListing:
    with read_site(home, site_name) as (db, site):
        return _listed(_require_import(db, site, import_id))


def original_of(home: Home, site_name: str, import_id: int) -> File:
    with read_site(home, site_name) as (db, site):
        found = _require_import(db, site, import_id)
        return File(found.file_name, imports.original_of(db, found.id))


def undo_import(home: Home, site_name: str, import_id: int, author: str = "") -> None:
    """Undo an import.

    The record becomes what it would be had the other imports come in without this one.
    """
    with write_site(home, site_name) as (db, site):
        require_real(site)
        found = _require_import(db, site, import_id)
        if found.undone_at:
            raise ConflictError(f"The import of {found.file_name} is already undone.")
        if later := imports.continuation_of(db, import_id):
            raise ConflictError(f"A later import of {later} holds all of it. Undo that one first.")
        by_key = {key: variable for variable, key in records.variables_of(db, site).items()}
        keys = imports.withdraw(db, site, import_id, author)
        past_histories.keep_before_undo(db, site, import_id, [by_key[key].name for key in keys])
        for key, logged_on in keys.items():
            if logged_on:
                join_again(db, key, by_key[key], logged_on)
            rebuild(db, site, by_key[key], key)
        _restore_layout(db, site, _listed(found).imported)
        for feed in sources.feeds_of(db, site):
            if feed.place in found.file_name:  # so that the next fetch asks for those days again
                sources.put_feed(db, site, replace(feed, fetched_to=None))


def rebuild(db: Connection, site: Site, variable: Variable, key: int) -> StoredValues:
    """Work out a variable's values again from all that its imports gave."""
    typed = set(typed_imports(db, site))
    stored = from_contributions(variable, imports.contributions_to(db, key), typed)
    if len(stored.history.values):
        records.put_history(db, key, stored.history, stored.results)
    else:
        records.remove_variable(db, site, key, variable.name)
    return stored


def _restore_layout(db: Connection, site: Site, undone: Imported) -> None:
    """Forget the answers that came with undone imports, since they may be what was wrong."""
    layouts = sources.layouts_of(db, site)
    if not undone.layout:  # the first release did not note an import's layout
        for layout in (each for each in layouts.values() if each.file_name == undone.file):
            sources.remember(db, site, replace(layout, choices=replace(layout.choices, dates=None)))
        return
    rows = imports.imports_of(db, site)
    alike = [row for row in rows if (row.summary or {}).get("layout") == undone.layout]
    last_undone = list(takewhile(lambda each: each.undone_at, alike))
    if not last_undone or undone.layout not in layouts:
        return
    if before := _listed(last_undone[-1]).imported.layout_before:
        standing = alike[len(last_undone) :]
        name = standing[0].file_name if standing else layouts[undone.layout].file_name
        sources.remember(db, site, sources.RememberedLayout(undone.layout, name, before))
    else:
        sources.forget(db, site, undone.layout)


def _require_import(db: Connection, site: Site, import_id: int) -> Import:
    for row in imports.imports_numbered(db, site, [import_id]):
        return row
    raise NotFoundError(f"{site.name} has no import {import_id}.")


def _listed(row: Import) -> ImportListing:
    done = _SUMMARY.from_plain(row.summary or {"file": row.file_name})
    return ImportListing(row.id, done, row.imported_at, row.author, row.undone_at, row.undone_by)
