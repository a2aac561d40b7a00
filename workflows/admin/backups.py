"""Back up a home, and restore one."""

from pathlib import Path

from sqlalchemy.exc import DatabaseError

from models.days import now
from models.errors import BloomwheelError
from store.admin.backups import holds_data, restore_backup, write_backup
from workflows.home import Home


def back_up(home: Home, file: Path, overwrite: bool) -> None:
    with home.engine.connect() as db:
        if not holds_data(db):
            raise BloomwheelError(
                "This home holds no data, so no backup was made. Check BLOOMWHEEL_HOME and "
                "BLOOMWHEEL_DATABASE_URL."
            )
    if file.exists() and not overwrite:
        raise BloomwheelError(f"{file} exists. Choose another name, or add --overwrite.")
    if file.resolve().is_relative_to(home.settings.home.resolve()) and file.suffix == ".db":
        raise BloomwheelError("That name belongs to the home's own databases. Choose another.")
    try:
        write_backup(home.engine, file)
    except (OSError, DatabaseError) as error:
        cause = getattr(error, "strerror", None) or getattr(error, "orig", error)
        raise BloomwheelError(f"Cannot write {file}: {cause}. No backup was made.") from error


def restore(home: Home, file: Path, replace: bool) -> Path | None:
    """Restore a backup, and return where any data that it replaced have been kept."""
    with home.engine.connect() as db:
        at_risk = replace and holds_data(db)
    kept = home.settings.home / f"before-restore-{now():%Y%m%d-%H%M%S-%f}.backup"
    if at_risk:
        kept.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        back_up(home, kept, overwrite=False)
    try:
        restore_backup(file, home.engine, at_risk)
    except OSError as error:
        raise BloomwheelError(f"Cannot read {file}: {error.strerror}.") from error
    return kept if at_risk else None
