"""Keep a file's finished water apart from its raw water, in variables of its own."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ingest.readings import Column
from ingest.text.places import FINISHED_IN_NAME, RAW_IN_NAME
from ingest.values.mapping import KnownVariable, MappedColumn, Provenance, map_columns
from models.import_choices import Choices, Question
from models.measures.finished_water import in_finished_water, is_finished, without_mark
from models.measures.names import name_of
from models.variable_kinds import is_toxin


def map_by_water(
    columns: Sequence[Column],
    provenance: Provenance,
    choices: Choices,
    existing: Iterable[KnownVariable],
    questions: list[Question],
) -> list[MappedColumn]:
    """Find each column's variable among those of its own water, the raw water's first."""
    known = list(existing)
    raw_known = [own for own in known if not is_finished(own.variable)]
    # A column that has fed a variable of the raw water goes on doing so.
    fed = {header for own in raw_known for header in own.columns}
    marked = [column if column.header in fed else _by_its_name(column) for column in columns]
    raw = [column for column in marked if not column.is_finished]
    if len(raw) < len(marked):  # "Raw microcystin" is then the site's microcystin
        raw = [c if c.header in fed else _without(RAW_IN_NAME, c) for c in raw]
    mapped = map_columns(raw, provenance, choices, raw_known, questions)
    if len(raw) == len(marked):
        return mapped

    # A toxin takes the name and unit that it has in raw water, so that the two read alike.
    in_raw = [
        *(own.variable for own in raw_known if not own.merged_into),
        *(m.variable for m in mapped),
    ]
    plain = {variable.name: KnownVariable(variable) for variable in filter(is_toxin, in_raw)}
    stored = {without_mark(o.variable).name: o for o in known if is_finished(o.variable)}
    plain |= {
        name: KnownVariable(without_mark(o.variable), o.columns) for name, o in stored.items()
    }
    finished = [column for column in marked if column.is_finished]
    unplaced = Provenance(provenance.layout)
    for one in map_columns(
        finished, unplaced, replace(choices, group=None), plain.values(), questions
    ):
        own = stored.get(one.variable.name)
        variable = own.merged_into or own.variable if own else in_finished_water(one.variable)
        mapped.append(replace(one, variable=variable))
    return mapped


def _by_its_name(column: Column) -> Column:
    """Take a column such as "Finished microcystin" for finished water."""
    plain = _without(FINISHED_IN_NAME, column)
    return column if plain is column else replace(plain, is_finished=True)


def _without(water: re.Pattern[str], column: Column) -> Column:
    """Take the water out of a column's name, if that leaves a name."""
    meaning = water.sub(" ", column.meaning).strip(" _-,()")
    if meaning == column.meaning.strip(" _-,()") or not name_of(meaning):
        return column
    return replace(column, meaning=meaning)
