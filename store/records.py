"""Variables, their daily values, and the record that they make."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, bindparam, case, delete, exists, func, insert, select

from models.record import DailyValue, Record, Series, Variable
from store.annotations import exclusions
from store.imports import contributions
from store.sites import Site, mark_record_changed
from store.tables import daily_values, delays, variables

_VALUES = daily_values.c
_IN_ORDER = (_VALUES.sampled, _VALUES.import_id)
_ENTRY = [("sampled", np.int64), ("known", np.int64), ("value", float), ("guessed", bool)]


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


def remove_variable(db: Connection, variable_id: int) -> None:
    db.execute(delete(variables).where(variables.c.id == variable_id))


def sampled_days(db: Connection, variable_id: int) -> list[int]:
    days = select(_VALUES.sampled).where(_VALUES.variable_id == variable_id).distinct()
    return list(db.scalars(days.order_by(_VALUES.sampled)))


def current_values(
    db: Connection, variable_id: int, since: int | None = None
) -> dict[int, DailyValue]:
    """The value that stands for each sampled day."""
    fields = (_VALUES[name] for name in DailyValue._fields)
    own = select(*fields).where(_VALUES.variable_id == variable_id).order_by(*_IN_ORDER)
    rows = db.execute(own if since is None else own.where(_VALUES.sampled >= since))
    return {row.sampled: DailyValue(*row) for row in rows}


def add_values(
    db: Connection, variable_id: int, import_id: int, values: Iterable[DailyValue]
) -> None:
    rows = [(variable_id, value.sampled, import_id, *value[1:]) for value in values]
    statement = insert(daily_values).compile(db)
    if rows and statement.positional:
        # Binding each row by name takes three times as long as SQLite takes to store it.
        db.exec_driver_sql(str(statement), rows)
    elif rows:
        db.execute(
            insert(daily_values), [dict(zip(_VALUES.keys(), row, strict=True)) for row in rows]
        )


def clear_values(db: Connection, variable_id: int) -> None:
    db.execute(delete(daily_values).where(_VALUES.variable_id == variable_id))


def load_record(db: Connection, site: Site) -> Record:
    """Without the days that are excluded."""
    delay_of, columns = delays_of(db, site), defaultdict(set)
    named = select(contributions.c.variable_id, contributions.c.columns).join(variables)
    for row in db.execute(named.where(variables.c.site_id == site.id)):
        columns[row.variable_id].update(row.columns)
    excluded = exists().where(
        exclusions.c.site_id == site.id,
        exclusions.c.variable == bindparam("name"),
        exclusions.c.undone_at.is_(None),
        _VALUES.sampled.between(exclusions.c.first_day, exclusions.c.last_day),
    )
    one_series = (
        select(
            _VALUES.sampled,
            func.coalesce(_VALUES.reported, _VALUES.sampled + bindparam("delay")),
            # A non-detect lies somewhere between zero and its limit.
            case((_VALUES.qualifier == "<", _VALUES.value / 2), else_=_VALUES.value),
            _VALUES.reported.is_(None),
        )
        .where(_VALUES.variable_id == bindparam("id"), ~excluded)
        .order_by(*_IN_ORDER)
    )
    record = {}
    for variable, key in variables_of(db, site).items():
        which = {"id": key, "name": variable.name, "delay": delay_of.get(variable.group, 0)}
        with db.execute(one_series, which) as result:
            rows = result.cursor.fetchall()  # wrapping each in a Row would triple the time
        if rows:
            table = _without_replaced_guesses(np.array(rows, _ENTRY))
            sampled, known, value = (table[name].copy() for name in ("sampled", "known", "value"))
            called = tuple(sorted(columns[key]))
            record[variable.name] = Series(variable, sampled, known, value, called)
    return record


def _without_replaced_guesses(table: NDArray[np.void]) -> NDArray[np.void]:
    """The group's delay gives way where a later file has the same value with its report date."""
    old, new = table[:-1], table[1:]
    same = (old["sampled"] == new["sampled"]) & np.isclose(old["value"], new["value"], 1e-9, 0)
    return table[np.append(~(same & old["guessed"] & ~new["guessed"]), True)]


def delays_of(db: Connection, site: Site) -> dict[str, int]:
    rows = db.execute(select(delays).where(delays.c.site_id == site.id))
    return {row.group_name: row.days for row in rows}


def set_delays(db: Connection, site: Site, days_by_group: Mapping[str, int]) -> None:
    mark_record_changed(db, site)
    for group, days in days_by_group.items():
        db.execute(delete(delays).where(delays.c.site_id == site.id, delays.c.group_name == group))
        db.execute(insert(delays).values(site_id=site.id, group_name=group, days=days))
