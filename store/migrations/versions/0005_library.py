"""The library of models."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0002"


def _belongs_to(table: str, column: str, parent: str) -> sa.ForeignKeyConstraint:
    name = f"fk_{table}_{column}"
    return sa.ForeignKeyConstraint([column], [f"{parent}.id"], name=name, ondelete="CASCADE")


def upgrade() -> None:
    op.create_table(
        "site_facts",
        sa.Column("site_id", sa.Integer(), autoincrement=False),
        sa.Column("facts", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("site_id", name="pk_site_facts"),
        _belongs_to("site_facts", "site_id", "sites"),
    )
    op.create_table(
        "version_traits",
        sa.Column("version_id", sa.Integer(), autoincrement=False),
        sa.Column("target_title", sa.String(), nullable=False),
        sa.Column("traits", sa.JSON(), nullable=False),
        sa.Column("lends", sa.Boolean(), nullable=False),
        sa.Column("last_day", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("version_id", name="pk_version_traits"),
        _belongs_to("version_traits", "version_id", "model_versions"),
    )
    op.create_table(
        "model_files",
        sa.Column("name", sa.String()),
        sa.Column("simulated", sa.Boolean(), nullable=False),
        sa.Column("target_title", sa.String(), nullable=False),
        sa.Column("profile", sa.JSON(), nullable=False),
        sa.Column("has_samples", sa.Boolean(), nullable=False),
        sa.Column("last_day", sa.Integer(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_model_files"),
    )
    op.create_table(
        "uploaded_ensembles",
        sa.Column("site_id", sa.Integer()),
        sa.Column("name", sa.String()),
        sa.Column("target", sa.String(), nullable=False),
        sa.Column("horizon", sa.Integer(), nullable=False),
        sa.Column("zlib_json", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("site_id", "name", name="pk_uploaded_ensembles"),
        _belongs_to("uploaded_ensembles", "site_id", "sites"),
    )
