"""The single results behind daily values, merged variables, and the series of each feed."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    for table in ("histories", "contributions"):
        op.add_column(table, sa.Column("zlib_results", sa.LargeBinary))
    op.add_column("variables", sa.Column("merged_into", sa.String))
    op.add_column("feeds", sa.Column("series", sa.JSON))
