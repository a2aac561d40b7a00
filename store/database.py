"""Opening the database, and its transactions."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from sqlite3 import Connection as SQLite

from sqlalchemy import URL, Connection, Engine, create_engine, event, inspect, text
from sqlalchemy.exc import OperationalError

from models.errors import BloomwheelError

MIGRATIONS = Path(__file__).parent / "migrations"
# Read from the file names, which spares every command the time that Alembic takes to import.
HEAD = max(file.name[:4] for file in MIGRATIONS.glob("versions/0*.py"))
_LOCK_WAIT_SECONDS = 60


def connect(file: Path) -> Engine:
    engine = create_engine(
        URL.create("sqlite", database=str(file)),
        connect_args={"timeout": _LOCK_WAIT_SECONDS, "isolation_level": None},
    )
    event.listen(engine, "connect", _configure)
    event.listen(engine, "begin", _begin)
    with engine.connect() as db:
        current = _revision(db) == HEAD
    if not current:
        _migrate(engine)
    return engine


@contextmanager
def writing(engine: Engine) -> Iterator[Connection]:
    """One transaction that holds the write lock from the start, so what it reads stays true."""
    try:
        with engine.execution_options(writing=True).begin() as db:
            yield db
    except OperationalError as error:
        raise BloomwheelError(f"Nothing was stored. The database said: {error.orig}.") from error


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None, microsecond=0)


def _configure(connection: SQLite, _: object) -> None:
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA foreign_keys = ON")


def _begin(db: Connection) -> None:
    db.exec_driver_sql("BEGIN IMMEDIATE" if db.get_execution_options().get("writing") else "BEGIN")


def _revision(db: Connection) -> str | None:
    if not inspect(db).has_table("alembic_version"):
        return None
    return db.scalar(text("SELECT version_num FROM alembic_version"))


def _migrate(engine: Engine) -> None:
    from alembic import command
    from alembic.config import Config

    with writing(engine) as db:
        if (_revision(db) or "") > HEAD:
            raise BloomwheelError(
                "This home was written by a newer Bloomwheel. Upgrade Bloomwheel to open it."
            )
        config = Config(attributes={"connection": db})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")
