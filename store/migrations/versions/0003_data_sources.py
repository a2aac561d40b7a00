"""Undoable imports, uploads, layouts, feeds, exclusions and events."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def _required(name: str, kind: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, **options)


def _site_table(name: str, key: list[str], *columns: sa.Column[Any], **options: Any) -> None:
    numbered = key == ["id"]
    op.create_table(
        name,
        *([_required("id", sa.Integer)] if numbered else []),
        _required("site_id", sa.Integer, index=numbered),
        *columns,
        sa.PrimaryKeyConstraint(*key, name=f"pk_{name}"),
        sa.ForeignKeyConstraint(["site_id"], ["sites.id"], name=f"fk_{name}_site_id"),
        **options,
    )


def upgrade() -> None:
    op.add_column("imports", _required("author", sa.String, server_default=""))
    op.add_column("imports", sa.Column("summary", sa.JSON))
    op.add_column("imports", sa.Column("undone_at", sa.DateTime))
    op.add_column("imports", _required("undone_by", sa.String, server_default=""))
    op.create_table(
        "contributions",
        _required("variable_id", sa.Integer),
        _required("import_id", sa.Integer),
        _required("columns", sa.JSON),
        _required("zlib_json", sa.LargeBinary),
        sa.PrimaryKeyConstraint("variable_id", "import_id", name="pk_contributions"),
        sa.ForeignKeyConstraint(
            ["variable_id"], ["variables.id"], name="fk_contributions_variable_id"
        ),
        sa.ForeignKeyConstraint(["import_id"], ["imports.id"], name="fk_contributions_import_id"),
    )
    _site_table(
        "exclusions",
        ["id"],
        _required("variable", sa.String),
        _required("first_day", sa.Integer),
        _required("last_day", sa.Integer),
        _required("reason", sa.Text),
        _required("author", sa.String),
        _required("made_at", sa.DateTime),
        sa.Column("undone_at", sa.DateTime),
    )
    _site_table(
        "events",
        ["id"],
        _required("kind", sa.String),
        _required("day", sa.Integer),
        _required("note", sa.Text),
        _required("author", sa.String),
        _required("made_at", sa.DateTime),
        sa.Column("undone_at", sa.DateTime),
    )
    _site_table(
        "uploads",
        ["id"],
        _required("file_name", sa.String),
        _required("uploaded_at", sa.DateTime),
        _required("preview", sa.JSON),
        _required("zlib_content", sa.LargeBinary),
        sqlite_autoincrement=True,
    )
    _site_table(
        "layouts",
        ["site_id", "signature"],
        _required("signature", sa.String),
        _required("file_name", sa.String),
        _required("choices", sa.JSON),
    )
    _site_table(
        "feeds",
        ["site_id", "service", "place"],
        _required("service", sa.String),
        _required("place", sa.String),
        _required("since", sa.Integer),
        sa.Column("fetched_to", sa.Integer),
        sa.Column("tried_at", sa.DateTime),
        _required("failed", sa.Boolean),
        _required("message", sa.Text),
    )
    _site_table(
        "watched_files",
        ["site_id", "file_name"],
        _required("file_name", sa.String),
        _required("stamp", sa.String),
        _required("seen_at", sa.DateTime),
        _required("failed", sa.Boolean),
        _required("message", sa.Text),
    )
