"""Large files: the browser's become jobs, and each is read in a process of its own."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from models import words
from models.errors import BloomwheelError, ConflictError
from models.import_choices import Choices
from models.progress import Progress
from store.jobs import Job
from workflows import jobs
from workflows.data.files import file_preview
from workflows.data.files.file_import import Imported, file_at, import_files
from workflows.data.files.own_process import in_own_process
from workflows.home import Home

PREVIEW, IMPORT = "preview", "import"
_VERY_LARGE_BYTES = 20_000_000


def start_previews(home: Home, site: str) -> None:
    """Start the job that makes previews, if any file waits to be read.

    A job that is under way takes them all.
    """
    if any(each.preview.is_unread for each in file_preview.waiting_of(home, site)):
        with suppress(ConflictError):
            jobs.submit(home, PREVIEW, site, site=site)


def start_import(home: Home, site: str, upload_ids: Sequence[int], author: str) -> Job | None:
    """Start a job that imports files, or return None if they are small enough to import at once."""
    waiting = file_preview.waiting_of(home, site)
    if not any(each.preview.is_large for each in waiting if each.id in upload_ids):
        return None
    return jobs.submit(home, IMPORT, site, site=site, upload_ids=list(upload_ids), author=author)


def preview_job(home: Home, progress: Progress, site: str) -> str:
    while unread := [e for e in file_preview.waiting_of(home, site) if e.preview.is_unread]:
        try:
            in_own_process(home, file_preview.read_upload, site, unread[0].id, progress=progress)
        except BloomwheelError as error:
            file_preview.mark_unreadable(home, site, unread[0].id, str(error))
    return "The files have been read."


def import_job(
    home: Home, progress: Progress, site: str, upload_ids: list[int], author: str
) -> str:
    done = in_own_process(
        home, file_preview.import_uploads, site, upload_ids, author, progress=progress
    )
    new, corrected = sum(each.new for each in done), sum(each.corrected for each in done)
    return f"Stored {words.count(new, 'new value')} and {words.count(corrected, 'correction')}."


def import_paths(
    home: Home, site: str, paths: Sequence[Path], choices: Choices, lake: str
) -> list[Imported]:
    if are_very_large(paths):
        return in_own_process(home, _import_paths, site, paths, choices, lake)
    return _import_paths(home, site, paths, choices, lake)


def are_very_large(paths: Iterable[Path]) -> bool:
    """Return whether files are large enough to be worth the second that a new process takes to
    start.
    """
    return sum(path.stat().st_size for path in paths if path.is_file()) > _VERY_LARGE_BYTES


def _import_paths(
    home: Home, site: str, paths: Sequence[Path], choices: Choices, lake: str
) -> list[Imported]:
    return import_files(home, site, [file_at(path) for path in paths], choices, lake=lake)
