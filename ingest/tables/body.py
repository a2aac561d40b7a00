"""The cells under a header, with what is known about how they are written."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ingest.readings import Doubt, LeftOut
from ingest.tables.headers import Header
from ingest.tables.layouts import missing_codes
from ingest.text.cells import texts
from ingest.text.numbers import Numbers, decimal_mark, parse_numbers
from models.import_choices import Choices, ColumnRole, DecimalMark, ImportQuestion, Question
from models.measures.names import name_of
from models.measures.units import split_unit


@dataclass(frozen=True, eq=False)
class Body:
    header: Header
    cells: pd.DataFrame  # indexed by line number, with columns numbered from 0
    roles: list[ColumnRole]
    choices: Choices
    marks: list[DecimalMark]  # those that the file's numbers prove
    # The rest are added to as the reading goes on. After a question it goes on with a likely
    # answer, so that all of the questions come at once.
    left_out: list[LeftOut] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    cells_above: dict[str, ColumnRole] = field(default_factory=dict)
    cell_texts: dict[str, str] = field(default_factory=dict)  # of the cells that were answered for

    def places(self, role: ColumnRole) -> list[int]:
        return [place for place, own in enumerate(self.roles) if own is role]

    def is_chosen(self, place: int) -> bool:
        """Return whether the user said what the column holds."""
        return name_of(self.header.names[place]) in map(name_of, self.choices.roles)

    @property
    def is_long(self) -> bool:
        return bool(self.places(ColumnRole.VALUE) or self.places(ColumnRole.TAXON))

    def text(self, role: ColumnRole) -> pd.Series:
        """Return the columns of a role, joined. Empty text where there is none."""
        parts = [texts(self.cells[place]) for place in self.places(role)]
        if not parts:
            return pd.Series(np.full(len(self.cells), "", object), self.cells.index, dtype=object)
        if len(parts) == 1:
            return parts[0]
        return texts(pd.concat(parts, axis=1).agg(" ".join, axis=1))

    def unit_at(self, place: int) -> str:
        return self.header.units[place] or split_unit(self.header.names[place])[1]

    def numbers(self, cells: pd.Series, unit: str = "") -> Numbers:
        mark = DecimalMark.POINT
        if cells.dtype.kind not in "fiu":  # or else they are parsed already
            try:
                mark = decimal_mark(cells, self.marks, self.choices.decimal)
            except ImportQuestion as error:
                self.questions.extend(error.questions)
        codes = missing_codes(self.header.layout, self.header.preamble, unit)
        return parse_numbers(cells, mark, codes)

    def part(self, cells: pd.DataFrame) -> Body:
        """Return some of the cells, as a table with notes and questions of its own."""
        return Body(self.header, cells, list(self.roles), self.choices, self.marks)

    def with_column(self, name: str, role: ColumnRole, cells: pd.Series | str) -> Body:
        """Return it with one more column, for what the sheet says outside its columns."""
        header, place = self.header, len(self.roles)
        wider = self.cells.copy(deep=False)
        wider[place] = pd.Series(cells, wider.index, dtype=object)
        is_dated = role in (ColumnRole.DATE, ColumnRole.REPORTED)
        header = replace(
            header,
            names=[*header.names, name],
            units=[*header.units, ""],
            added=header.added + 1,
            dated=[*header.dated, *[place] * is_dated],
        )
        return replace(self, header=header, cells=wider, roles=[*self.roles, role])

    def without_columns(self, places: list[int]) -> Body:
        """Return it with some columns emptied, so that the others keep their places."""
        cells, names, roles = self.cells.copy(deep=False), list(self.header.names), list(self.roles)
        for place in places:
            cells[place] = pd.Series("", cells.index, dtype=object)
            names[place], roles[place] = "", ColumnRole.MEASUREMENT
        return replace(self, header=replace(self.header, names=names), cells=cells, roles=roles)
