"""The process that runs jobs."""

import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path

from workflows import jobs
from workflows.admin import health
from workflows.alerts.status_cache import site_statuses
from workflows.data.watched_folder import keep_watch
from workflows.home import Home, open_home
from workflows.schedule import daily_run, job_runner
from workflows.schedule.renewal import submit_renewals
from workflows.settings import from_environment

_ROUND_SECONDS = 10
_THREADS = 2


def work(home: Home) -> None:
    """Runs until the process is stopped."""
    threading.Thread(target=_keep_house, args=[home], daemon=True).start()
    threading.Thread(target=keep_watch, args=[home], daemon=True).start()
    huey, _ = jobs.open_queue(home, partial(job_runner.run, home))
    huey.create_consumer(workers=_THREADS, max_delay=0.5, periodic=False).run()


def start_beside_server() -> subprocess.Popen[bytes] | None:
    """A worker that ends when this process does, however that happens. Keep what is returned."""
    settings = from_environment()
    if not settings.run_worker:
        return None
    home = str(settings.home.expanduser().absolute())
    return subprocess.Popen(
        [sys.executable, "-m", __name__],
        stdin=subprocess.PIPE,
        cwd=Path(__file__).parents[2],
        env={**os.environ, "BLOOMWHEEL_HOME": home},
    )


def _keep_house(home: Home) -> None:
    chores: list[Callable[[Home], object]] = [
        health.pulse,
        job_runner.recover,
        submit_renewals,
        lambda home: daily_run.submit_if_due(home, datetime.now()),
        site_statuses,
    ]
    while True:
        for chore in chores:
            try:
                chore(home)
            except Exception:
                logging.getLogger(__name__).exception("One of the worker's chores failed")
        time.sleep(_ROUND_SECONDS)


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(5)  # the screens come first
    threading.Thread(target=_end_with_parent, daemon=True).start()
    work(open_home())
