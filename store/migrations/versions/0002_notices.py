"""The outbox, recipients, faults, and each level's trigger chance and samples in a row."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column(
        "alert_levels", sa.Column("trigger_chance", sa.Double, nullable=False, server_default="0.2")
    )
    op.add_column(
        "alert_levels",
        sa.Column("samples_in_a_row", sa.Integer, nullable=False, server_default="1"),
    )
    _create(
        "faults",
        ["site_id", "source"],
        sa.Column("source", sa.String, nullable=False),
        sa.Column("message", sa.Text, nullable=False),
    )
    _create(
        "recipients",
        ["id"],
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("channel", sa.String, nullable=False),
        sa.Column("address", sa.Text, nullable=False),
    )
    _create(
        "last_told",
        ["site_id", "channel", "address"],
        sa.Column("channel", sa.String, nullable=False),
        sa.Column("address", sa.Text, nullable=False),
        sa.Column("concerns", sa.JSON, nullable=False),
    )
    _create(
        "new_results",
        ["id"],
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("stored_at", sa.DateTime, nullable=False),
        sa.Column("reached", sa.JSON, nullable=False),
    )
    _create(
        "deliveries",
        ["id"],
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("message_id", sa.String, nullable=False),
        sa.Column("written_at", sa.DateTime, nullable=False),
        sa.Column("kind", sa.String, nullable=False),
        sa.Column("status", sa.String, nullable=False),
        sa.Column("subject", sa.Text, nullable=False),
        sa.Column("body", sa.Text, nullable=False),
        sa.Column("channel", sa.String, nullable=False),
        sa.Column("address", sa.Text, nullable=False),
        sa.Column("state", sa.String, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("tried_at", sa.DateTime),
        sa.Column("reason", sa.Text, nullable=False),
    )
    op.create_index("ix_recipients_site_id", "recipients", ["site_id"])
    op.create_index("ix_deliveries_site_id", "deliveries", ["site_id"])
    op.create_index("ix_deliveries_state", "deliveries", ["state"])


def _create(name: str, key: list[str], *columns: sa.schema.SchemaItem) -> None:
    op.create_table(
        name,
        sa.Column("site_id", sa.Integer, nullable=False),
        *columns,
        sa.PrimaryKeyConstraint(*key, name=op.f(f"pk_{name}")),
        sa.ForeignKeyConstraint(["site_id"], ["sites.id"], name=op.f(f"fk_{name}_site_id")),
        sqlite_autoincrement=key == ["id"],
    )
