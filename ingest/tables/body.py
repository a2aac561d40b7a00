"""The cells under a header, with what is known about how they are written."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ingest.readings import Doubt, LeftOut
from ingest.tables.headers import Header
from ingest.tables.layouts import missing_codes
from ingest.text.cells import name_of, texts
from ingest.text.numbers import Numbers, decimal_mark, parse_numbers
from models.import_choices import Choices, ColumnRole, DecimalMark


@dataclass(frozen=True, eq=False)
class Body:
    header: Header
    cells: pd.DataFrame  # indexed by line number, with columns numbered from 0
    roles: list[ColumnRole]
    choices: Choices
    marks: list[DecimalMark]  # those that the file's numbers prove
    left_out: list[LeftOut] = field(default_factory=list)  # added to as the reading goes on
    doubts: list[Doubt] = field(default_factory=list)  # the same

    def places(self, role: ColumnRole) -> list[int]:
        return [place for place, own in enumerate(self.roles) if own is role]

    def is_chosen(self, place: int) -> bool:
        """Whether the user said what the column holds."""
        return name_of(self.header.names[place]) in map(name_of, self.choices.roles)

    @property
    def is_long(self) -> bool:
        return bool(self.places(ColumnRole.VALUE) or self.places(ColumnRole.TAXON))

    def text(self, role: ColumnRole) -> pd.Series:
        """The columns of a role, joined. Empty text where there is none."""
        parts = [texts(self.cells[place]) for place in self.places(role)]
        if not parts:
            return pd.Series(np.full(len(self.cells), "", object), self.cells.index, dtype=object)
        if len(parts) == 1:
            return parts[0]
        return texts(pd.concat(parts, axis=1).agg(" ".join, axis=1))

    def numbers(self, cells: pd.Series) -> Numbers:
        if cells.dtype.kind in "fiu":  # already parsed
            mark = DecimalMark.POINT
        else:
            mark = decimal_mark(cells, self.marks, self.choices.decimal)
        return parse_numbers(cells, mark, missing_codes(self.header.layout, self.header.preamble))
