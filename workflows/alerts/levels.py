"""Set a site's alert levels, by hand or from a published framework."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ingest.text.units import convert, converts
from models.alerts.levels import DEFAULT_TRIGGER_CHANCE, AlertLevel
from models.alerts.presets import PRESETS, Preset
from models.errors import BloomwheelError
from models.record import Variable
from models.variable_kinds import likeliest_targets
from store.alerts import levels
from store.data import records
from store.forecast import versions
from workflows.home import Home
from workflows.sites import read_site, write_site
from workflows.typed_values import parse_number

MAX_LEVELS, MAX_IN_A_ROW = 20, 10
_MAX_NAME, _MAX_ACTION = 40, 500


@dataclass(frozen=True)
class SiteSettings:
    variables: dict[str, Variable]
    levels: tuple[AlertLevel, ...]

    target: str  # empty until the site has a model

    def suited_to(self, preset: Preset) -> list[Variable]:
        """A preset fits a variable in its own unit, or in a multiple of that."""
        suited = [
            variable
            for variable in self.variables.values()
            if preset.measures in variable.label.lower() and converts(preset.unit, variable.unit)
        ]
        return sorted(likeliest_targets(suited), key=lambda variable: variable.name != self.target)


@dataclass(frozen=True)
class TypedLevel:
    """An alert level as it was typed."""

    name: str
    threshold: str
    variable: str
    action: str
    trigger_percent: str = ""  # these two have their defaults when left empty
    samples_in_a_row: str = ""


def settings_of(home: Home, site_name: str) -> SiteSettings:
    with read_site(home, site_name) as (db, site):
        variables = {variable.name: variable for variable in records.variables_of(db, site)}

        version = versions.current_version(db, site)
        target = version.target if version else ""
        return SiteSettings(variables, levels.levels_of(db, site), target)


def set_levels(home: Home, site_name: str, typed: Sequence[TypedLevel]) -> None:
    """Replace all of the site's levels. A row with no name, threshold or action is left out."""
    settings = settings_of(home, site_name)
    filled = [row for row in typed if (row.name + row.threshold + row.action).strip()]
    _store(home, site_name, [_level(row, settings) for row in filled])


def add_preset(home: Home, site_name: str, framework: str, variable: str) -> None:
    settings = settings_of(home, site_name)
    preset = next((preset for preset in PRESETS if preset.framework == framework), None)
    if preset is None or settings.variables.get(variable) not in settings.suited_to(preset):
        raise BloomwheelError("That framework is for another measurement or unit. Choose again.")
    taken = {(level.variable, level.threshold) for level in settings.levels}
    unit = settings.variables[variable].unit
    names, published = zip(*preset.levels, strict=True)
    thresholds = [float(f"{each:.9g}") for each in convert(np.array(published), preset.unit, unit)]
    new = [
        AlertLevel(
            name,
            threshold,
            unit,
            variable,
            framework=framework,
            samples_in_a_row=preset.samples_in_a_row,
        )
        for name, threshold in zip(names, thresholds, strict=True)
        if (variable, threshold) not in taken
    ]
    _store(home, site_name, [*settings.levels, *new])


def _level(row: TypedLevel, settings: SiteSettings) -> AlertLevel:
    name, variable = row.name.strip(), settings.variables.get(row.variable)
    if not 0 < len(name) <= _MAX_NAME:
        raise BloomwheelError(f"Give every level a name, in up to {_MAX_NAME} characters.")
    if variable is None:
        raise BloomwheelError(f"Choose the measurement that {name} applies to.")
    if len(row.action) > _MAX_ACTION:
        raise BloomwheelError(f"Shorten the action for {name} to {_MAX_ACTION} characters.")
    try:
        threshold = parse_number(row.threshold)
    except BloomwheelError as error:
        raise BloomwheelError(f"The threshold for {name}: {error}") from error
    if threshold <= 0:
        raise BloomwheelError(f"The threshold for {name} must be above zero.")
    # A level keeps its framework's name only while it keeps its threshold.
    frameworks = {(level.variable, level.threshold): level.framework for level in settings.levels}
    framework = frameworks.get((variable.name, threshold), "")
    percent = row.trigger_percent.replace("%", "").strip() or f"{DEFAULT_TRIGGER_CHANCE * 100:g}"
    in_a_row = row.samples_in_a_row.strip() or "1"
    return AlertLevel(
        name=name,
        threshold=threshold,
        unit=variable.unit,
        variable=variable.name,
        action=row.action.strip(),
        framework=framework,
        trigger_chance=_whole(percent, 99, f"The chance, in percent, that warns of {name}") / 100,
        samples_in_a_row=_whole(in_a_row, MAX_IN_A_ROW, f"The samples in a row for {name}"),
    )


def _whole(text: str, most: int, what: str) -> int:
    if text not in map(str, range(1, most + 1)):
        raise BloomwheelError(f"{what} must be a whole number from 1 to {most}.")
    return int(text)


def _store(home: Home, site_name: str, new: Sequence[AlertLevel]) -> None:
    if len(new) > MAX_LEVELS:
        raise BloomwheelError(f"A site has up to {MAX_LEVELS} alert levels. Remove some first.")
    with write_site(home, site_name) as (db, site):
        levels.replace_levels(db, site, new)
