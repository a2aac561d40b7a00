"""Run a job in the worker, and bring back those that a dead worker left."""

import logging
import time
from collections.abc import Callable
from datetime import timedelta

from models.errors import BloomwheelError
from store import jobs
from store.database import is_recent, writing
from store.jobs import Job, State
from workflows.data.feeds import fetch_job
from workflows.data.files import large_files
from workflows.home import Home
from workflows.schedule.daily_run import daily_job
from workflows.schedule.heartbeat import beating

SILENT_AFTER = timedelta(seconds=30)
MAX_ATTEMPTS = 2
_PROGRESS_SECONDS = 0.3


class _Stopped(Exception):
    pass


def run_waiting(home: Home) -> None:
    """Run jobs, oldest first, until none is waiting."""
    while True:
        with home.engine.connect() as db:
            job_id = jobs.oldest_waiting(db)
        if job_id is None:
            return
        run(home, job_id)


def run(home: Home, job_id: int) -> None:
    """Claim a job and run it. Of workers that try at once, one does and the others return."""
    with home.engine.connect() as db:
        job = jobs.find_job(db, job_id)
    if job is None or job.state != State.WAITING:  # its site may have been removed
        return
    running = _change(home, job, state=State.RUNNING, attempts=job.attempts + 1)
    if not running:
        return
    reported_at = 0.0

    def progress(done: int, total: int) -> None:
        nonlocal reported_at
        if done >= total or time.monotonic() - reported_at > _PROGRESS_SECONDS:
            reported_at = time.monotonic()
            if not _change(home, running, done=done, total=total):
                raise _Stopped

    try:
        with beating(lambda: _change(home, running)):
            message = _handler(job.kind)(home, progress, **job.arguments)
        _change(home, running, state=State.DONE, message=message)
    except _Stopped:
        pass
    except BloomwheelError as error:
        _change(home, running, state=State.FAILED, message=str(error))
    except Exception:
        logging.getLogger(__name__).exception("Job %s failed", job_id)
        message = "It failed through a fault in Bloomwheel. The worker's log has the details."
        _change(home, running, state=State.FAILED, message=message)


def recover(home: Home) -> None:
    """Make the jobs that a dead worker left wait again. A second interruption is a failure."""
    with home.engine.connect() as db:
        running = [job for job in jobs.open_jobs(db) if job.state == State.RUNNING]
    for job in running:
        if is_recent(job.touched_at, SILENT_AFTER):
            continue
        if job.attempts >= MAX_ATTEMPTS:
            _change(home, job, state=State.FAILED, message="It was interrupted twice. Try again.")
        else:
            _change(home, job, state=State.WAITING)


def _change(home: Home, job: Job, **values: object) -> Job | None:
    with writing(home.engine) as db:
        return jobs.change_job(db, job, **values)


def _handler(kind: str) -> Callable[..., str]:
    """Return the function that does a kind of job.

    Each is called as handler(home, progress, **arguments), and returns a sentence for the user.
    `progress(done, total)` raises once the job is cancelled, so a handler stores its result last.
    Kinds and the names of their arguments are stored with each job. Training and studies need large
    libraries, so they are imported only for a job of theirs.
    """
    if kind == "daily":
        return daily_job
    if kind == "fetch":
        return fetch_job
    if kind == large_files.PREVIEW:
        return large_files.preview_job
    if kind == large_files.IMPORT:
        return large_files.import_job
    if kind == "study":
        from workflows.study.run import study_job

        return study_job
    from workflows.training import train

    trainings: dict[str, Callable[..., str]] = {
        "train": train.train_for_review,
        "adopt": train.train_as_reviewed,
        "borrow": train.borrow_for_review,
    }
    return trainings[kind]
