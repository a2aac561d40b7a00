"""Bring a database's schema up to date, after backing it up."""

import os
from pathlib import Path

from sqlalchemy import Engine
from sqlalchemy.exc import DatabaseError

from models.days import now
from models.errors import BloomwheelError
from store.admin.backups import write_backup
from store.database import HEAD, migrate, revision_of, writing


def upgrade(engine: Engine, backup_folder: Path) -> None:
    """Upgrade the database in one transaction.

    Nothing is changed unless the backup has been written.
    """
    with engine.connect() as db:
        if revision_of(db) == HEAD:
            return
    with writing(engine) as db:
        revision = revision_of(db)
        if revision and revision < HEAD:
            name = f"before-upgrade-{revision}-{now():%Y%m%d-%H%M%S-}{os.getpid()}.backup"
            try:
                backup_folder.mkdir(parents=True, exist_ok=True, mode=0o700)
                write_backup(engine, backup_folder / name)
            except (OSError, DatabaseError) as error:
                raise BloomwheelError(
                    f"The database needs an upgrade, and no backup of it could be written to "
                    f"{backup_folder} first. Make room there, or set BLOOMWHEEL_HOME."
                ) from error
        migrate(db)
