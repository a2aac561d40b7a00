"""Variables, their daily values, and the record that they make."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from sqlalchemy import Connection, delete, func, insert, select, update

from models.daily_values import DailyValues, SampleResults, series_of
from models.derived import derived_history
from models.measures.finished_water import is_finished
from models.record import Record, Variable
from store.data.derived import derived_of
from store.data.exclusions import Exclusion, exclusions_of
from store.data.variables import merged_variables_of as merged_variables_of
from store.data.variables import variable_in
from store.data.variables import variables_of as variables_of
from store.packing import pack_array, unpack_array
from store.schema import delays, histories, sites, variables
from store.sites import Site, mark_record_changed


@dataclass(frozen=True, eq=False)
class ValueHistory:
    values: DailyValues
    columns: tuple[str, ...]  # what the files called the variable


def mark_merged(db: Connection, site: Site, variable_id: int, name: str, into: str) -> None:
    mark_record_changed(db, site)
    db.execute(delete(histories).where(histories.c.variable_id == variable_id))
    leading_here = (variables.c.id == variable_id) | (variables.c.merged_into == name)
    own = update(variables).filter_by(site_id=site.id).where(leading_here)
    db.execute(own.values(merged_into=into))


def add_variable(db: Connection, site: Site, variable: Variable) -> int:
    new = insert(variables).values(
        site_id=site.id,
        name=variable.name,
        label=variable.label,
        unit=variable.unit,
        group_name=variable.group,
    )
    return int(db.execute(new.returning(variables.c.id)).scalar_one())


def remove_variable(db: Connection, site: Site, variable_id: int, name: str) -> None:
    db.execute(delete(histories).where(histories.c.variable_id == variable_id))
    db.execute(delete(variables).filter_by(site_id=site.id, merged_into=name))
    db.execute(delete(variables).where(variables.c.id == variable_id))


def histories_of(db: Connection, site: Site, *names: str) -> dict[Variable, ValueHistory]:
    """Return the histories of the variables named, or else of them all."""
    stored = select(variables, histories.c.zlib_npy, histories.c["columns"]).join(histories)
    own = stored.where(variables.c.site_id == site.id)
    chosen = own.where(variables.c.name.in_(names)) if names else own
    return {
        variable_in(row): ValueHistory(unpack_array(row.zlib_npy), tuple(row.columns))
        for row in db.execute(chosen.order_by(variables.c.id))
    }


def results_of(db: Connection, site: Site, *names: str) -> dict[Variable, SampleResults]:
    """Return the single results of those of the variables named that have any."""
    stored = select(variables, histories.c.zlib_results).join(histories)
    own = stored.where(variables.c.site_id == site.id, variables.c.name.in_(names))
    return {
        variable_in(row): unpack_array(row.zlib_results)
        for row in db.execute(own)
        if row.zlib_results
    }


def put_history(
    db: Connection, variable_id: int, history: ValueHistory, results: SampleResults
) -> None:
    db.execute(delete(histories).where(histories.c.variable_id == variable_id))
    row = {
        "variable_id": variable_id,
        "columns": history.columns,
        "last_sampled": int(history.values["sampled"][-1]),
        "zlib_npy": pack_array(history.values),
        "zlib_results": pack_array(results) if len(results) else None,
    }
    db.execute(insert(histories), row)


def with_derived(db: Connection, site: Site, *names: str) -> dict[Variable, ValueHistory]:
    """Return the histories of the variables named, or else of them all, derived ones too."""
    wanted = [each for each in derived_of(db, site) if not names or each.variable.name in names]
    parts = [part for each in wanted for part in each.parts] if names else []
    stored, delay_of = histories_of(db, site, *names, *parts), delays_of(db, site) if wanted else {}
    found = {each: history for each, history in stored.items() if not names or each.name in names}
    for derived in wanted:
        own = {
            part.name: (history.values, delay_of.get(part.group, 0))
            for part, history in stored.items()
            if part.name in derived.parts
        }
        if len(values := derived_history(derived, own)):
            found[derived.variable] = ValueHistory(values, ())
    return found


def every_variable_of(db: Connection, site: Site) -> list[Variable]:
    """Return the variables that were measured, and those that are derived from any of them."""
    measured = variables_of(db, site)
    names = {each.name for each in measured}
    return [*measured, *(each.variable for each in derived_of(db, site) if names & {*each.parts})]


def derived_from(db: Connection, site: Site, names: Collection[str]) -> list[str]:
    return [each.variable.name for each in derived_of(db, site) if {*each.parts} & {*names}]


def exclusions_in_force(db: Connection, site: Site) -> list[Exclusion]:
    """Return the exclusions that have not been undone.

    A part's days are also left out of what is derived from it.
    """
    made = exclusions_of(db, site)
    return made + [
        replace(exclusion, variable=derived.variable.name)
        for derived in (derived_of(db, site) if made else [])
        for exclusion in made
        if exclusion.variable in derived.parts
    ]


def load_record(db: Connection, site: Site, *names: str) -> Record:
    """Load the variables named, or else all those of the raw water, which is what models read."""
    delay_of, exclusions, record = delays_of(db, site), exclusions_in_force(db, site), {}
    for variable, history in with_derived(db, site, *names).items():
        if is_finished(variable) and not names:
            continue
        spans = [(e.first_day, e.last_day) for e in exclusions if e.variable == variable.name]
        delay = delay_of.get(variable.group, 0)
        if series := series_of(variable, history.values, delay, spans, history.columns):
            record[variable.name] = series
    return record


def newest_sampled_days(db: Connection) -> list[int]:
    """Return the newest sampled day of each site that has data."""
    newest = select(func.max(histories.c.last_sampled)).join(variables)
    in_use = select(sites.c.id).where(sites.c.archived_at.is_(None))
    newest = newest.where(variables.c.site_id.in_(in_use))
    return list(db.scalars(newest.group_by(variables.c.site_id)))


def delays_of(db: Connection, site: Site) -> dict[str, int]:
    rows = db.execute(select(delays).where(delays.c.site_id == site.id))
    return {row.group_name: row.days for row in rows}


def set_delays(db: Connection, site: Site, days_by_group: Mapping[str, int]) -> None:
    mark_record_changed(db, site)
    for group, days in days_by_group.items():
        db.execute(delete(delays).where(delays.c.site_id == site.id, delays.c.group_name == group))
        db.execute(insert(delays).values(site_id=site.id, group_name=group, days=days))
