"""Studies, and the tables of samples that they run on."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "sample_tables",
        sa.Column("id", sa.Integer()),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("row_count", sa.Integer(), nullable=False),
        sa.Column("headings", sa.JSON(), nullable=False),
        sa.Column("added_at", sa.DateTime(), nullable=False),
        sa.Column("zlib_content", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_sample_tables"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "studies",
        sa.Column("id", sa.Integer()),
        sa.Column("site_id", sa.Integer(), index=True),
        sa.Column("table_id", sa.Integer(), index=True),
        sa.Column("job_id", sa.Integer()),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("about", sa.Text(), nullable=False),
        sa.Column("started_at", sa.DateTime(), nullable=False),
        sa.Column("zlib_report", sa.LargeBinary()),
        sa.Column("attachment", sa.LargeBinary()),
        sa.PrimaryKeyConstraint("id", name="pk_studies"),
        sa.ForeignKeyConstraint(["site_id"], ["sites.id"], name="fk_studies_site_id"),
        sa.ForeignKeyConstraint(["table_id"], ["sample_tables.id"], name="fk_studies_table_id"),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name="fk_studies_job_id"),
        sqlite_autoincrement=True,
    )
