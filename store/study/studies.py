"""Studies: what was asked, and once it has finished, what was found."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import (
    JSON,
    Column,
    Connection,
    DateTime,
    ForeignKey,
    LargeBinary,
    String,
    Table,
    Text,
    delete,
    insert,
    select,
    update,
)

from models.days import now
from models.json_keys import JsonFormat
from models.study.options import Options, StudyKind
from models.study.report import Report
from store.jobs import jobs
from store.packing import pack, unpack
from store.schema import id_column, metadata, sites
from store.study.sample_tables import sample_tables

studies = Table(
    "studies",
    metadata,
    id_column(),
    Column("site_id", ForeignKey(sites.c.id), index=True),
    Column("table_id", ForeignKey(sample_tables.c.id), index=True),
    Column("job_id", ForeignKey(jobs.c.id)),
    Column("kind", String, nullable=False),
    Column("options", JSON, nullable=False),
    Column("about", Text, nullable=False),
    Column("started_at", DateTime, nullable=False),
    Column("zlib_report", LargeBinary),
    # For a prediction, what scoring needs of it. For a scoring, the file of new rows.
    Column("attachment", LargeBinary),
)
_OPTIONS, _REPORT = JsonFormat(Options), JsonFormat(Report)
_OWN = studies.c
_LISTED = select(
    _OWN.id,
    sites.c.name,
    _OWN.table_id,
    _OWN.job_id,
    _OWN.kind,
    _OWN.options,
    _OWN.about,
    _OWN.started_at,
).select_from(studies.outerjoin(sites))


@dataclass(frozen=True)
class Study:
    """Of either a site or a table."""

    number: int
    site: str | None
    table_id: int | None
    job_id: int | None  # none when it was run from the command line
    kind: StudyKind
    options: Options
    about: str  # empty until it has finished
    started_at: datetime


def add_study(
    db: Connection,
    site_id: int | None,
    table_id: int | None,
    kind: StudyKind,
    options: Options,
    attachment: bytes | None,
) -> int:
    new = insert(studies).values(
        site_id=site_id,
        table_id=table_id,
        kind=str(kind),
        options=_OPTIONS.to_plain(options),
        about="",
        started_at=now(),
        attachment=attachment,
    )
    return int(db.execute(new.returning(_OWN.id)).scalar_one())


def set_job(db: Connection, number: int, job_id: int) -> None:
    db.execute(update(studies).where(_OWN.id == number).values(job_id=job_id))


def finish(db: Connection, number: int, report: Report, attachment: bytes | None) -> None:
    about = report.about.replace("\0", "")  # which PostgreSQL refuses in text
    values = {"about": about, "zlib_report": pack(_REPORT.to_json(report))}
    if attachment:
        values["attachment"] = attachment
    db.execute(update(studies).where(_OWN.id == number).values(values))


def find_study(db: Connection, number: int) -> Study | None:
    return next(iter(_matching(db, _OWN.id == number)), None)


def studies_of(db: Connection, site: str | None, table_id: int | None) -> list[Study]:
    """Return studies, newest first. With neither a site nor a table, every study."""
    if site:
        return _matching(db, sites.c.name == site)
    if table_id:
        return _matching(db, _OWN.table_id == table_id)
    return _matching(db)


def report_of(db: Connection, number: int) -> Report | None:
    stored = db.scalar(select(_OWN.zlib_report).where(_OWN.id == number))
    return _REPORT.from_json(unpack(stored)) if stored else None


def attachment_of(db: Connection, number: int) -> bytes:
    return bytes(db.scalar(select(_OWN.attachment).where(_OWN.id == number)) or b"")


def remove_study(db: Connection, number: int) -> None:
    db.execute(delete(studies).where(_OWN.id == number))


def _matching(db: Connection, *wanted: Any) -> list[Study]:
    found = []
    for row in db.execute(_LISTED.where(*wanted).order_by(_OWN.id.desc())):
        kind = StudyKind(row.kind)
        options = _OPTIONS.from_plain(row.options)
        found.append(
            Study(
                row.id, row.name, row.table_id, row.job_id, kind, options, row.about, row.started_at
            )
        )
    return found
