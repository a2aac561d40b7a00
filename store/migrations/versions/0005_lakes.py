"""Lakes and their levels, several forecasts at a site, and variables derived from others."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("sites", sa.Column("lake", sa.String))
    op.add_column(
        "sites", sa.Column("is_intake", sa.Boolean, nullable=False, server_default=sa.false())
    )
    # Every model so far belongs to forecast 0, which is its site's main one.
    for table, name in (("sites", "main_forecast"), ("model_versions", "forecast")):
        op.add_column(table, sa.Column(name, sa.Integer, nullable=False, server_default="0"))

    op.create_table(
        "lake_levels",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("lake", sa.String, nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("threshold", sa.Double, nullable=False),
        sa.Column("unit", sa.String, nullable=False),
        sa.Column("variable", sa.String, nullable=False),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("framework", sa.String, nullable=False),
        sa.Column("trigger_chance", sa.Double, nullable=False, server_default="0.2"),
        sa.Column("samples_in_a_row", sa.Integer, nullable=False, server_default="1"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_lake_levels")),
    )
    op.create_table(
        "derived_variables",
        sa.Column("site_id", sa.Integer, nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("definition", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("site_id", "name", name=op.f("pk_derived_variables")),
        sa.ForeignKeyConstraint(
            ["site_id"], ["sites.id"], name=op.f("fk_derived_variables_site_id")
        ),
    )
