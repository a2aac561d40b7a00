"""A logger's single readings, and files that continue an earlier import."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("contributions", sa.Column("zlib_logged", sa.LargeBinary))
    for name in ("logged_from", "logged_to"):
        op.add_column("contributions", sa.Column(name, sa.Integer))
    for name in ("size", "continues"):
        op.add_column("imports", sa.Column(name, sa.Integer))
    op.add_column("imports", sa.Column("sha256", sa.String))
