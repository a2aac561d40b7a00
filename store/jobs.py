"""The queue of background jobs, and the record of how each went."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import (
    JSON,
    Column,
    Connection,
    DateTime,
    ForeignKey,
    Integer,
    String,
    Table,
    Text,
    func,
    insert,
    select,
    update,
)

from models.days import now
from store.schema import id_column, metadata

jobs = Table(
    "jobs",
    metadata,
    id_column(),
    Column("site_id", ForeignKey("sites.id"), index=True),
    Column("kind", String, nullable=False),
    Column("arguments", JSON, nullable=False),
    Column("state", String, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("done", Integer, nullable=False),
    Column("total", Integer, nullable=False),
    Column("message", Text, nullable=False),
    Column("touched_at", DateTime, nullable=False),
)


class State(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


OPEN = (State.WAITING, State.RUNNING)


@dataclass(frozen=True)
class Job:
    id: int
    site_id: int | None
    kind: str
    arguments: dict[str, Any]
    state: str
    attempts: int
    done: int
    total: int
    message: str  # what came of it, for the user
    touched_at: datetime

    @property
    def is_open(self) -> bool:
        return self.state in OPEN


def add_job(db: Connection, site_id: int | None, kind: str, arguments: dict[str, Any]) -> Job:
    new = insert(jobs).values(
        site_id=site_id,
        kind=kind,
        arguments=arguments,
        state=State.WAITING,
        attempts=0,
        done=0,
        total=0,
        message="",
        touched_at=now(),
    )
    row: Any = db.execute(new.returning(jobs)).one()
    return Job(*row)


def find_job(db: Connection, job_id: int) -> Job | None:
    row = db.execute(select(jobs).where(jobs.c.id == job_id)).first()
    return Job(*row) if row else None


def latest_job(db: Connection, site_id: int | None, kind: str) -> Job | None:
    newest = select(jobs).where(jobs.c.site_id == site_id, jobs.c.kind == kind)
    row = db.execute(newest.order_by(jobs.c.id.desc()).limit(1)).first()
    return Job(*row) if row else None


def open_jobs(db: Connection) -> list[Job]:
    return [
        Job(*row) for row in db.execute(select(jobs).where(jobs.c.state.in_(OPEN)).order_by("id"))
    ]


def oldest_waiting(db: Connection) -> int | None:
    """Return the id of the job that is next in the queue."""
    return db.scalar(select(func.min(jobs.c.id)).where(jobs.c.state == State.WAITING))


def change_job(db: Connection, job: Job, **values: object) -> Job | None:
    """Change a job, or return None if it was meanwhile cancelled, finished or taken by another."""
    same = (jobs.c.id == job.id, jobs.c.state == job.state, jobs.c.attempts == job.attempts)
    change = update(jobs).where(*same).values(touched_at=now(), **values)
    row: Any = db.execute(change.returning(jobs)).first()
    return Job(*row) if row else None
