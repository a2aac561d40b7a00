"""A backup is one SQLite file that holds every table, whichever database they came from."""

import os
import shutil
import tempfile
from pathlib import Path

from sqlalchemy import Connection, Engine, MetaData, Table, func, inspect, select, text
from sqlalchemy.exc import DatabaseError

from models.errors import BloomwheelError
from store.database import HEAD, connect, copy_sqlite, migrate, revision_of, sqlite_url, writing

_INCIDENTAL = ("marks", "jobs", "writes", "last_ids")
_ROWS_AT_ONCE = 5_000
_BLOBS_AT_ONCE = 10


def write_backup(engine: Engine, file: Path) -> None:
    """Write a backup from one moment, even while others write.

    `file` appears only once it is whole.
    """
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".bloomwheel-") as folder:
        partial = Path(folder) / "backup"
        if engine.dialect.name == "sqlite":
            copy_sqlite(engine, partial)
        else:
            staging = connect(sqlite_url(Path(folder) / "staging"))
            with engine.connect() as source, writing(staging) as target:
                migrate(target, revision_of(source) or HEAD)
                _copy(source, target)
            copy_sqlite(staging, partial)
            staging.dispose()
        partial.chmod(0o600)
        with partial.open("r+b") as stream:
            os.fsync(stream.fileno())
        partial.replace(file)


def restore_backup(file: Path, engine: Engine, replace: bool) -> None:
    """Restore a backup in one transaction.

    An older backup is migrated on a copy, so `file` never changes.
    """
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copyfile(file, Path(folder) / "backup"))
        backup = connect(sqlite_url(copy))
        try:
            _bring_up_to_date(backup, file.name)
            with backup.connect() as source, writing(engine) as target:
                if not replace and holds_data(target):
                    raise BloomwheelError(
                        "This home already holds data. Restore into an empty home, or add "
                        "--replace to overwrite it."
                    )
                _copy(source, target)
        finally:
            backup.dispose()


def holds_data(db: Connection) -> bool:
    """Return whether anyone has stored anything. Some tables fill by merely serving."""
    tables = (table for table in _tables(db) if table.name not in _INCIDENTAL)
    return any(db.scalar(select(func.count()).select_from(table)) for table in tables)


def _bring_up_to_date(backup: Engine, name: str) -> None:
    refusal = BloomwheelError(f"{name} is not a whole Bloomwheel backup. Nothing was changed.")
    try:
        with backup.connect() as db:
            whole = db.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"
            ours = {"alembic_version", "sites"} <= set(inspect(db).get_table_names())

    except DatabaseError as error:
        raise refusal from error
    if not (whole and ours):
        raise refusal
    with writing(backup) as db:
        migrate(db)


def _tables(db: Connection) -> list[Table]:
    """Return every table, parents first."""
    schema = MetaData()
    schema.reflect(db)
    return [table for table in schema.sorted_tables if table.name != "alembic_version"]


def _copy(source: Connection, target: Connection) -> None:
    theirs, ours = {table.name: table for table in _tables(source)}, _tables(target)
    for table in reversed(ours):
        target.execute(table.delete())
    for table in ours:
        heavy = any(column.type.python_type is bytes for column in table.c)
        batch = {"yield_per": _BLOBS_AT_ONCE if heavy else _ROWS_AT_ONCE}
        original = theirs[table.name]
        in_order = select(original).order_by(*original.primary_key)
        for rows in source.execute(in_order, execution_options=batch).mappings().partitions():
            target.execute(table.insert(), [dict(row) for row in rows])
        if target.dialect.name == "postgresql" and (key := table.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(table.name, key.name)
            following = func.coalesce(func.max(key), 0) + 1
            target.execute(select(func.setval(sequence, following, text("false"))))
