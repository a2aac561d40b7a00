"""Opening the database, and its transactions."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from sqlalchemy import (
    URL,
    Connection,
    Engine,
    create_engine,
    event,
    func,
    inspect,
    make_url,
    select,
    text,
)
from sqlalchemy.exc import DataError, DBAPIError, OperationalError

from models.days import now
from models.errors import BloomwheelError, DatabaseDownError

MIGRATIONS = Path(__file__).parent / "migrations"
# Read from the file names, which spares every command the time that Alembic takes to import.
HEAD = max(file.name[:4] for file in MIGRATIONS.glob("versions/0*.py"))
_LOCK_WAIT_SECONDS = 60
_WRITE_LOCK = 0x626C6F6F


def sqlite_url(file: Path) -> URL:
    return URL.create("sqlite", database=str(file))


def connect(address: URL | str) -> Engine:
    url = make_url(address)
    options: dict[str, Any] = {"hide_parameters": True, "max_overflow": 30}
    if url.get_backend_name() == "sqlite":
        waiting = {"timeout": _LOCK_WAIT_SECONDS, "isolation_level": None}
        engine = create_engine(url, connect_args=waiting, **options)
        event.listen(engine, "connect", _configure)
        event.listen(engine, "begin", _begin)
    else:
        # As on SQLite, everything that one connection reads comes from one moment.
        options |= {"isolation_level": "REPEATABLE READ", "pool_pre_ping": True}
        url = url.set(drivername="postgresql+psycopg")
        engine = create_engine(url, connect_args={"connect_timeout": 5}, **options)

    return engine


@contextmanager
def writing(engine: Engine) -> Iterator[Connection]:
    """Open a transaction with the write lock from the start, so what it reads stays true."""
    is_sqlite = engine.dialect.name == "sqlite"
    options: Any = {"writing": True} if is_sqlite else {"isolation_level": "READ COMMITTED"}
    try:
        with engine.connect() as db, db.execution_options(**options).begin():
            if not is_sqlite:
                db.execute(select(func.pg_advisory_xact_lock(_WRITE_LOCK)))
            yield db
    except (OperationalError, DataError) as error:
        kind = DatabaseDownError if isinstance(error, OperationalError) else BloomwheelError

        raise kind(f"Nothing was stored. {_cause_of(error, is_sqlite)}") from error


def copy_sqlite(engine: Engine, file: Path) -> None:
    """Write a consistent copy of what has been committed, even while others write."""
    with engine.connect() as db:
        db.execution_options(outside_transaction=True).exec_driver_sql(
            "VACUUM INTO ?", (str(file),)
        )


def is_recent(moment: datetime, within: timedelta) -> bool:
    """Return whether a moment is recent. One far in the future is not: its clock was ahead."""
    return abs(now() - moment) < within


def _cause_of(error: DBAPIError, is_sqlite: bool) -> str:
    """Word a database's failure for users, without the host and port that PostgreSQL's client
    names.
    """
    if is_sqlite:
        return f"The database said: {error.orig}."
    said = error.orig.diag.message_primary  # type: ignore[union-attr]
    return f"The database said: {said}." if said else "The database cannot be reached for now."


def _configure(connection: sqlite3.Connection, _: object) -> None:
    # Changing the journal mode does not wait for a lock, so processes that start together retry.
    deadline = time.monotonic() + _LOCK_WAIT_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            break
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)
    connection.execute("PRAGMA foreign_keys = ON")


def _begin(db: Connection) -> None:
    options = db.get_execution_options()
    if not options.get("outside_transaction"):
        db.exec_driver_sql("BEGIN IMMEDIATE" if options.get("writing") else "BEGIN")


def revision_of(db: Connection) -> str | None:
    if not inspect(db).has_table("alembic_version"):
        return None
    return db.scalar(text("SELECT version_num FROM alembic_version"))


def migrate(db: Connection, to: str = "head") -> None:
    """Run the migrations, under the write lock."""
    from alembic import command
    from alembic.config import Config

    if (revision_of(db) or "") > HEAD:
        raise BloomwheelError(
            "These data were written by a newer Bloomwheel. Upgrade Bloomwheel to open them."
        )
    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, to)
