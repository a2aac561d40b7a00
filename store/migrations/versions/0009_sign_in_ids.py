"""What an identity provider calls each user."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("users", sa.Column("sign_in_id", sa.String, nullable=False, server_default=""))
