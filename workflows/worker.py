"""The process that runs jobs."""

import logging
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

from workflows import jobs
from workflows.home import Home, open_home
from workflows.watching import keep_watch

_ROUND_SECONDS = 5
_THREADS = 2


def work(home: Home) -> None:
    """Runs until the process is stopped."""
    threading.Thread(target=_keep_house, args=[home], daemon=True).start()
    threading.Thread(target=keep_watch, args=[home], daemon=True).start()
    huey, _ = jobs.queue_of(home)
    huey.create_consumer(workers=_THREADS, max_delay=0.5, periodic=False).run()


def start_beside_server() -> subprocess.Popen[bytes]:
    """A worker that ends when this process does, however that happens. Keep what is returned."""
    home = str(open_home().settings.home.resolve())
    return subprocess.Popen(
        [sys.executable, "-m", __name__],
        stdin=subprocess.PIPE,
        cwd=Path(__file__).parents[1],
        env={**os.environ, "BLOOMWHEEL_HOME": home},
    )


def _keep_house(home: Home) -> None:
    while True:
        try:
            jobs.recover(home)
        except Exception:
            logging.getLogger(__name__).exception("The worker could not check its jobs")
        time.sleep(_ROUND_SECONDS)


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(5)  # the screens come first
    threading.Thread(target=_end_with_parent, daemon=True).start()
    work(open_home())
