"""Which of a site's variables each column of a file belongs to."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ingest.readings import Column
from ingest.tables.layouts import Layout, unstated_units
from ingest.tables.taxa import unit_question
from ingest.values.daily_values import by_sample, daily_values, only
from ingest.values.sampling import ENOUGH_DAYS, sampling_of_values
from ingest.values.variables import about_the_instrument, adds_up, variable_of
from models.arrays import Floats
from models.daily_values import DAILY, DailyValues
from models.import_choices import Choices, ColumnChoice, Question, Sampling, UnitSystem, question
from models.measures.counterparts import quantity_of
from models.measures.names import bare_name_of, name_of
from models.measures.quantities import is_vague, needs_unit, stem_of
from models.measures.units import (
    convert,
    converts,
    ending_of,
    is_unit,
    split_unit,
    stored_unit,
    symbol_of,
)
from models.record import Variable
from models.variable_kinds import is_toxin

_SYSTEMS = {
    UnitSystem.US.value: "US: °F, inches, mph",
    UnitSystem.METRIC.value: "Metric: °C, mm, m/s",
    UnitSystem.TENTHS.value: "Tenths of °C, mm and m/s (raw GHCN files)",
}
_ELSEWHERE = ("weather", "hydrology", "satellite")  # groups that are not measured at the site
_DAYS_TO_COMPARE = 20


@dataclass(frozen=True, eq=False)
class KnownVariable:
    variable: Variable
    columns: tuple[str, ...] = ()  # what files have called it
    values: DailyValues = field(default_factory=lambda: np.empty(0, DAILY))  # the current ones
    merged_into: Variable | None = None

    def on_shared_days(self, others: DailyValues, unit: str) -> tuple[Floats, Floats]:
        """Return its own values and the others, in its unit, on the days that both have."""
        own = self.values
        _, here, there = np.intersect1d(own["sampled"], others["sampled"], return_indices=True)
        return own["value"][here], convert(others["value"][there], unit, self.variable.unit)


@dataclass(frozen=True)
class Provenance:
    """What is known of where a file's columns come from."""

    layout: Layout
    named_group: str | None = None  # by a word in the file's name
    from_lab: bool = False
    sampling: Sampling | None = None
    # Where it may be a logger's: by column, the variable that the last file like it fed.
    fed: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class MappedColumn:
    column: Column
    unit: str  # of the column's numbers
    variable: Variable
    kept: bool


def map_columns(
    columns: Sequence[Column],
    provenance: Provenance,
    choices: Choices,
    existing: Iterable[KnownVariable],
    questions: list[Question],
) -> list[MappedColumn]:
    """Find each column's variable. What has to be asked is added to `questions`."""
    known = {each.variable.name: each for each in existing}
    by_name = {name_of(key): choice for key, choice in choices.columns.items()}
    taken: dict[tuple[str, int], str] = {}
    found = []
    for column in columns:
        choice = choices.columns.get(column.key) or by_name.get(name_of(column.key), ColumnChoice())
        words, unit = _words_and_unit(column, choice, provenance.layout, choices, questions)
        kept = bool(column.meaning) and not about_the_instrument(column.meaning, unit)
        kept = bool(kept or choice.name) if choice.keep is None else choice.keep
        if kept and not choice.name and is_vague(words):
            text = f'It does not say what its column "{column.key}" is a measurement of.'
            answers = {f"{column.key}=NAME": column.key}
            questions.append(question(text, "column", answers, column.key))
        if released := _as_first_stored(known.values(), column, choice, unit):
            found.append(MappedColumn(column, released.unit, released, kept))
            continue
        is_unclear = not unit or (is_toxin(variable_of(words, unit, None)) and not is_unit(unit))
        if kept and is_unclear and needs_unit(words) and not choice.unit:
            is_count = "cyanobacteria" in stem_of(words, "")
            units = (
                ("cells/mL", "cells/L", "mm³/L", "µg/L") if is_count else ("µg/L", "mg/L", "ng/L")
            )
            questions.append(unit_question(column.key, units))
        variable = variable_of(stem_of(words, unit), stored_unit(unit), None)
        if choice.name and variable.name.startswith(name_of(words)):
            variable = replace(variable, label=words)
        group = (
            choice.group
            or choices.group
            or (None if is_toxin(variable) else provenance.layout.group)
        )
        mapped = MappedColumn(column, unit, variable, kept)
        variable = _among(list(known.values()), mapped, provenance, group, choice.name)
        if stored := known.get(variable.name):
            # The same name and unit in another spelling, as MPN/100ml is of MPN/100mL.
            unit = unit if converts(unit, stored.variable.unit) else stored.variable.unit
            variable = stored.merged_into or stored.variable
        # Two sensors side by side in one table are two variables, unless the user joins them.
        first_unit = taken.get((variable.name, id(column.rows)))
        if kept and first_unit == unit and not choice.name:
            twin = variable_of(name_of(column.header), "", variable.group)
            if twin.name == variable.name:
                twin = replace(twin, name=f"{twin.name}_2")
            stored = known.get(twin.name)
            variable = stored.variable if stored else replace(twin, unit=variable.unit)
            first_unit = None
        elif first_unit and choice.keep is None and not choice.name:
            kept = False  # the same readings again, in another unit
        if kept and converts(unit, variable.unit):
            known.setdefault(variable.name, KnownVariable(variable))
            taken[variable.name, id(column.rows)] = first_unit or unit
        found.append(MappedColumn(column, unit, variable, kept and converts(unit, variable.unit)))
    return found


def _words_and_unit(
    column: Column,
    choice: ColumnChoice,
    layout: Layout,
    choices: Choices,
    questions: list[Question],
) -> tuple[str, str]:
    words, unit = split_unit(choice.name) if name_of(choice.name) else ("", "")
    unit = choice.unit or column.unit or unit
    if not unit and (systems := unstated_units(layout, column.header)):
        if not choices.units:
            text = "NOAA files do not say which units they are in."
            questions.append(question(text, "units", _SYSTEMS))
        unit = systems[choices.units or UnitSystem.METRIC]
    words = next((w for w in (words, column.meaning, column.header) if name_of(w)), "number")
    if symbol_of(unit) == "ppt" and needs_unit(words):
        unit = "ng/L"  # parts per trillion. Only salts are given in parts per thousand.
    return words[:120], symbol_of(unit)[:40]


def _as_first_stored(
    known: Iterable[KnownVariable], column: Column, choice: ColumnChoice, unit: str
) -> Variable | None:
    """Return the variable that has had this very column without a unit, or in "ppt".

    Its levels are on that scale, so it keeps receiving the column until it is merged or renamed.
    """
    fed = [each for each in known if column.header in each.columns]
    if choice.name or choice.unit or not column.meaning or len(fed) != 1 or fed[0].merged_into:
        return None
    variable = fed[0].variable
    is_in_name = bool(split_unit(column.header)[1]) and name_of(column.header) == variable.name
    is_as_before = not unit or (unit == "µg/L" and is_toxin(variable))
    is_unitless = not variable.unit and (
        is_in_name or (is_as_before and needs_unit(column.meaning))
    )
    return variable if is_unitless or (variable.unit, unit) == ("ppt", "ng/L") else None


def _among(
    known: Sequence[KnownVariable],
    mapped: MappedColumn,
    provenance: Provenance,
    group: str | None,
    called: str,
) -> Variable:
    """Return the known variable that is the same thing, in a unit that converts.

    Failing that, a new one. Only a `group` that the user or an instrument's layout states sets a
    variable apart. One that a file's name suggests is for new variables.
    """
    new, column = mapped.variable, mapped.column
    alike = [each for each in known if converts(new.unit, each.variable.unit)]
    for each in (each.variable for each in alike if called):
        if name_of(called) in (each.name, name_of(each.label), name_of(each.title)):
            return each
    by_hand = "field" if provenance.from_lab and new.group == "sonde" else None
    likely = group or column.group or provenance.named_group or provenance.layout.group or by_hand
    identity = quantity_of(new)
    same = [each for each in alike if quantity_of(each.variable) == identity]
    if not called:
        same += [each for each in known if each not in same and _is_old_name(each, mapped)]
    for own in (each.variable for each in same if not called):
        if own.name == provenance.fed.get(column.key) and group in (None, own.group):
            return own
    if not same:
        return replace(new, group=likely or new.group)

    def preference(each: KnownVariable) -> tuple[bool, ...]:
        own = each.variable
        is_set_apart = own.name.endswith(f"_{name_of(own.group)}")
        is_sampled = bool(len(each.values)) and sampling_of_values(each.values) is Sampling.SAMPLES
        return (
            column.header not in each.columns,
            is_sampled != (provenance.sampling is Sampling.SAMPLES)
            and new.group == "sonde"
            and not likely,
            own.group != likely,
            is_set_apart,
            own.unit != mapped.unit,
        )

    fitting = [
        each
        for each in same
        if (each.variable.group == group or (not group and _may_join(each, mapped, likely)))
        and not _sampled_otherwise(each, mapped, provenance)
    ]
    if fitting:
        return min(fitting, key=preference).variable
    # A lab's pH is not a correction of the sonde's.
    first = min(same, key=lambda each: len(each.variable.name)).variable
    usual = "field" if provenance.sampling is Sampling.SAMPLES else "sonde"
    for apart in (likely, usual, "second"):
        name = f"{first.name}_{name_of(apart or '')}"
        if apart and name not in [each.variable.name for each in known]:
            return Variable(name, f"{new.label} ({apart})", first.unit, group or apart)
    return min(same, key=preference).variable


def _may_join(known: KnownVariable, mapped: MappedColumn, likely: str | None) -> bool:
    own, new, column = known.variable, mapped.variable, mapped.column
    if is_toxin(new):
        return True
    # A weather station's "Temperature" is the air's, and a gauge's water is another place's.
    if new.group == "sonde" and likely not in (None, own.group):
        if "temp" in new.name and {own.group, likely} & set(_ELSEWHERE):
            return False
        if own.group in _ELSEWHERE and column.header not in known.columns:
            return False
    if column.header in known.columns or len(known.values) < _DAYS_TO_COMPARE:
        return True
    # Under another name and with other values, week after week, it is another measurement.
    values = daily_values(by_sample(only(column, ~np.isnan(column.value))), adds_up(own))
    ours, theirs = known.on_shared_days(values, mapped.unit)
    differing = np.count_nonzero(~np.isclose(ours, theirs, rtol=0.02))
    return bool(differing < max(_DAYS_TO_COMPARE, np.count_nonzero(ours + theirs) / 2))


def _sampled_otherwise(known: KnownVariable, mapped: MappedColumn, provenance: Provenance) -> bool:
    """Return whether, of what a sonde measures, one series is logged and the other sampled."""
    if mapped.variable.group != "sonde" or not len(known.values):
        return False
    ways = {sampling_of_values(known.values), provenance.sampling}
    if ways == {Sampling.DAILY, Sampling.SAMPLES}:
        # A few scattered days may be corrections of a table of days.
        days = len(np.unique(mapped.column.rows.time.astype("M8[D]")))
        is_long = min(days, len(known.values)) >= ENOUGH_DAYS
        return is_long or (provenance.from_lab and provenance.sampling is Sampling.SAMPLES)
    return ways == {Sampling.LOGGER, Sampling.SAMPLES}


def _is_old_name(known: KnownVariable, mapped: MappedColumn) -> bool:
    """Return whether the first release named the variable after this very column, and no other."""
    column, own = mapped.column, known.variable
    if column.header not in known.columns or is_vague(column.header):
        return False
    words = split_unit(column.header)[0]
    bare, name = bare_name_of(words), name_of(words)
    others = (split_unit(header)[0] for header in known.columns)
    is_mixed = any(bare_name_of(each) == bare and name_of(each) != name for each in others)
    fits = converts(mapped.unit, own.unit) or not (own.unit or column.unit)
    return (
        fits
        and not is_mixed
        and own.name in (bare, f"{bare}_{bare_name_of(own.unit)}", f"{bare}_{ending_of(own.unit)}")
    )
