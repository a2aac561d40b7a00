"""Keep a worker running beside the web server."""

import logging
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

from workflows.settings import Settings, from_environment

_RESTART_SECONDS = 3
# A web worker that is forked while a process is being started would hold that start up for good.
_starting = threading.Lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_starting.acquire,
        after_in_parent=_starting.release,
        after_in_child=_starting.release,
    )


def start_beside_server() -> None:
    """Start a worker.

    The worker is started again whenever it dies, and ends when this process does.
    """
    settings = from_environment()
    if settings.run_worker:
        threading.Thread(target=_keep_running, args=[settings], daemon=True).start()


def _keep_running(settings: Settings) -> None:
    while True:
        try:
            with _start(settings) as worker:
                worker.wait()
        except OSError:
            logging.getLogger(__name__).exception("The worker could not be started")
        time.sleep(_RESTART_SECONDS)
        logging.getLogger(__name__).warning("The worker has stopped. Starting it again.")


def _start(settings: Settings) -> subprocess.Popen[bytes]:
    """Start a worker's process. The worker watches this process, and so ends however that does."""
    with _starting:
        return subprocess.Popen(
            [sys.executable, "-m", "workflows.schedule.worker", str(os.getpid())],
            stdin=subprocess.DEVNULL,
            cwd=Path(__file__).parents[2],
            env={**os.environ, "BLOOMWHEEL_HOME": str(settings.home.expanduser().absolute())},
        )
