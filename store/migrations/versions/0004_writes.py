"""One-time tokens, ids that are never reused, what embeds show, and values before an undo."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_NUMBERED = (
    "events exclusions imports issued jobs keys model_versions sample_tables sites studies uploads"
)


def upgrade() -> None:
    op.create_table(
        "writes",
        sa.Column("digest", sa.String, nullable=False),
        sa.Column("begun_at", sa.DateTime, nullable=False),
        sa.Column("outcome", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_writes")),
    )
    op.create_index("ix_writes_begun_at", "writes", ["begun_at"])

    op.create_table(
        "last_ids",
        sa.Column("table_name", sa.String, nullable=False),
        sa.Column("last_id", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("table_name", name=op.f("pk_last_ids")),
    )
    for name in _NUMBERED.split():
        op.execute(f"INSERT INTO last_ids SELECT '{name}', coalesce(max(id), 0) FROM {name}")

    # Links that exist already go on showing the wheel.
    for name, default in (("shows_wheel", sa.true()), ("shows_names", sa.false())):
        op.add_column("keys", sa.Column(name, sa.Boolean, nullable=False, server_default=default))

    op.create_table(
        "histories_before_undo",
        sa.Column("import_id", sa.Integer, nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("label", sa.String, nullable=False),
        sa.Column("unit", sa.String, nullable=False),
        sa.Column("group_name", sa.String, nullable=False),
        sa.Column("zlib_npy", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("import_id", "name", name=op.f("pk_histories_before_undo")),
        sa.ForeignKeyConstraint(
            ["import_id"], ["imports.id"], name=op.f("fk_histories_before_undo_import_id")
        ),
    )
