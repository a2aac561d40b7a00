"""Run a step that can need much memory in a process of its own.

The memory is then given back. Running out of it, even where the system simply ends the process,
gives a message, and stops neither the web server nor the worker's notices.
"""

import multiprocessing
import traceback
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection
from typing import Any

from models.errors import OUT_OF_MEMORY, BloomwheelError, DatabaseDownError
from models.progress import Progress
from workflows.home import Home, open_home
from workflows.settings import Settings


def in_own_process[Result](
    home: Home, step: Callable[..., Result], *arguments: object, progress: Progress | None = None
) -> Result:
    """Call step(home, *arguments) in a new process, passing on `progress` if there is one."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    task = (theirs, home.settings, step, arguments, progress is not None)
    process = context.Process(target=_run, args=task)
    process.start()
    theirs.close()
    try:
        while True:
            kind, content = ours.recv()
            if kind == "done":
                result: Result = content
                return result
            if kind == "failed":
                raise content
            if progress:
                progress(*content)
            ours.send(None)
    except EOFError, ConnectionError:
        raise BloomwheelError(OUT_OF_MEMORY) from None
    finally:
        process.kill()
        process.join()


def _run(
    pipe: Connection,
    settings: Settings,
    step: Callable[..., Any],
    arguments: Sequence[object],
    is_watched: bool,
) -> None:
    def progress(done: int, total: int) -> None:
        """Report progress to the parent.

        It waits for the answer, so that a cancelled import goes no further.
        """
        pipe.send(("progress", (done, total)))
        pipe.recv()

    try:
        watching = {"progress": progress} if is_watched else {}
        pipe.send(("done", step(open_home(settings), *arguments, **watching)))
    except DatabaseDownError as error:
        pipe.send(("failed", error))
    except BloomwheelError as error:
        pipe.send(("failed", BloomwheelError(str(error))))
    except MemoryError:
        pipe.send(("failed", BloomwheelError(OUT_OF_MEMORY)))
    except Exception:
        pipe.send(("failed", RuntimeError(traceback.format_exc())))
