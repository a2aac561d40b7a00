"""The schema. Days are counted from 1970-01-01, and times are UTC."""

from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    DateTime,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
    UniqueConstraint,
    false,
)
from sqlalchemy.engine.default import DefaultExecutionContext

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_name)s",
    }
)

# A database gives a deleted row's number out again, SQLite at once and PostgreSQL after a restore.
# An old tab would then act on the wrong row, so numbers that reach users are counted here.
last_ids = Table(
    "last_ids",
    metadata,
    Column("table_name", String, primary_key=True),
    Column("last_id", Integer, nullable=False),
)

LAST_ID = 2**31 - 1  # that an id column can hold


def id_column() -> Column[int]:
    """Return a primary key that is never used twice. Its table needs a row in `last_ids`."""
    return Column("id", Integer, primary_key=True, default=_next_id)


def _next_id(context: DefaultExecutionContext) -> int:
    assert context.current_column is not None
    own = last_ids.update().filter_by(table_name=context.current_column.table.name)
    counted = own.values(last_id=last_ids.c.last_id + 1).returning(last_ids.c.last_id)
    return int(context.connection.execute(counted).scalar_one())


lakes = Table("lakes", metadata, id_column(), Column("name", String, nullable=False, unique=True))

sites = Table(
    "sites",
    metadata,
    id_column(),
    Column("name", String, nullable=False, unique=True),
    Column("simulated", Boolean, nullable=False),
    # Replaced whenever the site's record changes, so that it can serve as a cache key.
    Column("record_stamp", String, nullable=False),
    # The same for everything else: its model, edits, levels and issued forecasts.
    Column("stamp", String, nullable=False),
    Column("lake_id", ForeignKey("lakes.id")),
    Column("is_intake", Boolean, nullable=False, server_default=false()),
    Column("main_forecast", Integer, nullable=False, server_default="0"),
    # Both stamps and the day, as they were when its alarms were last worked out.
    Column("alarms_stamp", String, nullable=False, server_default=""),
    # How long an urgent alarm waits for an answer before it is sent again.
    Column("remind_minutes", Integer, nullable=False, server_default="60"),
    Column("archived_at", DateTime),
)

# Links, scripts and watched folders go on working under the name that a site or a lake once had.
former_names = Table(
    "former_names",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", String, nullable=False, index=True),
    Column("site_id", ForeignKey("sites.id")),
    Column("lake_id", ForeignKey("lakes.id")),
)

variables = Table(
    "variables",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("site_id", ForeignKey("sites.id"), nullable=False),
    Column("name", String, nullable=False),
    Column("label", String, nullable=False),
    Column("unit", String, nullable=False),
    Column("group_name", String, nullable=False),
    # The variable that took over its values. The row stays, so that its name still leads there.
    Column("merged_into", String),
    UniqueConstraint("site_id", "name"),
)

delays = Table(
    "delays",
    metadata,
    Column("site_id", ForeignKey("sites.id"), primary_key=True),
    Column("group_name", String, primary_key=True),
    Column("days", Integer, nullable=False),
)

imports = Table(
    "imports",
    metadata,
    id_column(),
    Column("site_id", ForeignKey("sites.id"), nullable=False),
    Column("file_name", String, nullable=False),
    Column("digest", String, nullable=False),
    Column("imported_at", DateTime, nullable=False),
    Column("zlib_content", LargeBinary, nullable=False),
    Column("author", String, nullable=False, server_default=""),
    Column("summary", JSON),
    Column("undone_at", DateTime),
    Column("undone_by", String, nullable=False, server_default=""),
    Column("size", Integer),  # of the whole file, as is its hash
    Column("sha256", String),
    # An import whose file this one begins with. Its content is then only what follows that.
    Column("continues", Integer),
    UniqueConstraint("site_id", "digest"),
)

# A whole series is always read together, and one array loads ten times as fast as a row a day.
histories = Table(
    "histories",
    metadata,
    Column("variable_id", ForeignKey("variables.id"), primary_key=True),
    Column("columns", JSON, nullable=False),  # what the files called it
    Column("last_sampled", Integer, nullable=False),
    Column("zlib_npy", LargeBinary, nullable=False),  # see models.daily_values
    Column("zlib_results", LargeBinary),  # the single results behind the current values
)

model_versions = Table(
    "model_versions",
    metadata,
    id_column(),
    Column("site_id", ForeignKey("sites.id"), nullable=False),
    Column("number", Integer, nullable=False),
    Column("trained_at", DateTime, nullable=False),
    Column("target", String, nullable=False),
    Column("author", String, nullable=False),
    Column("waiting", Boolean, nullable=False),  # for review
    # Which of the site's forecasts it is a model for.
    Column("forecast", Integer, nullable=False, server_default="0"),
    # Rises each time a version is put to use, so the highest is that forecast's current model.
    Column("turn", Integer),
    Column("digest", String, nullable=False),
    Column("zlib_json", LargeBinary, nullable=False),
    UniqueConstraint("site_id", "number"),
)


def _level_columns() -> list[Column[Any]]:
    return [
        Column("id", Integer, primary_key=True),
        Column("name", String, nullable=False),
        Column("threshold", Double, nullable=False),
        Column("unit", String, nullable=False),
        Column("variable", String, nullable=False),
        Column("action", Text, nullable=False),
        Column("framework", String, nullable=False),
        Column("trigger_chance", Double, nullable=False, server_default="0.2"),
        Column("samples_in_a_row", Integer, nullable=False, server_default="1"),
        Column("deadline_hours", Integer, nullable=False, server_default="0"),
    ]


alert_levels = Table(
    "alert_levels",
    metadata,
    Column("site_id", ForeignKey("sites.id"), nullable=False, index=True),
    *_level_columns(),
    Column("origin", String, nullable=False, server_default=""),  # see store.alerts.levels.Origin
)

lake_levels = Table(
    "lake_levels", metadata, Column("lake_id", ForeignKey("lakes.id")), *_level_columns()
)

# Append-only.
edit_log = Table(
    "edit_log",
    metadata,
    Column("site_id", ForeignKey("sites.id"), primary_key=True),
    Column("revision", Integer, primary_key=True),
    Column("entry", JSON, nullable=False),
)

scenarios = Table(
    "scenarios",
    metadata,
    Column("site_id", ForeignKey("sites.id"), primary_key=True),
    Column("name", String, primary_key=True),
    Column("day", Integer, nullable=False),
    Column("what_if", JSON, nullable=False),
)
