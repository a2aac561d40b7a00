"""Lakes as things of their own, former names, archived sites, gates, and lakes' briefings."""

import json
import zlib
from collections import defaultdict
from datetime import timedelta
from itertools import pairwise
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

_LEVEL = "name, threshold, unit, variable, action, trigger_chance, samples_in_a_row"


def upgrade() -> None:
    _create_tables()
    names = op.get_bind().scalars(sa.text("SELECT DISTINCT lake FROM sites WHERE lake IS NOT NULL"))
    lakes = dict(enumerate(sorted(names), 1))
    op.execute(f"INSERT INTO last_ids VALUES ('lakes', {len(lakes)})")
    for key, name in lakes.items():
        _run("INSERT INTO lakes VALUES (:key, :name)", key=key, name=name)
        for table in "sites", "lake_levels":
            _run(f"UPDATE {table} SET lake_id = :key WHERE lake = :name", key=key, name=name)
        parts = _share_totals(key)
        _name_variables(key, parts)
        _follow_levels(key)
    op.execute("DELETE FROM lake_levels WHERE lake_id IS NULL")
    for table in "sites", "lake_levels":
        op.execute(f"ALTER TABLE {table} DROP COLUMN lake")
    _mark_profiles()
    _join_briefings()


def _run(statement: str, **values: object) -> sa.CursorResult[Any]:
    return op.get_bind().execute(sa.text(statement), values)


def _create_tables() -> None:
    def create(name: str, key: list[str], *columns: sa.schema.SchemaItem) -> None:
        primary = sa.PrimaryKeyConstraint(*key, name=op.f(f"pk_{name}"))
        links = [
            sa.ForeignKeyConstraint([own], [f"{own[:4]}s.id"], name=op.f(f"fk_{name}_{own}"))
            for own in (getattr(column, "name", "") for column in columns)
            if own in ("site_id", "lake_id")
        ]
        op.create_table(name, *columns, primary, *links)

    def needed(name: str, kind: Any = sa.String) -> sa.Column[Any]:
        return sa.Column(name, kind, nullable=False)

    unique = sa.UniqueConstraint("name", name=op.f("uq_lakes_name"))
    create("lakes", ["id"], needed("id", sa.Integer), needed("name"), unique)
    owners = [sa.Column(name, sa.Integer) for name in ("site_id", "lake_id")]
    create("former_names", ["id"], needed("id", sa.Integer), needed("name"), *owners)
    op.create_index("ix_former_names_name", "former_names", ["name"])
    about = map(needed, ("name", "label", "unit", "group_name"))
    create("lake_variables", ["lake_id", "name"], needed("lake_id", sa.Integer), *about)
    total = needed("name"), needed("definition", sa.JSON)
    create("lake_totals", ["lake_id", "name"], needed("lake_id", sa.Integer), *total)
    gate = needed("name"), needed("depth_m", sa.Double), needed("in_use", sa.Boolean)
    create("gates", ["site_id", "name"], needed("site_id", sa.Integer), *gate)
    for table in "sites", "lake_levels":
        link = f"CONSTRAINT fk_{table}_lake_id REFERENCES lakes (id)"
        op.execute(f"ALTER TABLE {table} ADD COLUMN lake_id INTEGER {link}")
    op.add_column("sites", sa.Column("archived_at", sa.DateTime))
    op.add_column("alert_levels", sa.Column("origin", sa.String, nullable=False, server_default=""))
    flag = sa.Column("has_profiles", sa.Boolean, nullable=False, server_default=sa.false())
    op.add_column("contributions", flag)
    op.add_column("issued", sa.Column("issued_with", sa.Integer))
    op.create_index("ix_issued_issued_with", "issued", ["issued_with"])


def _totals_at(lake: int) -> list[sa.Row[Any]]:
    query = sa.text(
        "SELECT site_id, d.name, definition FROM derived_variables d "
        "JOIN sites ON sites.id = site_id WHERE lake_id = :lake ORDER BY site_id"
    )
    return list(op.get_bind().execute(query.columns(definition=sa.JSON), {"lake": lake}))


def _share_totals(lake: int) -> dict[str, dict[str, str] | None]:
    """Give the lake each total that two of its sites hold alike, or that one of its levels is on.

    Returns the variables that the lake must know, each with its description where that is at hand.
    """
    levelled = _run("SELECT variable FROM lake_levels WHERE lake_id = :lake", lake=lake).scalars()
    variables: dict[str, dict[str, str] | None] = dict.fromkeys(levelled)
    by_name = defaultdict(list)
    for row in _totals_at(lake):
        by_name[row.name].append(row)
    totals = sa.table(
        "lake_totals", *map(sa.column, ("lake_id", "name")), sa.column("definition", sa.JSON)
    )
    for name, rows in by_name.items():
        definition = rows[0].definition
        alike = [row.site_id for row in rows if row.definition == definition]
        if len(alike) > 1 or name in variables:
            op.execute(totals.insert().values(lake_id=lake, name=name, definition=definition))
            variables |= {name: definition["variable"], **dict.fromkeys(definition["parts"])}
            for site in alike:
                _run(
                    "DELETE FROM derived_variables WHERE site_id = :site AND name = :name",
                    site=site,
                    name=name,
                )
    return variables


def _name_variables(lake: int, variables: dict[str, dict[str, str] | None]) -> None:
    for name, described in variables.items():
        at_sites = (
            'SELECT label, unit, group_name AS "group" FROM variables v JOIN sites s '
            "ON s.id = site_id WHERE v.name = :name ORDER BY coalesce(lake_id, 0) <> :lake, v.id"
        )
        of_level = (
            "SELECT variable AS label, unit, 'other' AS \"group\" FROM lake_levels "
            "WHERE variable = :name AND lake_id = :lake"
        )
        stored = (
            _run(query, name=name, lake=lake).mappings().first() for query in (at_sites, of_level)
        )
        if about := described or next(filter(None, stored), None):
            statement = "INSERT INTO lake_variables VALUES (:lake, :name, :label, :unit, :group)"
            _run(
                statement,
                lake=lake,
                name=name,
                label=about["label"],
                unit=about["unit"],
                group=about["group"],
            )


def _follow_levels(lake: int) -> None:
    """Drop a site's levels where they are the lake's. Others may be old copies, or meant."""
    of_lake = _run(f"SELECT {_LEVEL} FROM lake_levels WHERE lake_id = :lake", lake=lake).all()
    for site in _run("SELECT id FROM sites WHERE lake_id = :lake", lake=lake).scalars().all():
        own = _run(f"SELECT {_LEVEL} FROM alert_levels WHERE site_id = :site", site=site).all()
        for variable in {level.variable for level in own}:
            ours, theirs = (
                {tuple(e) for e in rows if e.variable == variable} for rows in (own, of_lake)
            )
            change = (
                "DELETE FROM alert_levels"
                if ours == theirs
                else "UPDATE alert_levels SET origin = 'unreviewed'"
            )
            _run(f"{change} WHERE site_id = :site AND variable = :name", site=site, name=variable)


def _mark_profiles() -> None:
    rows = _run("SELECT variable_id, import_id, zlib_json FROM contributions")
    profiled = [
        (row.variable_id, row.import_id)
        for row in rows
        if json.loads(zlib.decompress(row.zlib_json))[1]
    ]
    for variable, key in profiled:
        which = "variable_id = :variable AND import_id = :key"
        statement = f"UPDATE contributions SET has_profiles = :yes WHERE {which}"
        _run(statement, yes=True, variable=variable, key=key)


def _join_briefings() -> None:
    """Find the briefings that one person issued for several sites of a lake in one go."""
    query = sa.text(
        "SELECT i.id, site_id, lake_id, author, issued_at FROM issued i "
        "JOIN sites s ON s.id = site_id ORDER BY i.id"
    )
    rows = op.get_bind().execute(query.columns(issued_at=sa.DateTime)).all()
    groups = [[row] for row in rows[:1]]
    for before, row in pairwise(rows):
        is_alike = row.lake_id and (row.lake_id, row.author) == (before.lake_id, before.author)
        is_new_site = all(row.site_id != part.site_id for part in groups[-1])
        is_soon = row.issued_at - before.issued_at < timedelta(seconds=10)
        if is_alike and is_new_site and is_soon and row.author != "The daily run":
            groups[-1].append(row)
        else:
            groups.append([row])
    for group in (group for group in groups if group[1:]):
        for part in group:
            _run(
                "UPDATE issued SET issued_with = :first WHERE id = :id",
                first=group[0].id,
                id=part.id,
            )
