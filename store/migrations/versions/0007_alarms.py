"""Alarms, deadlines, the second list, and one log for events, decisions and recommendations."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    for table, name, kind, default in (
        ("sites", "alarms_stamp", sa.String, ""),
        ("sites", "remind_minutes", sa.Integer, "60"),
        ("alert_levels", "deadline_hours", sa.Integer, "0"),
        ("lake_levels", "deadline_hours", sa.Integer, "0"),
        ("recipients", "is_second", sa.Boolean, sa.false()),
        ("last_told", "digest_day", sa.Integer, "0"),
    ):
        op.add_column(table, sa.Column(name, kind, nullable=False, server_default=default))
    _create(
        "alarms",
        sa.Column("is_live", sa.Boolean, nullable=False),
        sa.Column("ended_at", sa.DateTime),
        sa.Column("content", sa.JSON, nullable=False),
    )
    op.create_index("ix_alarms_site_id", "alarms", ["site_id"])
    op.create_index("ix_alarms_is_live", "alarms", ["is_live"])
    _start_log()
    _keep_waiting_results()


def _create(name: str, *columns: sa.schema.SchemaItem) -> sa.Table:
    return op.create_table(
        name,
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("site_id", sa.Integer, nullable=False),
        *columns,
        sa.PrimaryKeyConstraint("id", name=op.f(f"pk_{name}")),
        sa.ForeignKeyConstraint(["site_id"], ["sites.id"], name=op.f(f"fk_{name}_site_id")),
    )


def _start_log() -> None:
    log = _create(
        "log",
        sa.Column("at", sa.DateTime, nullable=False),
        sa.Column("kind", sa.String, nullable=False),
        sa.Column("author", sa.String, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("topic", sa.Text, nullable=False),
        sa.Column("day", sa.Integer),
        sa.Column("issued_id", sa.Integer),
        sa.Column("alarm_id", sa.Integer),
        sa.Column("withdrawn_at", sa.DateTime),
        sa.ForeignKeyConstraint(["issued_id"], ["issued.id"], name=op.f("fk_log_issued_id")),
        sa.ForeignKeyConstraint(["alarm_id"], ["alarms.id"], name=op.f("fk_log_alarm_id")),
    )
    op.create_index("ix_log_site_id", "log", ["site_id", "kind"])
    op.create_index("ix_log_issued_id", "log", ["issued_id"])
    op.create_index("ix_log_alarm_id", "log", ["alarm_id"])
    blank = {"author": "", "topic": "", "day": None, "issued_id": None, "withdrawn_at": None}
    entries = sorted(_earlier_entries(), key=lambda entry: entry["at"])
    op.bulk_insert(log, [blank | entry | {"id": key} for key, entry in enumerate(entries, 1)])
    op.execute("DELETE FROM last_ids WHERE table_name = 'events'")
    op.execute(f"INSERT INTO last_ids VALUES ('log', {len(entries)}), ('alarms', 0)")
    op.drop_table("decisions")
    op.drop_table("events")
    op.execute("ALTER TABLE issued DROP COLUMN recommendation")


def _earlier_entries() -> Iterator[dict[str, Any]]:
    for kind, query in (
        (
            "event",
            "site_id, made_at AS at, author, note AS text, kind AS topic, day, "
            "undone_at AS withdrawn_at FROM events ORDER BY id",
        ),
        (
            "recommended",
            "site_id, issued_at AS at, author, recommendation AS text, id AS issued_id "
            "FROM issued WHERE recommendation <> '' ORDER BY id",
        ),
        (
            "decided",
            "site_id, noted_at AS at, d.author, text, issued_id "
            "FROM decisions d JOIN issued ON issued.id = issued_id ORDER BY d.id",
        ),
    ):
        yield from ({**row, "kind": kind} for row in _rows(query))
    for row in _rows(
        "site_id, coalesce(tried_at, written_at) AS at, subject, channel, address, state, reason "
        "FROM deliveries WHERE state IN ('sent', 'stopped') ORDER BY id"
    ):
        to = row["address"]
        if row["channel"] != "e-mail":
            to = f"the webhook at {urlsplit(to).hostname}" if to else "the webhook in the settings"
        is_sent = row["state"] == "sent"
        yield {
            "site_id": row["site_id"],
            "at": row["at"],
            "kind": "notice sent" if is_sent else "notice failed",
            "text": to if is_sent else f"{to}. {row['reason']}",
            "topic": row["subject"].partition(": ")[2],
        }


def _rows(query: str) -> list[sa.RowMapping]:
    typed = sa.text(f"SELECT {query}").columns(at=sa.DateTime, withdrawn_at=sa.DateTime)
    return list(op.get_bind().execute(typed).mappings())


def _keep_waiting_results() -> None:
    """A result whose notice had not been written yet is still told."""
    news = _create(
        "alarm_news",
        sa.Column("stored_at", sa.DateTime, nullable=False),
        sa.Column("changes", sa.JSON, nullable=False),
    )
    query = sa.text("SELECT site_id, stored_at, reached FROM new_results ORDER BY id")
    typed = query.columns(stored_at=sa.DateTime, reached=sa.JSON)
    for site_id, stored_at, reached in op.get_bind().execute(typed).all():
        changes = [
            {
                "happened": "new result",
                "alarm": one,
                "text": f"{one['headline']}. {one['evidence']}",
            }
            for one in reached
        ]
        op.execute(news.insert().values(site_id=site_id, stored_at=stored_at, changes=changes))
    op.drop_table("new_results")
