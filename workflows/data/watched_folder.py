"""Import the files that appear in a site's watched folder. They are never moved or changed."""

import hashlib
import logging
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from models.errors import BloomwheelError
from models.import_choices import Choices
from store.data import sources
from store.data.sources import RememberedLayout, WatchedFile
from store.database import now, writing
from workflows.data.file_import import UnreadableError, file_at, import_files, recall
from workflows.home import Home
from workflows.sites import read_site, site_names

ROUND_SECONDS = 60
# A file that changed more recently may still be being copied.
SETTLED_SECONDS = 30
_UNFINISHED = (".tmp", ".part", ".crdownload")


@dataclass(frozen=True)
class FolderImport:
    site: str
    file: str
    failed: bool
    message: str


def folder_of(home: Home, site_name: str) -> Path | None:
    root = home.settings.watch_folder
    return root.expanduser() / site_name if root else None


def watched_of(home: Home, site_name: str) -> list[WatchedFile]:
    with read_site(home, site_name) as (db, site):
        return sources.watched_of(db, site)


def import_folder(home: Home, site_name: str | None = None) -> list[FolderImport]:
    """For one site or all. A file or folder that fails is reported, and does not stop the rest."""
    outcomes = []
    for name in [site_name] if site_name else site_names(home):
        try:
            outcomes += _import_site_folder(home, name)
        except OSError as error:
            outcomes.append(
                FolderImport(name, "", True, f"Cannot open its folder: {error.strerror}.")
            )
    return outcomes


def keep_watch(home: Home) -> None:
    while home.settings.watch_folder:
        try:
            import_folder(home)
        except Exception:
            logging.getLogger(__name__).exception("The watched folder could not be taken in")
        time.sleep(ROUND_SECONDS)


def _import_site_folder(home: Home, site_name: str) -> list[FolderImport]:
    with read_site(home, site_name) as (db, site):
        layouts = sources.layouts_of(db, site)
        seen = {each.file_name: each for each in sources.watched_of(db, site)}
    if not (folder := folder_of(home, site_name)):
        return []
    folder.parent.stat()  # a share that is not mounted is a failure; a site without a folder is not
    paths = [path for path in folder.iterdir() if _is_ready(path)] if folder.is_dir() else []
    gone = [name for name, each in seen.items() if each.failed and not (folder / name).exists()]
    if gone:
        with writing(home.engine) as db:
            sources.forget_watched(db, site, gone)
    known_layouts = hashlib.sha256()
    for signature, layout in sorted(layouts.items()):
        known_layouts.update(signature.encode() + sources.CHOICES.to_json(layout.choices))
    outcomes = []
    for path in sorted(paths, key=lambda each: (each.stat().st_mtime, each.name)):
        name = path.name.encode(errors="replace").decode()
        stamp = f"{path.stat().st_size} {path.stat().st_mtime_ns}"
        # A file that failed is tried again once the site has learnt something.
        waiting = f"{stamp} {known_layouts.hexdigest()}"
        if name in seen and seen[name].stamp in (stamp, waiting):
            continue
        failed, message = _import(home, site_name, path, name, layouts)
        with writing(home.engine) as db:
            tried = WatchedFile(name, waiting if failed else stamp, now(), failed, message)
            sources.put_watched(db, site, tried)
        outcomes.append(FolderImport(site_name, name, failed, message))
    return outcomes


def _is_ready(path: Path) -> bool:
    if path.name.startswith((".", "~")) or path.suffix in _UNFINISHED or path.is_symlink():
        return False
    return path.is_file() and abs(time.time() - path.stat().st_mtime) > SETTLED_SECONDS


def _import(
    home: Home, site_name: str, path: Path, name: str, layouts: Mapping[str, RememberedLayout]
) -> tuple[bool, str]:
    try:
        file = replace(file_at(path), name=name)
        if not recall(file, Choices(), layouts):
            return True, "Its layout is new. Add one file like it on the Data screen first."
        return False, f"{import_files(home, site_name, [file], Choices())[0]}."
    except UnreadableError as error:
        return True, f"{error.reason} Add it on the Data screen."
    except BloomwheelError as error:
        return True, str(error)
