"""The forms that have been sent, so that none is acted on twice."""

from datetime import timedelta

from sqlalchemy import Column, Connection, DateTime, String, Table, Text, delete, insert, select

from models.days import now
from store.schema import metadata

UNDER_WAY = ""
_KEPT = timedelta(days=30)

writes = Table(
    "writes",
    metadata,
    Column("digest", String, primary_key=True),
    Column("begun_at", DateTime, nullable=False, index=True),
    Column("outcome", Text, nullable=False),
)


def claim(db: Connection, digest: str) -> str | None:
    """Claim a write. Return None if it is new, and otherwise its outcome."""
    outcome = db.scalar(select(writes.c.outcome).filter_by(digest=digest))
    if outcome is None:
        db.execute(delete(writes).where(writes.c.begun_at < now() - _KEPT))
        db.execute(insert(writes).values(digest=digest, begun_at=now(), outcome=UNDER_WAY))
    return outcome


def settle(db: Connection, digest: str, outcome: str | None) -> None:
    own = writes.c.digest == digest
    if outcome is None:
        db.execute(delete(writes).where(own))
    else:
        db.execute(writes.update().where(own).values(outcome=outcome))
