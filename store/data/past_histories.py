"""A site's values as they stood at any past moment, although an undo rewrites the histories."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
from sqlalchemy import Column, Connection, ForeignKey, LargeBinary, String, Table, insert, select

from models.daily_values import DAILY, DailyValues
from models.record import Variable
from store.data.imports import Import, imports_of
from store.data.records import histories_of
from store.packing import unpack_array
from store.schema import histories, imports, metadata, variables
from store.sites import Site

histories_before_undo = Table(
    "histories_before_undo",
    metadata,
    Column("import_id", ForeignKey("imports.id"), primary_key=True),
    Column("name", String, primary_key=True),
    Column("label", String, nullable=False),
    Column("unit", String, nullable=False),
    Column("group_name", String, nullable=False),
    Column("zlib_npy", LargeBinary, nullable=False),
)


@dataclass(frozen=True, eq=False)
class PastHistory:
    variable: Variable
    # In order of time: each undone import with the history just before it was undone.
    before_undo: tuple[tuple[Import, DailyValues], ...]
    current: DailyValues  # empty if the variable is gone

    def at(self, moment: datetime) -> DailyValues:
        """Without what was undone by then. It can hold later imports too."""
        later = (values for each, values in self.before_undo if (each.undone_at or moment) > moment)
        return next(later, self.current)


def keep_before_undo(db: Connection, import_id: int, variable_ids: list[int]) -> None:
    named = (variables.c[name] for name in ("name", "label", "unit", "group_name"))
    stored = select(*named, histories.c.zlib_npy).join_from(variables, histories)
    for row in db.execute(stored.where(variables.c.id.in_(variable_ids))).mappings().all():
        db.execute(insert(histories_before_undo).values(import_id=import_id, **row))


def past_histories_of(db: Connection, site: Site) -> list[PastHistory]:
    by_id = {each.id: each for each in imports_of(db, site)}
    current = {variable: history.values for variable, history in histories_of(db, site).items()}
    earlier: dict[Variable, list[tuple[Import, DailyValues]]] = {}
    kept = select(histories_before_undo).join(imports).where(imports.c.site_id == site.id)
    for row in db.execute(kept.order_by(imports.c.undone_at)):
        variable = Variable(row.name, row.label, row.unit, row.group_name)
        earlier.setdefault(variable, []).append((by_id[row.import_id], unpack_array(row.zlib_npy)))
    return [
        PastHistory(each, tuple(earlier.get(each, ())), current.get(each, np.empty(0, DAILY)))
        for each in dict.fromkeys([*current, *earlier])
    ]
