"""A site's values as they stood at any past moment, although an undo rewrites the histories."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
from sqlalchemy import Column, Connection, ForeignKey, LargeBinary, String, Table, insert, select

from models.daily_values import DAILY, DailyValues
from models.record import Variable
from store.data.imports import Import, imports_of
from store.data.records import derived_from, with_derived
from store.packing import pack_array, unpack_array
from store.schema import imports, metadata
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
        """Return the history without what was undone by a moment. It can hold later imports too."""
        later = (values for each, values in self.before_undo if (each.undone_at or moment) > moment)
        return next(later, self.current)


def keep_before_undo(db: Connection, site: Site, import_id: int, names: list[str]) -> None:
    """Keep the present history of the variables named, and of those derived from them."""
    changing = with_derived(db, site, *names, *derived_from(db, site, names)) if names else {}
    for variable, history in changing.items():
        row = {
            "import_id": import_id,
            "name": variable.name,
            "label": variable.label,
            "unit": variable.unit,
            "group_name": variable.group,
            "zlib_npy": pack_array(history.values),
        }
        db.execute(insert(histories_before_undo), row)


def past_histories_of(db: Connection, site: Site) -> list[PastHistory]:
    by_id = {each.id: each for each in imports_of(db, site)}
    current = {variable: history.values for variable, history in with_derived(db, site).items()}
    earlier: dict[Variable, list[tuple[Import, DailyValues]]] = {}
    kept = select(histories_before_undo).join(imports).where(imports.c.site_id == site.id)
    for row in db.execute(kept.order_by(imports.c.undone_at)):
        variable = Variable(row.name, row.label, row.unit, row.group_name)
        earlier.setdefault(variable, []).append((by_id[row.import_id], unpack_array(row.zlib_npy)))
    return [
        PastHistory(each, tuple(earlier.get(each, ())), current.get(each, np.empty(0, DAILY)))
        for each in dict.fromkeys([*current, *earlier])
    ]
