"""Model versions, stored as compressed JSON."""

import hashlib
import json
from dataclasses import dataclass, fields
from datetime import datetime

from sqlalchemy import Column, ColumnElement, Connection, func, insert, select, update

from models.arrays import PACKED
from models.errors import BloomwheelError
from models.forecast.model import Model
from models.json_keys import JsonFormat
from store.database import now
from store.packing import pack, unpack
from store.schema import model_versions
from store.sites import Site, mark_changed

FORMAT = 2
_MODEL = JsonFormat(Model)
_VERSIONS = model_versions.c


@dataclass(frozen=True)
class Version:
    id: int
    number: int
    trained_at: datetime
    target: str
    author: str
    digest: str


_FIELDS = [_VERSIONS[field.name] for field in fields(Version)]


def to_json(model: Model) -> bytes:
    return b'{"format":%d,"model":%s}' % (FORMAT, _MODEL.to_json(model, context=PACKED))


def from_json(text: bytes) -> Model:
    document = json.loads(text)  # orjson would first reserve a dozen times its size
    if document["format"] > FORMAT:
        raise BloomwheelError("This model was made by a newer Bloomwheel. Upgrade to open it.")
    return _MODEL.from_plain(document["model"], context=PACKED)


def add_version(db: Connection, site: Site, model: Model, author: str = "") -> Version:
    """The new version waits for review, in place of any that was waiting."""
    text = to_json(model)
    stop_waiting(db, site)
    new = insert(model_versions).values(
        site_id=site.id,
        number=_next(db, site, _VERSIONS.number),
        trained_at=now(),
        target=model.target.name,
        author=author,
        waiting=True,
        digest=hashlib.sha256(text).hexdigest(),
        zlib_json=pack(text),
    )
    return Version(*db.execute(new.returning(*_FIELDS)).one())


def put_to_use(db: Connection, site: Site, version: Version) -> None:
    """Any other that was waiting was made to follow the last model, and so waits no longer."""
    stop_waiting(db, site)
    change = update(model_versions).where(_VERSIONS.id == version.id)
    db.execute(change.values(waiting=False, turn=_next(db, site, _VERSIONS.turn)))


def stop_waiting(db: Connection, site: Site) -> None:
    mark_changed(db, site)
    db.execute(update(model_versions).where(_VERSIONS.site_id == site.id).values(waiting=False))


def current_version(db: Connection, site: Site) -> Version | None:
    return next(iter(_find(db, site, _VERSIONS.turn.is_not(None), _VERSIONS.turn, 1)), None)


def waiting_version(db: Connection, site: Site) -> Version | None:
    return next(iter(_find(db, site, _VERSIONS.waiting, _VERSIONS.number, 1)), None)


def numbered_version(db: Connection, site: Site, number: int) -> Version | None:
    return next(iter(_find(db, site, _VERSIONS.number == number, _VERSIONS.number, 1)), None)


def used_versions(db: Connection, site: Site) -> list[Version]:
    """Those that have ever been the current model, newest first."""
    return _find(db, site, _VERSIONS.turn.is_not(None), _VERSIONS.number, None)


def last_trained(db: Connection, site: Site) -> datetime:
    newest = select(func.max(_VERSIONS.trained_at)).where(_VERSIONS.site_id == site.id)
    return db.execute(newest).scalar_one()


def _find(
    db: Connection, site: Site, which: ColumnElement[bool], order: Column[int], most: int | None
) -> list[Version]:
    found = select(*_FIELDS).where(_VERSIONS.site_id == site.id, which).order_by(order.desc())
    return [Version(*row) for row in db.execute(found.limit(most))]


def _next(db: Connection, site: Site, column: Column[int]) -> int:
    return (db.scalar(select(func.max(column)).where(_VERSIONS.site_id == site.id)) or 0) + 1


def load_model(db: Connection, version: Version) -> Model:
    stored = select(_VERSIONS.zlib_json).where(_VERSIONS.id == version.id)
    return from_json(unpack(db.execute(stored).scalar_one()))
