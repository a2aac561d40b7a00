"""Users, their API tokens, embed links, and failed sign-ins. Secrets are stored only as hashes."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import datetime

from sqlalchemy import (
    Boolean,
    Column,
    ColumnElement,
    Connection,
    DateTime,
    ForeignKey,
    Integer,
    String,
    Table,
    delete,
    false,
    func,
    insert,
    select,
    true,
)

from models.days import now
from store.schema import id_column, metadata

users = Table(
    "users",
    metadata,
    Column("name", String, primary_key=True),
    Column("role", String, nullable=False),
    Column("password_hash", String, nullable=False),  # empty for single sign-on only
    # Sessions hold this and not the name, so replacing it signs the user out everywhere.
    Column("session_key", String, nullable=False, unique=True),
    Column("sign_in_id", String, nullable=False, server_default=""),  # at the identity provider
)

# An API token belongs to a user, an embed link to a site, and a link to the table to neither.
keys = Table(
    "keys",
    metadata,
    id_column(),
    Column("digest", String, nullable=False, unique=True),
    Column("label", String, nullable=False),
    Column("user_name", ForeignKey("users.name", ondelete="CASCADE")),
    Column("site_name", ForeignKey("sites.name")),
    Column("created_at", DateTime, nullable=False),
    Column("parent", String, nullable=False),  # the origin that may frame an embed, or empty
    Column("shows_wheel", Boolean, nullable=False, server_default=true()),
    Column("shows_names", Boolean, nullable=False, server_default=false()),
)

sign_in_attempts = Table(
    "sign_in_attempts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", String, nullable=False),
    Column("address", String, nullable=False),
    Column("tried_at", DateTime, nullable=False, index=True),
)


@dataclass(frozen=True)
class User:
    name: str
    role: str
    password_hash: str
    session_key: str
    sign_in_id: str = ""


@dataclass(frozen=True)
class Key:
    id: int
    digest: str
    label: str
    user_name: str | None
    site_name: str | None
    created_at: datetime
    parent: str
    shows_wheel: bool
    shows_names: bool


@dataclass(frozen=True)
class Shows:
    """What an embed link shows beside the card."""

    wheel: bool = False
    names: bool = False  # of staff, and their reasons


def find_users(db: Connection, **equal: str) -> list[User]:
    return [User(*row) for row in db.execute(select(users).filter_by(**equal).order_by("name"))]


def put_user(db: Connection, user: User) -> None:
    if not db.execute(users.update().filter_by(name=user.name).values(asdict(user))).rowcount:
        db.execute(insert(users).values(asdict(user)))


def remove_user(db: Connection, name: str) -> None:
    db.execute(delete(users).filter_by(name=name))


def find_keys(db: Connection, **equal: object) -> list[Key]:
    return [Key(*row) for row in db.execute(select(keys).filter_by(**equal).order_by("id"))]


def add_key(
    db: Connection, digest: str, label: str, parent: str, shows: Shows, **owner: str | None
) -> None:
    row = {"digest": digest, "label": label, "created_at": now(), "parent": parent}
    db.execute(
        insert(keys).values(row | owner).values(shows_wheel=shows.wheel, shows_names=shows.names)
    )


def remove_key(db: Connection, key_id: int, **owner: str | None) -> None:
    db.execute(delete(keys).filter_by(id=key_id, **owner))


def attempts_since(db: Connection, since: datetime, **equal: str) -> int:
    counted = select(func.count()).select_from(sign_in_attempts).filter_by(**equal)
    return db.execute(counted.where(sign_in_attempts.c.tried_at > since)).scalar_one()


def add_attempt(db: Connection, name: str, address: str, forget_before: datetime) -> None:
    old: ColumnElement[bool] = sign_in_attempts.c.tried_at < forget_before
    db.execute(delete(sign_in_attempts).where(old))
    db.execute(insert(sign_in_attempts).values(name=name, address=address, tried_at=now()))


def clear_attempts(db: Connection, **equal: str) -> None:
    db.execute(delete(sign_in_attempts).filter_by(**equal))


@contextmanager
def keys_following(db: Connection, old: str, new: str) -> Iterator[None]:
    """Keep a site's embed links while the block renames it."""
    own = keys.c.id.in_(db.scalars(select(keys.c.id).filter_by(site_name=old)).all())
    db.execute(keys.update().where(own).values(site_name=None))
    yield
    db.execute(keys.update().where(own).values(site_name=new))
