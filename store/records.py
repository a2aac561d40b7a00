"""Variables, their daily values, and the imports that brought them."""

import zlib
from collections.abc import Iterable, Mapping

import numpy as np
from sqlalchemy import Connection, bindparam, case, delete, func, insert, select

from models.record import DailyValue, Record, Series, Variable
from store.database import now
from store.sites import Site, mark_record_changed
from store.tables import daily_values, delays, imports, variables

_VALUES = daily_values.c
_IN_ORDER = (_VALUES.sampled, _VALUES.import_id)


def variables_of(db: Connection, site: Site) -> dict[Variable, int]:
    """Each variable with its id."""
    rows = db.execute(select(variables).where(variables.c.site_id == site.id).order_by("id"))
    return {Variable(row.name, row.label, row.unit, row.group_name): row.id for row in rows}


def add_variable(db: Connection, site: Site, variable: Variable) -> int:
    new = insert(variables).values(
        site_id=site.id,
        name=variable.name,
        label=variable.label,
        unit=variable.unit,
        group_name=variable.group,
    )
    return int(db.execute(new.returning(variables.c.id)).scalar_one())


def has_import(db: Connection, site: Site, digest: str) -> bool:
    same = select(imports.c.id).where(imports.c.site_id == site.id, imports.c.digest == digest)
    return db.scalar(same) is not None


def add_import(db: Connection, site: Site, file_name: str, digest: str, content: bytes) -> int:
    mark_record_changed(db, site)
    new = insert(imports).values(
        site_id=site.id,
        file_name=file_name,
        digest=digest,
        imported_at=now(),
        zlib_content=zlib.compress(content, 1),
    )
    return int(db.execute(new.returning(imports.c.id)).scalar_one())


def current_values(db: Connection, variable_id: int) -> dict[int, DailyValue]:
    """The value that stands for each sampled day."""
    fields = (_VALUES[name] for name in DailyValue._fields)
    rows = db.execute(
        select(*fields).where(_VALUES.variable_id == variable_id).order_by(*_IN_ORDER)
    )
    return {row.sampled: DailyValue(*row) for row in rows}


def add_values(
    db: Connection, variable_id: int, import_id: int, values: Iterable[DailyValue]
) -> None:
    keys = {"variable_id": variable_id, "import_id": import_id}
    if rows := [keys | value._asdict() for value in values]:
        db.execute(insert(daily_values), rows)


def load_record(db: Connection, site: Site) -> Record:
    delay_of = delays_of(db, site)
    one_series = (
        select(
            _VALUES.sampled,
            func.coalesce(_VALUES.reported, _VALUES.sampled + bindparam("delay")),
            # A non-detect lies somewhere between zero and its limit.
            case((_VALUES.qualifier == "<", _VALUES.value / 2), else_=_VALUES.value),
        )
        .where(_VALUES.variable_id == bindparam("id"))
        .order_by(*_IN_ORDER)
    )
    record = {}
    for variable, key in variables_of(db, site).items():
        rows = db.execute(one_series, {"id": key, "delay": delay_of.get(variable.group, 0)}).all()
        if rows:
            sampled, known, value = zip(*rows, strict=True)
            record[variable.name] = Series(variable, *map(np.array, (sampled, known, value)))
    return record


def delays_of(db: Connection, site: Site) -> dict[str, int]:
    rows = db.execute(select(delays).where(delays.c.site_id == site.id))
    return {row.group_name: row.days for row in rows}


def set_delays(db: Connection, site: Site, days_by_group: Mapping[str, int]) -> None:
    mark_record_changed(db, site)
    for group, days in days_by_group.items():
        db.execute(delete(delays).where(delays.c.site_id == site.id, delays.c.group_name == group))
        db.execute(insert(delays).values(site_id=site.id, group_name=group, days=days))
