"""Show that long work is still alive, so that work which has died can be taken over soon."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from models.errors import BloomwheelError

HEARTBEAT_SECONDS = 3


@contextmanager
def beating(beat: Callable[[], object]) -> Iterator[None]:
    finished = threading.Event()

    def keep_beating() -> None:
        while not finished.wait(HEARTBEAT_SECONDS):
            with suppress(BloomwheelError):
                beat()

    thread = threading.Thread(target=keep_beating, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
