"""Long work that runs in the worker, with progress, and can be cancelled."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from functools import cache
from pkgutil import resolve_name
from typing import Any

from huey import Huey, RedisHuey, SqliteHuey
from huey.serializer import JSONSerializer
from sqlalchemy import Connection

from models.errors import BloomwheelError, ConflictError, NotFoundError
from store import jobs
from store.database import now, writing
from store.jobs import Job, State
from workflows.home import Home, require_site

# Each is called as handler(home, progress, **arguments), and returns a sentence for the user.
# `progress(done, total)` raises once the job is cancelled, so a handler stores its result last.
HANDLERS = {
    "daily": "workflows.schedule.daily_run:daily_job",
    "fetch": "workflows.data.feeds:fetch_job",
    "train": "workflows.training.train:train_for_review",
    "adopt": "workflows.training.train:train_as_reviewed",
    "borrow": "workflows.training.train:borrow_for_review",
    "study": "workflows.study.run:study_job",
}
MAX_OPEN = 200
MAX_ATTEMPTS = 2
HEARTBEAT_SECONDS = 3
SILENT_AFTER = timedelta(seconds=30)
_PROGRESS_SECONDS = 0.3


class _Stopped(Exception):
    pass


def submit(home: Home, kind: str, site_name: str | None, **arguments: Any) -> Job:
    with writing(home.engine) as db:
        job = add(db, kind, require_site(db, site_name).id if site_name else None, arguments)
    enqueue(home, job)
    return job


def add(db: Connection, kind: str, site_id: int | None, arguments: dict[str, Any]) -> Job:
    """A site has at most one open job of each kind."""
    waiting = jobs.open_jobs(db)
    if site_id and any((job.site_id, job.kind) == (site_id, kind) for job in waiting):
        raise ConflictError("That is already under way for this site. Wait, or cancel it.")
    if len(waiting) >= MAX_OPEN:
        raise BloomwheelError(f"{MAX_OPEN} jobs are already waiting. Try again later.")
    return jobs.add_job(db, site_id, kind, arguments)


def enqueue(home: Home, job: Job) -> None:
    """If the queue is down, `recover` brings the job back once it is up."""
    try:
        queue_of(home)[1](job.id)
    except Exception as error:
        logging.getLogger(__name__).warning("The queue is not working: %s", type(error).__name__)


def job_by_id(home: Home, job_id: int) -> Job:
    with home.engine.connect() as db:
        if job_id < 2**31 and (job := jobs.find_job(db, job_id)):
            return job
    raise NotFoundError(f"There is no job {job_id}.")


def latest_job(home: Home, kind: str, site_name: str) -> Job | None:
    with home.engine.connect() as db:
        return jobs.latest_job(db, require_site(db, site_name).id, kind)


def cancel(home: Home, job_id: int) -> None:
    with writing(home.engine) as db:
        if (job := jobs.find_job(db, job_id)) and job.is_open:
            jobs.change_job(db, job, state=State.CANCELLED, message="Cancelled.")


@cache
def queue_of(home: Home) -> tuple[Huey, Callable[[int], object]]:
    """The queue, and the function that puts a job on it."""
    options: dict[str, Any] = {"results": False, "serializer": JSONSerializer()}
    if url := home.settings.redis_url.get_secret_value():
        huey: Huey = RedisHuey("bloomwheel", url=url, **options)
    else:
        huey = SqliteHuey("bloomwheel", filename=str(home.settings.home / "queue.db"), **options)
    return huey, huey.task(name="run")(lambda job_id: run(home, job_id))


def run(home: Home, job_id: int) -> None:
    """Does nothing unless the job is waiting, so queueing it twice is harmless."""
    job = job_by_id(home, job_id)
    running = job.state == State.WAITING and _change(
        home, job, state=State.RUNNING, attempts=job.attempts + 1
    )
    if not running:
        return
    finished, reported = threading.Event(), [0.0]

    def beat() -> None:
        while not finished.wait(HEARTBEAT_SECONDS):
            with suppress(BloomwheelError):
                _change(home, running)

    def progress(done: int, total: int) -> None:
        if done >= total or time.monotonic() - reported[0] > _PROGRESS_SECONDS:
            reported[0] = time.monotonic()
            if not _change(home, running, done=done, total=total):
                raise _Stopped

    threading.Thread(target=beat, daemon=True).start()
    try:
        message = resolve_name(HANDLERS[job.kind])(home, progress, **job.arguments)
        _change(home, running, state=State.DONE, message=message)
    except _Stopped:
        pass
    except BloomwheelError as error:
        _change(home, running, state=State.FAILED, message=str(error))
    except Exception:
        logging.getLogger(__name__).exception("Job %s failed", job_id)
        message = "It failed through a fault in Bloomwheel. The worker's log has the details."
        _change(home, running, state=State.FAILED, message=message)
    finally:
        finished.set()


def recover(home: Home) -> None:
    """Queue again what the queue lost or a dead worker left. A second interruption is a failure."""
    with home.engine.connect() as db:
        silent = [job for job in jobs.open_jobs(db) if now() - job.touched_at > SILENT_AFTER]
    for job in silent:
        if job.attempts >= MAX_ATTEMPTS:
            _change(home, job, state=State.FAILED, message="It was interrupted twice. Try again.")
        elif _change(home, job, state=State.WAITING):
            enqueue(home, job)


def _change(home: Home, job: Job, **values: object) -> Job | None:
    with writing(home.engine) as db:
        return jobs.change_job(db, job, **values)
