"""Small named facts that every process shares: pulses, leases, plans and the signing key."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Column, Connection, DateTime, String, Table, Text, delete, insert, select

from models.days import now
from store.schema import metadata

app_state = Table(
    "marks",
    metadata,
    Column("name", String, primary_key=True),
    Column("value", Text, nullable=False),
    Column("set_at", DateTime, nullable=False),
)


@dataclass(frozen=True)
class StateEntry:
    value: str
    set_at: datetime


def find_state(db: Connection, name: str) -> StateEntry | None:
    entry = select(app_state.c.value, app_state.c.set_at).where(app_state.c.name == name)
    row = db.execute(entry).first()
    return StateEntry(*row) if row else None


def set_state(db: Connection, name: str, value: str = "") -> None:
    clear_state(db, name)
    db.execute(insert(app_state).values(name=name, value=value, set_at=now()))


def clear_state(db: Connection, name: str) -> None:
    db.execute(delete(app_state).where(app_state.c.name == name))
