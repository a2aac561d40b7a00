"""The definitions of a site's derived variables. Their values are never stored."""

from sqlalchemy import JSON, Column, Connection, ForeignKey, String, Table, delete, insert, select

from models.derived import Derived
from models.json_keys import JsonFormat
from store.schema import metadata
from store.sites import Site, mark_record_changed

derived_variables = Table(
    "derived_variables",
    metadata,
    Column("site_id", ForeignKey("sites.id"), primary_key=True),
    Column("name", String, primary_key=True),
    Column("definition", JSON, nullable=False),
)
_DERIVED = JsonFormat(Derived)


def derived_of(db: Connection, site: Site) -> list[Derived]:
    own = select(derived_variables.c.definition).filter_by(site_id=site.id)
    return [
        _DERIVED.from_plain(each) for each in db.scalars(own.order_by(derived_variables.c.name))
    ]


def put_derived(db: Connection, site: Site, derived: Derived) -> None:
    name, definition = derived.variable.name, _DERIVED.to_plain(derived)
    remove_derived(db, site, name)
    db.execute(insert(derived_variables).values(site_id=site.id, name=name, definition=definition))


def remove_derived(db: Connection, site: Site, name: str) -> None:
    mark_record_changed(db, site)
    db.execute(delete(derived_variables).filter_by(site_id=site.id, name=name))
