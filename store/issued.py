"""The permanent record: issued briefings. Append-only."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    DateTime,
    ForeignKey,
    Integer,
    LargeBinary,
    Row,
    Select,
    String,
    Table,
    Text,
    func,
    insert,
    select,
    update,
)

from models.briefing import Briefing
from models.days import start_of
from models.forecast.day_inputs import DayInputs
from models.forecast.summary import Summary
from models.json_keys import JsonFormat, json_keys
from models.record import Series
from models.site_log import Entry, Kind
from store import site_log
from store.packing import pack, unpack
from store.schema import id_column, metadata
from store.sites import Site

issued = Table(
    "issued",
    metadata,
    id_column(),
    Column("site_id", ForeignKey("sites.id"), nullable=False, index=True),
    Column("day", Integer, nullable=False),
    Column("issued_at", DateTime, nullable=False),
    Column("author", String, nullable=False),
    Column("revision", Integer, nullable=False),  # of the edit log
    Column("fingerprint", String, nullable=False),
    Column("briefing", Text, nullable=False),
    Column("zlib_snapshot", LargeBinary, nullable=False),
    # For part of a lake's briefing: the id of its first part.
    Column("issued_with", Integer, index=True),
)


@dataclass(frozen=True)
class Issued:
    id: int
    day: int
    issued_at: datetime
    author: str
    recommendation: str
    revision: int
    fingerprint: str
    briefing: Briefing
    issued_with: int | None = None

    @property
    def summary(self) -> Summary | None:
        """The main forecast. None for a site that had none."""
        return self.briefing.summary

    @property
    def summaries(self) -> list[Summary]:
        return self.briefing.site_status.summaries


@dataclass(frozen=True)
class IssuedListing:
    """An issued forecast without the bulk of its briefing."""

    id: int
    day: int
    issued_at: datetime
    author: str
    recommendation: str
    headline: str
    summaries: list[Summary]  # the main forecast's first


@dataclass(frozen=True)
class _Summaries:
    headline: str
    summary: Summary | None
    others: tuple[_Summaries, ...] = ()


@json_keys(site_status="standing")
@dataclass(frozen=True)
class _SummariesOnly:
    site_status: _Summaries

    @property
    def summaries(self) -> list[Summary]:
        return [
            each.summary for each in (self.site_status, *self.site_status.others) if each.summary
        ]


@json_keys(inputs_by_horizon="situations")
@dataclass(frozen=True, eq=False)
class IssuedInputs:
    """The values that were known, and the inputs that were derived from them, by horizon."""

    record: dict[str, Series]
    inputs_by_horizon: dict[int, DayInputs]
    others: dict[str, IssuedInputs] = field(default_factory=dict)  # beside the main one, by target


BRIEFING_JSON, _SNAPSHOT = JsonFormat(Briefing), JsonFormat(IssuedInputs)
_SUMMED = JsonFormat(_SummariesOnly)
_COLUMNS = issued.c
_RECOMMENDED = (site_log.log.c.issued_id == _COLUMNS.id, site_log.log.c.kind == Kind.RECOMMENDED)
_RECOMMENDATION = select(site_log.log.c.text).where(*_RECOMMENDED).scalar_subquery()
_FIELDS = [
    *(column for column in _COLUMNS if column.name not in ("site_id", "zlib_snapshot")),
    func.coalesce(_RECOMMENDATION, "").label("recommendation"),
]


def add_issued(db: Connection, site: Site, draft: Issued, snapshot: IssuedInputs) -> int:
    values = vars(draft) | {"briefing": BRIEFING_JSON.to_json(draft.briefing).decode()}
    del values["id"], values["recommendation"]
    packed = pack(_SNAPSHOT.to_json(snapshot))
    new = insert(issued).values(site_id=site.id, zlib_snapshot=packed, **values)
    number: int = db.execute(new.returning(_COLUMNS.id)).scalar_one()
    if text := draft.recommendation:
        entry = Entry(draft.issued_at, Kind.RECOMMENDED, draft.author, text, issued_id=number)
        site_log.add(db, site.id, entry)
    return number


def issued_between(
    db: Connection, site: Site, first: int, last: int, most: int | None = None
) -> list[Issued]:
    """Return issued forecasts by forecast day, newest first."""
    return _find(db, site, _COLUMNS.day.between(first, last), most)


def listed_between(db: Connection, site: Site, first: int, last: int) -> list[IssuedListing]:
    """List the forecasts for a day in the period, or issued during it, newest first."""
    rows = db.execute(_newest_first(site, _in_period(first, last)))
    return [_listing(row) for row in rows]


def issued_in_period(
    db: Connection, site: Site, first: int, last: int, most: int | None = None
) -> list[Issued]:
    """Return the same forecasts as `listed_between`, whole."""
    return _find(db, site, _in_period(first, last), most)


def last_issued(db: Connection, site: Site, before: datetime = datetime.max) -> Issued | None:
    newest = select(func.max(_COLUMNS.id)).filter_by(site_id=site.id)
    return find_issued(db, site, db.scalar(newest.where(_COLUMNS.issued_at < before)) or 0)


def first_day_issued(db: Connection, site: Site, start: datetime, end: datetime) -> int | None:
    """Return the earliest forecast day of those issued between two moments."""
    earliest = select(func.min(_COLUMNS.day)).filter_by(site_id=site.id)
    return db.scalar(earliest.where(_COLUMNS.issued_at.between(start, end)))


def find_issued(db: Connection, site: Site, number: int) -> Issued | None:
    return next(iter(_find(db, site, _COLUMNS.id == number, 1)), None)


def mark_issued_together(db: Connection, numbers: Sequence[int]) -> None:
    db.execute(update(issued).where(_COLUMNS.id.in_(numbers)).values(issued_with=min(numbers)))


def issued_together(db: Connection, number: int) -> list[int]:
    """Return the parts of the lake's briefing that this one is a part of."""
    first = (
        select(_COLUMNS.issued_with).where(_COLUMNS.id == number).correlate(None).scalar_subquery()
    )
    parts = select(_COLUMNS.id).where(_COLUMNS.issued_with == first).correlate(None)
    return list(db.scalars(parts.order_by(_COLUMNS.id)))


def lake_briefings(
    db: Connection, of: Sequence[Site], most: int
) -> list[tuple[int, datetime, str]]:
    """Return the number, time and author of the latest that any of the sites was a part of."""
    firsts = select(_COLUMNS.issued_with).where(_COLUMNS.site_id.in_([site.id for site in of]))
    own = select(*_COLUMNS["id", "issued_at", "author"]).where(
        _COLUMNS.id.in_(firsts.correlate(None))
    )
    return [
        (row.id, row.issued_at, row.author)
        for row in db.execute(own.order_by(_COLUMNS.id.desc()).limit(most))
    ]


def count_at(db: Connection, site: Site) -> int:
    return db.scalar(select(func.count()).select_from(issued).filter_by(site_id=site.id)) or 0


def site_id_of(db: Connection, number: int) -> int | None:
    return db.scalar(select(_COLUMNS.site_id).where(_COLUMNS.id == number))


def load_snapshot(db: Connection, number: int) -> IssuedInputs:
    packed = db.execute(select(_COLUMNS.zlib_snapshot).where(_COLUMNS.id == number)).scalar_one()
    return _SNAPSHOT.from_json(unpack(packed))


def _find(db: Connection, site: Site, which: ColumnElement[bool], most: int | None) -> list[Issued]:
    rows = db.execute(_newest_first(site, which).limit(most))
    return [
        Issued(**{**row._asdict(), "briefing": BRIEFING_JSON.from_json(row.briefing)})
        for row in rows
    ]


def _listing(row: Row[Any]) -> IssuedListing:
    briefing = _SUMMED.from_json(row.briefing)
    return IssuedListing(
        id=row.id,
        day=row.day,
        issued_at=row.issued_at,
        author=row.author,
        recommendation=row.recommendation,
        headline=briefing.site_status.headline,
        summaries=briefing.summaries,
    )


def _newest_first(site: Site, which: ColumnElement[bool]) -> Select[Any]:
    found = select(*_FIELDS).where(_COLUMNS.site_id == site.id, which)
    return found.order_by(_COLUMNS.day.desc(), _COLUMNS.id.desc())


def _in_period(first: int, last: int) -> ColumnElement[bool]:
    during = (_COLUMNS.issued_at >= start_of(first)) & (_COLUMNS.issued_at < start_of(last + 1))
    return _COLUMNS.day.between(first, last) | during
