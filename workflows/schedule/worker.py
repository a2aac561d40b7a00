"""The process that runs jobs, sends notices and watches the folder."""

import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

from workflows.admin import health
from workflows.alerts import flat_table
from workflows.alerts.keep_alarms import catch_up
from workflows.alerts.send_notices import start_sending
from workflows.alerts.status_cache import prepare_tomorrow, site_statuses
from workflows.alerts.write_notices import write_alarm_notices, write_notices
from workflows.data.files import watched_folder
from workflows.home import Home, open_home
from workflows.schedule import job_runner
from workflows.schedule.daily_schedule import submit_if_due
from workflows.schedule.renewal import submit_renewals

Chore = Callable[[Home], object]
# The seconds between rounds, and a round's chores. Each round has a thread of its own.
_ROUNDS: list[tuple[float, list[Chore]]] = [
    # Twice, so that a long job does not hold up every other.
    (0.3, [job_runner.run_waiting]),
    (0.3, [job_runner.run_waiting]),
    (1, [write_alarm_notices, start_sending]),
    (2, [catch_up]),
    (10, [health.pulse, job_runner.recover, submit_renewals, submit_if_due]),
    (10, [watched_folder.report_stall, write_notices, site_statuses, prepare_tomorrow]),
    (30, [flat_table.write_to_folder]),
    (watched_folder.ROUND_SECONDS, [watched_folder.watch_once]),
]


def work(home: Home) -> None:
    """Do every round until the process is stopped. A job that is cut short runs again later."""
    # A container's first process ignores any signal for which it has no handler.
    for stop in signal.SIGINT, signal.SIGTERM:
        signal.signal(stop, lambda *_: os._exit(0))
    for seconds, chores in _ROUNDS:
        threading.Thread(target=_repeat, args=[home, seconds, chores], daemon=True).start()
    while True:
        time.sleep(1)


def _repeat(home: Home, seconds: float, chores: list[Chore]) -> None:
    failing: set[Chore] = set()  # logged once each, so that an outage does not fill the log
    while True:
        for chore in chores:
            try:
                chore(home)
                failing.discard(chore)
            except Exception:
                if chore not in failing:
                    logging.getLogger(__name__).exception("The worker failed to %s", chore.__name__)
                failing.add(chore)
        time.sleep(seconds)


def _end_with(server_id: int) -> None:
    """End this process when the server's ends.

    It polls: on Windows, a thread that waits on standard input hangs the loading of SciPy.
    """
    with suppress(psutil.Error):
        server = psutil.Process(server_id)
        while server.is_running() and server.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.3)
    os._exit(0)


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(5)  # the screens come first
    threading.Thread(target=_end_with, args=[int(sys.argv[1])], daemon=True).start()
    work(open_home())
