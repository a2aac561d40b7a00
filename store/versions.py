"""Model versions, stored as compressed JSON. The newest is a site's current model."""

import hashlib
import zlib
from dataclasses import dataclass, fields
from datetime import datetime

import orjson
from pydantic import TypeAdapter
from sqlalchemy import Connection, insert, select

from models.errors import BloomwheelError
from models.forecast.model import Model
from store.database import now
from store.sites import Site
from store.tables import model_versions

FORMAT = 1
_MODEL = TypeAdapter(Model)
_VERSIONS = model_versions.c


@dataclass(frozen=True)
class Version:
    id: int
    number: int
    trained_at: datetime
    target: str
    digest: str


_FIELDS = [_VERSIONS[field.name] for field in fields(Version)]


def to_json(model: Model) -> bytes:
    return b'{"format":%d,"model":%s}' % (FORMAT, _MODEL.dump_json(model))


def from_json(text: bytes) -> Model:
    document = orjson.loads(text)
    if document["format"] > FORMAT:
        raise BloomwheelError("This model was made by a newer Bloomwheel. Upgrade to open it.")
    return _MODEL.validate_python(document["model"])


def add_version(db: Connection, site: Site, model: Model) -> Version:
    text = to_json(model)
    previous = current_version(db, site)
    new = insert(model_versions).values(
        site_id=site.id,
        number=previous.number + 1 if previous else 1,
        trained_at=now(),
        target=model.target.name,
        digest=hashlib.sha256(text).hexdigest(),
        zlib_json=zlib.compress(text),
    )
    return Version(*db.execute(new.returning(*_FIELDS)).one())


def current_version(db: Connection, site: Site) -> Version | None:
    newest = (
        select(*_FIELDS)
        .where(_VERSIONS.site_id == site.id)
        .order_by(_VERSIONS.number.desc())
        .limit(1)
    )
    row = db.execute(newest).first()
    return Version(*row) if row else None


def load_model(db: Connection, version: Version) -> Model:
    stored = select(_VERSIONS.zlib_json).where(_VERSIONS.id == version.id)
    return from_json(zlib.decompress(db.execute(stored).scalar_one()))
