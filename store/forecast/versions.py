"""Model versions, stored as compressed JSON.

Each belongs to one of its site's forecasts, which are numbered. A forecast's target is that of its
current model, and no two forecasts of a site have the same target.
"""

import hashlib
import json
from dataclasses import dataclass, fields
from datetime import datetime

from sqlalchemy import Column, ColumnElement, Connection, func, insert, select, update

from models.arrays import PACKED
from models.days import now
from models.errors import BloomwheelError, ConflictError
from models.forecast.model import Model
from models.json_keys import JsonFormat
from store.packing import pack, unpack
from store.schema import model_versions, sites
from store.sites import Site, mark_changed

FORMAT = 3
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
    forecast: int


_FIELDS = [_VERSIONS[field.name] for field in fields(Version)]


def to_json(model: Model) -> bytes:
    return b'{"format":%d,"model":%s}' % (FORMAT, _MODEL.to_json(model, context=PACKED))


def from_json(text: bytes) -> Model:
    document = json.loads(text)  # orjson would first reserve a dozen times its size
    if document["format"] > FORMAT:
        raise BloomwheelError("This model was made by a newer Bloomwheel. Upgrade to open it.")
    return _MODEL.from_plain(document["model"], context=PACKED)


def add_version(
    db: Connection, site: Site, model: Model, author: str = "", beside: bool = False
) -> Version:
    """Store a model.

    The new version waits for review, in place of any that was waiting for the same forecast. A new
    target gets a forecast `beside` the others, or else takes the main one's place.
    """
    text, forecast = to_json(model), forecast_number(db, site, model.target.name)
    if beside and current_version(db, site) and not current_version(db, site, model.target.name):
        forecast = _next(db, site, _VERSIONS.forecast)
    stop_waiting(db, site, forecast)
    new = insert(model_versions).values(
        site_id=site.id,
        number=_next(db, site, _VERSIONS.number),
        trained_at=now(),
        target=model.target.name,
        author=author,
        waiting=True,
        forecast=forecast,
        digest=hashlib.sha256(text).hexdigest(),
        zlib_json=pack(text),
    )
    return Version(*db.execute(new.returning(*_FIELDS)).one())


def put_to_use(db: Connection, site: Site, version: Version) -> None:
    """Make a version its forecast's current one.

    Any other that was waiting was made to follow the last model, and so waits no longer.
    """
    rival = current_version(db, site, version.target)
    if rival and rival.forecast != version.forecast:
        raise ConflictError(
            f"Model {version.number}'s target now has a forecast of its own. Remove that first."
        )
    stop_waiting(db, site, version.forecast)
    change = update(model_versions).where(_VERSIONS.id == version.id)
    db.execute(change.values(waiting=False, turn=_next(db, site, _VERSIONS.turn)))


def newest_number(db: Connection, site: Site) -> int:
    """Return the number of the site's last model, or 0."""
    return _next(db, site, _VERSIONS.number) - 1


def stop_waiting(db: Connection, site: Site, forecast: int) -> None:
    mark_changed(db, site)
    own = update(model_versions).filter_by(site_id=site.id, forecast=forecast)
    db.execute(own.values(waiting=False))


def end_forecast(db: Connection, site: Site, forecast: int) -> None:
    """Remove a forecast. Its versions stay, since issued forecasts refer to them."""
    mark_changed(db, site)
    own = update(model_versions).filter_by(site_id=site.id, forecast=forecast)
    db.execute(own.values(waiting=False, turn=None))


def make_main(db: Connection, site: Site, forecast: int) -> None:
    mark_changed(db, site)
    db.execute(update(sites).filter_by(id=site.id).values(main_forecast=forecast))


def forecast_number(db: Connection, site: Site, target: str = "") -> int:
    """Return the number of the target's forecast, or else of the main one."""
    if target and (version := current_version(db, site, target)):
        return version.forecast
    return int(db.execute(select(sites.c.main_forecast).filter_by(id=site.id)).scalar_one())


def current_versions(db: Connection, site: Site) -> list[Version]:
    """Return each forecast's current version: the main one's, then in the order of being added."""
    turns = select(func.max(_VERSIONS.turn)).filter_by(site_id=site.id).group_by(_VERSIONS.forecast)
    current = (
        select(*_FIELDS)
        .join(sites)
        .where(sites.c.id == site.id, _VERSIONS.turn.in_(turns.correlate(None)))
    )
    order = (_VERSIONS.forecast != sites.c.main_forecast, _VERSIONS.forecast)
    return [Version(*row) for row in db.execute(current.order_by(*order))]


def current_version(db: Connection, site: Site, target: str = "") -> Version | None:
    """Return the current version of the target's forecast. With no target, of the main one."""
    return next((each for each in current_versions(db, site) if target in ("", each.target)), None)


def waiting_version(db: Connection, site: Site, forecast: int) -> Version | None:
    waits = _VERSIONS.waiting & (_VERSIONS.forecast == forecast)
    return next(iter(_find(db, site, waits)), None)


def numbered_version(db: Connection, site: Site, number: int) -> Version | None:
    return next(iter(_find(db, site, _VERSIONS.number == number)), None)


def used_versions(db: Connection, site: Site, forecast: int) -> list[Version]:
    """Return the versions that have ever been the forecast's current model, newest first."""
    return _find(db, site, _VERSIONS.turn.is_not(None) & (_VERSIONS.forecast == forecast))


def last_trained(db: Connection, site: Site, forecast: int) -> datetime:
    newest = select(func.max(_VERSIONS.trained_at)).filter_by(site_id=site.id, forecast=forecast)
    return db.execute(newest).scalar_one()


def _find(db: Connection, site: Site, which: ColumnElement[bool]) -> list[Version]:
    found = select(*_FIELDS).where(_VERSIONS.site_id == site.id, which)
    return [Version(*row) for row in db.execute(found.order_by(_VERSIONS.number.desc()))]


def _next(db: Connection, site: Site, column: Column[int]) -> int:
    return (db.scalar(select(func.max(column)).where(_VERSIONS.site_id == site.id)) or 0) + 1


def load_model(db: Connection, version: Version) -> Model:
    stored = select(_VERSIONS.zlib_json).where(_VERSIONS.id == version.id)
    return from_json(unpack(db.execute(stored).scalar_one()))
