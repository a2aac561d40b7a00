"""Long work that runs in the worker, with progress, and can be cancelled."""

from typing import Any

from sqlalchemy import Connection

from models.errors import BloomwheelError, ConflictError, NotFoundError
from store import jobs
from store.database import writing
from store.jobs import Job, State
from store.schema import LAST_ID
from workflows.home import Home
from workflows.sites import read_site, require_in_use, require_site

MAX_OPEN = 200


def submit(home: Home, kind: str, site_name: str | None, **arguments: Any) -> Job:
    with writing(home.engine) as db:
        return add(
            db,
            kind,
            require_in_use(require_site(db, site_name)).id if site_name else None,
            arguments,
        )


def add(db: Connection, kind: str, site_id: int | None, arguments: dict[str, Any]) -> Job:
    """Add a job. A site has at most one open job of each kind."""
    waiting = jobs.open_jobs(db)
    if site_id and any((job.site_id, job.kind) == (site_id, kind) for job in waiting):
        raise ConflictError("That is already under way for this site. Wait, or cancel it.")
    if len(waiting) >= MAX_OPEN:
        raise BloomwheelError(f"{MAX_OPEN} jobs are already waiting. Try again later.")
    return jobs.add_job(db, site_id, kind, arguments)


def job_by_id(home: Home, job_id: int) -> Job:
    with home.engine.connect() as db:
        if job_id <= LAST_ID and (job := jobs.find_job(db, job_id)):
            return job
    raise NotFoundError(f"There is no job {job_id}.")


def latest_job(home: Home, kind: str, site_name: str) -> Job | None:
    with read_site(home, site_name) as (db, site):
        return jobs.latest_job(db, site.id, kind)


def cancel(home: Home, job_id: int) -> None:
    with writing(home.engine) as db:
        if (job := jobs.find_job(db, job_id)) and job.is_open:
            jobs.change_job(db, job, state=State.CANCELLED, message="Cancelled.")
