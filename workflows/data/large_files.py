"""Preview and import large files as jobs.

Each step runs in a process of its own. Its memory is then given back, and running out of it stops
neither the web server nor the worker's notices.
"""

import multiprocessing
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from models.errors import OUT_OF_MEMORY, BloomwheelError, ConflictError
from models.explain import words
from store.jobs import Job
from workflows import jobs
from workflows.data import file_preview
from workflows.data.preview import Progress
from workflows.home import Home, open_home
from workflows.settings import Settings

PREVIEW, IMPORT = "preview", "import"


def start_previews(home: Home, site: str) -> None:
    """If any file waits to be read. A job that is under way takes them all."""
    if any(each.preview.is_unread for each in file_preview.waiting_of(home, site)):
        with suppress(ConflictError):
            jobs.submit(home, PREVIEW, site, site=site)


def start_import(home: Home, site: str, upload_ids: Sequence[int], author: str) -> Job | None:
    """None where the files are small enough to import at once."""
    waiting = file_preview.waiting_of(home, site)
    if not any(each.preview.is_large for each in waiting if each.id in upload_ids):
        return None
    return jobs.submit(home, IMPORT, site, site=site, upload_ids=list(upload_ids), author=author)


def preview_job(home: Home, progress: Progress, site: str) -> str:
    while unread := [e for e in file_preview.waiting_of(home, site) if e.preview.is_unread]:
        try:
            _apart(home, progress, file_preview.read_upload, site, unread[0].id)
        except BloomwheelError as error:
            file_preview.mark_unreadable(home, site, unread[0].id, str(error))
    return "The files have been read."


def import_job(
    home: Home, progress: Progress, site: str, upload_ids: list[int], author: str
) -> str:
    done = _apart(home, progress, file_preview.import_uploads, site, upload_ids, author)
    new, corrected = sum(each.new for each in done), sum(each.corrected for each in done)
    return f"Stored {words.count(new, 'new value')} and {words.count(corrected, 'correction')}."


def _apart(home: Home, progress: Progress, step: Callable[..., Any], *arguments: object) -> Any:
    """Calls step(home, *arguments, progress=...) in a new process."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_run, args=(theirs, home.settings, step, arguments))
    process.start()
    theirs.close()
    try:
        while True:
            kind, content = ours.recv()
            if kind == "done":
                return content
            if kind == "refused":
                raise BloomwheelError(content)
            if kind == "fault":
                raise RuntimeError(content)
            progress(*content)
            ours.send(None)
    except (EOFError, ConnectionError):  # the system ends a process that takes too much
        raise BloomwheelError(OUT_OF_MEMORY) from None
    finally:
        process.kill()
        process.join()


def _run(
    pipe: Connection, settings: Settings, step: Callable[..., Any], arguments: Sequence[object]
) -> None:
    def progress(done: int, total: int) -> None:
        """It waits for the answer, so that a cancelled import goes no further."""
        pipe.send(("progress", (done, total)))
        pipe.recv()

    try:
        pipe.send(("done", step(open_home(settings), *arguments, progress=progress)))
    except BloomwheelError as error:
        pipe.send(("refused", str(error)))
    except MemoryError:
        pipe.send(("refused", OUT_OF_MEMORY))
    except Exception:
        pipe.send(("fault", traceback.format_exc()))
