"""Which of a site's variables each column of a file belongs to."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ingest.readings import Column
from ingest.tables.layouts import Layout, unstated_units
from ingest.text.cells import name_of
from ingest.text.units import converts, ending_of, split_unit, stored_unit, symbol_of
from ingest.values.variables import about_the_instrument, stem_of, variable_of
from models.import_choices import Choices, ColumnChoice, ImportQuestion, UnitSystem
from models.record import Variable

_SYSTEMS = {
    UnitSystem.US.value: "US: °F, inches, mph",
    UnitSystem.METRIC.value: "Metric: °C, mm, m/s",
    UnitSystem.TENTHS.value: "Tenths of °C, mm and m/s (raw GHCN files)",
}


@dataclass(frozen=True, eq=False)
class MappedColumn:
    column: Column
    unit: str  # of the column's numbers
    variable: Variable
    kept: bool


def map_columns(
    columns: Sequence[Column],
    layout: Layout,
    group: str | None,
    from_lab: bool,
    choices: Choices,
    existing: Iterable[Variable],
) -> list[MappedColumn]:
    """`group` is what the user, the file's name or its layout says."""
    known = {variable.name: variable for variable in existing}
    by_name = {name_of(key): choice for key, choice in choices.columns.items()}
    taken: dict[tuple[str, int], str] = {}
    found = []
    for column in columns:
        choice = choices.columns.get(column.key) or by_name.get(name_of(column.key), ColumnChoice())
        words, unit = _words_and_unit(column, choice, layout, choices)
        kept = bool(column.meaning) and not about_the_instrument(column.meaning, unit)
        kept = bool(kept or choice.name) if choice.keep is None else choice.keep
        own_group = choice.group or choices.group or column.group or group
        variable = variable_of(stem_of(words, unit), stored_unit(unit), own_group)
        if from_lab and not own_group:
            own_group = "field" if variable.group == "sonde" else variable.group
        if choice.name and variable.name.startswith(name_of(words)):
            variable = replace(variable, label=words)
        variable = _among(known.values(), variable, own_group, choice.name)
        if known.get(variable.name, variable) != variable:
            # The same name and unit in another spelling, as MPN/100ml is of MPN/100mL.
            variable = known[variable.name]
            unit = unit if converts(unit, variable.unit) else variable.unit
        # Two sensors side by side in one table are two variables, unless the user joins them.
        first_unit = taken.get((variable.name, id(column.rows)))
        if kept and first_unit == unit and not choice.name:
            twin = variable_of(name_of(column.header), "", variable.group)
            if twin.name == variable.name:
                twin = replace(twin, name=f"{twin.name}_2")
            variable = known.get(twin.name) or replace(twin, unit=variable.unit)
            first_unit = None
        elif first_unit and choice.keep is None and not choice.name:
            kept = False  # the same readings again, in another unit
        if kept and converts(unit, variable.unit):
            known[variable.name] = variable
            taken[variable.name, id(column.rows)] = first_unit or unit
        found.append(MappedColumn(column, unit, variable, kept and converts(unit, variable.unit)))
    return found


def _words_and_unit(
    column: Column, choice: ColumnChoice, layout: Layout, choices: Choices
) -> tuple[str, str]:
    words, unit = split_unit(choice.name) if name_of(choice.name) else ("", "")
    unit = choice.unit or column.unit or unit
    if not unit and (systems := unstated_units(layout, column.header)):
        if not choices.units:
            raise ImportQuestion(
                "NOAA files do not say which units they are in.", "units", _SYSTEMS
            )
        unit = systems[choices.units]
    words = next((w for w in (words, column.meaning, column.header) if name_of(w)), "number")
    return words[:120], symbol_of(unit)[:40]


def _among(known: Iterable[Variable], new: Variable, group: str | None, called: str) -> Variable:
    """The known variable that is the same thing, in a unit that converts. Failing that, `new`."""
    stem = _stem(new)
    alike = [each for each in known if converts(new.unit, each.unit)]
    for each in alike:
        if called and name_of(called) in (each.name, name_of(each.label), name_of(each.title)):
            return each
    same = sorted((e for e in alike if _stem(e) == stem), key=lambda e: e.unit != new.unit)
    for each in same:
        if group in (None, each.group):
            return each
    if not group or not same:
        return replace(new, group=group or new.group)
    # A lab's pH is not a correction of the sonde's.
    names = {f"{each.name}_{name_of(group)}" for each in same}
    apart = Variable(
        f"{same[0].name}_{name_of(group)}", f"{new.label} ({group})", same[0].unit, group
    )
    return next((each for each in alike if each.name in names), apart)


def _stem(variable: Variable) -> str:
    return variable.name.removesuffix(f"_{ending_of(variable.unit)}")
