"""The variables that a site measures, and those that it has merged into others."""

from typing import Any

from sqlalchemy import Connection, Row, select

from models.record import Variable
from store.schema import variables
from store.sites import Site


def variables_of(db: Connection, site: Site) -> dict[Variable, int]:
    """Return each variable with its id."""
    own = select(variables).filter_by(site_id=site.id, merged_into=None)
    return {variable_in(row): row.id for row in db.execute(own.order_by("id"))}


def merged_variables_of(db: Connection, site: Site) -> dict[Variable, str]:
    """Return each merged variable with the name of the one that took it over."""
    own = select(variables).filter_by(site_id=site.id).where(variables.c.merged_into.is_not(None))
    return {variable_in(row): row.merged_into for row in db.execute(own.order_by("id"))}


def variable_in(row: Row[Any]) -> Variable:
    return Variable(row.name, row.label, row.unit, row.group_name)
