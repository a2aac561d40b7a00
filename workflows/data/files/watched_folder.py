"""Import the files that appear in a site's watched folder. They are never moved or changed."""

import hashlib
import re
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from models.days import now
from models.errors import BloomwheelError, ConflictError, DatabaseDownError, NotFoundError
from models.import_choices import Choices
from store.alerts import faults
from store.data import sources
from store.data.sources import RememberedLayout, WatchedFile
from store.database import writing
from workflows.data.files.file_import import UnreadableError, file_at, import_files, naming
from workflows.data.files.large_files import are_very_large
from workflows.data.files.own_process import in_own_process
from workflows.data.files.remembered_layouts import recall
from workflows.home import Home
from workflows.sites import former_names_of, read_site, site_names, write_site

ROUND_SECONDS = 60
# A file that changed more recently may still be being copied.
SETTLED_SECONDS = 30
_STALLED_SECONDS = 900
_RECENT_SECONDS = 21 * 86_400  # older files in a subfolder are taken for an archive
# When this process last got through each site's folder, on the monotonic clock.
_checked_at: dict[tuple[Home, str], float] = {}
_UNFINISHED = (".tmp", ".part", ".crdownload")
# What Windows and macOS leave in a folder by themselves.
_NOT_DATA = re.compile(r"(eh)?thumbs\.db|desktop\.ini|icon\r|.*\.(lnk|url)", re.IGNORECASE)


@dataclass(frozen=True)
class FolderImport:
    site: str
    file: str
    failed: bool
    message: str

    def __str__(self) -> str:
        return f"{self.file}: {self.message}" if self.file else self.message


def folder_of(home: Home, site_name: str) -> Path | None:
    """Return a site's folder. One that was made under a former name goes on being read."""
    if not (root := home.settings.watch_folder):
        return None
    with read_site(home, site_name) as (db, site):
        folders = [root.expanduser() / name for name in (site.name, *former_names_of(db, site))]
    return next((folder for folder in folders if folder.is_dir()), folders[0])


def watched_of(home: Home, site_name: str) -> list[WatchedFile]:
    with read_site(home, site_name) as (db, site):
        return sources.watched_of(db, site)


def import_folder(home: Home, site_name: str | None = None) -> list[FolderImport]:
    """Import the watched folder, for one site or all.

    A file or folder that fails is reported, and does not stop the rest.
    """
    if not home.settings.watch_folder:
        return []
    outcomes = []
    for name in [site_name] if site_name else site_names(home):
        fault = ""
        try:
            outcomes += _import_site_folder(home, name)
        except NotFoundError:
            if site_name:
                raise
        except OSError as error:
            fault = f"The watched folder {error.filename} cannot be opened: {error.strerror}."
            outcomes.append(FolderImport(name, "", True, fault))
        _checked_at[home, name] = time.monotonic()
        _set_fault(home, name, fault)
    return outcomes


def watch_once(home: Home) -> None:
    """Do the worker's round. Once it watches no folder, none is missing."""
    if home.settings.watch_folder:
        import_folder(home)
        return
    for name in site_names(home):
        _set_fault(home, name, "")


def report_stall(home: Home) -> None:
    """Report a watched folder that has stopped being read.

    Call it from its own thread: a dead network drive can block `watch_once` for ever.
    """
    for name in site_names(home) if home.settings.watch_folder else ():
        waited = time.monotonic() - _checked_at.setdefault((home, name), time.monotonic())
        if waited > _STALLED_SECONDS:
            minutes = _STALLED_SECONDS // 60
            _set_fault(home, name, f"The watched folder has not been read for {minutes} minutes.")


def _set_fault(home: Home, site_name: str, message: str) -> None:
    # The site may have been removed or archived during the round.
    with suppress(NotFoundError, ConflictError), write_site(home, site_name) as (db, site):
        faults.set_fault(db, site, faults.FOLDER, message)


def _import_site_folder(home: Home, site_name: str) -> list[FolderImport]:
    with read_site(home, site_name) as (db, site):
        own = {name.casefold() for name in (site.name, *former_names_of(db, site))}
        layouts = sources.layouts_of(db, site)
        seen = {each.file_name: each for each in sources.watched_of(db, site)}
    if not (expected := folder_of(home, site_name)):
        return []
    others = set(site_names(home)) - {site_name}
    # People type a folder's name in any case, and only some systems tell the cases apart.
    folders = [
        path
        for path in sorted(expected.parent.iterdir())
        if path.name.casefold() in own and path.name not in others and path.is_dir()
    ]
    # A site need not have a folder, but one that has held files must not vanish.
    if not seen and not folders:
        return []
    folder = expected if expected.is_dir() or not folders else folders[0]
    paths = {path: _name_of(path, folder) for path in folder.iterdir() if _is_ready(path)}
    misplaced = _misplaced(folder, folders, seen)
    failed_before = [name for name, each in seen.items() if each.failed]
    gone = [n for n in failed_before if _NOT_DATA.fullmatch(n) or not (folder / n).exists()]
    if gone:
        with writing(home.engine) as db:
            sources.forget_watched(db, site, gone)
    known_layouts = hashlib.sha256()
    for signature, layout in sorted(layouts.items()):
        known_layouts.update(signature.encode() + sources.CHOICES.to_json(layout.choices))
    outcomes = []
    paths |= misplaced
    for path in sorted(paths, key=lambda each: (each.stat().st_mtime, each.name)):
        name, stamp = paths[path], _stamp(path)
        # A file that failed is tried again once the site has learnt something.
        waiting = f"{stamp} {known_layouts.hexdigest()}"
        if name in seen and seen[name].stamp in (stamp, waiting):
            continue
        failed, message = (
            True,
            f"It is in another folder, which is not read. Move it to {folder.name}.",
        )
        if path not in misplaced:
            failed, message = _import(home, site_name, path, name, layouts)
        with writing(home.engine) as db:
            tried = WatchedFile(name, waiting if failed else stamp, now(), failed, message)
            sources.put_watched(db, site, tried)
        outcomes.append(FolderImport(site_name, name, failed, message))
    return outcomes


def _misplaced(
    folder: Path, namesakes: Sequence[Path], seen: Mapping[str, WatchedFile]
) -> dict[Path, str]:
    """Return the recent files in subfolders and namesakes, but for those moved there once read."""
    taken = {(name, each.stamp) for name, each in seen.items() if not each.failed}
    beside = [path for path in namesakes if not path.samefile(folder)]
    within = [path for path in folder.iterdir() if path.is_dir() and not path.is_symlink()]
    return {
        path: _name_of(path, folder)
        for other in [*beside, *within]
        if not other.name.startswith(".")
        for path in other.rglob("*")
        if _is_ready(path)
        and time.time() - path.stat().st_mtime < _RECENT_SECONDS
        and (path.name, _stamp(path)) not in taken
    }


def _name_of(path: Path, folder: Path) -> str:
    return path.relative_to(folder, walk_up=True).as_posix().encode(errors="replace").decode()


def _stamp(path: Path) -> str:
    return f"{path.stat().st_size} {path.stat().st_mtime_ns}"


def _is_ready(path: Path) -> bool:
    if path.name.startswith((".", "~")) or path.suffix in _UNFINISHED or path.is_symlink():
        return False
    if _NOT_DATA.fullmatch(path.name):
        return False
    return path.is_file() and abs(time.time() - path.stat().st_mtime) > SETTLED_SECONDS


def _import(
    home: Home, site_name: str, path: Path, name: str, layouts: Mapping[str, RememberedLayout]
) -> tuple[bool, str]:
    try:
        if are_very_large([path]):
            return in_own_process(home, _import_known, site_name, path, name, layouts)
        return _import_known(home, site_name, path, name, layouts)
    except DatabaseDownError:
        raise  # nothing is wrong with the file, so it is tried again

    except BloomwheelError as error:
        return True, str(error)


def _import_known(
    home: Home, site_name: str, path: Path, name: str, layouts: Mapping[str, RememberedLayout]
) -> tuple[bool, str]:
    file = replace(file_at(path), name=name)
    try:
        if not recall(file, Choices(), layouts):
            with naming(file):
                file.parsed.sheets(None)  # a PDF or a damaged workbook has no layout at all
            return True, "Its layout is new. Add one file like it on the Data screen first."
        return False, f"{import_files(home, site_name, [file], Choices())[0]}."
    except UnreadableError as error:
        return True, f"{error.reason} Add it on the Data screen."
