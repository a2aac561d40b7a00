"""Remove a site or a lake, with everything that refers to it."""

from sqlalchemy import ColumnElement, Connection, MetaData, Table, select

from store.sites import Site, mark_record_changed, sites_of_lake


def remove_site(db: Connection, site: Site) -> None:
    mark_record_changed(db, site)
    _remove_row(db, "sites", site.id)
    remove_lake_if_empty(db, site.lake_id)


def remove_lake_if_empty(db: Connection, lake_id: int | None) -> None:
    if lake_id and not sites_of_lake(db, lake_id):
        _remove_row(db, "lakes", lake_id)


def _remove_row(db: Connection, table_name: str, key: int) -> None:
    schema = MetaData()
    schema.reflect(db)
    table = schema.tables[table_name]
    _remove(db, table, table.c.id == key)


def _remove(db: Connection, table: Table, which: ColumnElement[bool]) -> None:
    for child in table.metadata.tables.values():
        for key in child.foreign_keys:
            if key.column.table is table and child is not table:
                _remove(db, child, key.parent.in_(select(key.column).where(which)))
    db.execute(table.delete().where(which))
