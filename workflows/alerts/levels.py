"""Set a site's alert levels, by hand or from a published framework."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from sqlalchemy import Connection

from ingest.text.units import convert, converts
from models.alerts.levels import DEFAULT_TRIGGER_CHANCE, AlertLevel, levels_for, with_distinct_names
from models.alerts.presets import PRESETS, Preset
from models.errors import BloomwheelError
from models.explain import words
from models.record import Variable
from models.variable_kinds import likeliest_targets
from store.alerts import levels
from store.data import records
from store.data.derived import derived_of
from store.forecast import versions
from store.sites import Site, neighbours_of
from workflows.home import Home
from workflows.site_log import logging_levels
from workflows.sites import read_site, write_site
from workflows.typed_values import parse_number
from workflows.writes import require_unchanged

MAX_LEVELS, MAX_IN_A_ROW, MAX_HOURS = 20, 10, 720
LAKE = "lake"
_MAX_NAME, _MAX_ACTION = 40, 500


@dataclass(frozen=True)
class SiteSettings:
    variables: dict[str, Variable]
    own_levels: tuple[AlertLevel, ...]
    lake_levels: tuple[AlertLevel, ...]
    targets: list[str]  # of its forecasts, the main one's first
    lake: str | None
    made_of: dict[str, str]  # for each total, what its parts measure

    @property
    def levels(self) -> tuple[AlertLevel, ...]:
        return self.lake_levels + self.own_levels

    @property
    def target(self) -> str:
        """Of the main forecast. Empty until the site has a model."""
        return next(iter(self.targets), "")

    @property
    def rows(self) -> list[TypedLevel]:
        """One for each of `levels`."""
        return _rows(self.lake_levels, self.own_levels)

    def suited_to(self, preset: Preset) -> list[Variable]:
        """A preset fits a variable in its own unit, or in a multiple of that."""
        suited = [
            variable
            for variable in self.variables.values()
            if preset.measures in f"{variable.label} {self.made_of.get(variable.name, '')}".lower()
            and converts(preset.unit, variable.unit)
        ]
        return sorted(
            likeliest_targets(suited), key=lambda variable: variable.name not in self.targets
        )


@dataclass(frozen=True)
class TypedLevel:
    """An alert level as it was typed."""

    name: str
    threshold: str
    variable: str
    action: str
    trigger_percent: str = ""  # these two have their defaults when left empty
    samples_in_a_row: str = ""
    applies_to: str = ""  # LAKE, or else the site alone
    deadline_hours: str = ""

    @property
    def is_filled(self) -> bool:
        return bool((self.name + self.threshold + self.action).strip())


def settings_of(home: Home, site_name: str) -> SiteSettings:
    with read_site(home, site_name) as (db, site):
        return _settings(db, site)


def _settings(db: Connection, site: Site) -> SiteSettings:
    of_lake = levels.levels_of_lake(db, site.lake)
    variables = {each.name: each for each in records.every_variable_of(db, site)}
    if lacking := {each.variable for each in of_lake} - set(variables):
        theirs = (
            v for other in neighbours_of(db, site) for v in records.every_variable_of(db, other)
        )
        variables |= {each.name: each for each in theirs if each.name in lacking}
    targets = [each.target for each in versions.current_versions(db, site)]
    made_of = {
        each.variable.name: "cyanobacteria biovolume"
        if each.absent_is_zero
        else " ".join(each.parts)
        for each in derived_of(db, site)
    }
    return SiteSettings(
        variables, levels.own_levels_of(db, site), of_lake, targets, site.lake, made_of
    )


def set_levels(
    home: Home,
    site_name: str,
    typed: Sequence[TypedLevel],
    seen: Sequence[str] | None = None,
    preset: tuple[str, str] | None = None,
    author: str = "",
) -> None:
    """Replace all of the site's levels, and its lake's.

    A `preset` to add is a framework and its variable. It goes to the lake, unless the site has
    levels of its own on that variable.
    """
    with write_site(home, site_name) as (db, site):
        settings = _settings(db, site)
        require_unchanged(seen, described(settings.rows))
        own: list[AlertLevel] = []
        of_lake: list[AlertLevel] = []
        for row in (each for each in typed if each.is_filled):
            (of_lake if site.lake and row.applies_to == LAKE else own).append(_level(row, settings))
        _require_distinct_names(own, settings)
        _require_distinct_names(of_lake, settings)
        if preset:
            joined = of_lake if site.lake and not levels_for(preset[1], own) else own
            joined[:] = with_distinct_names([*joined, *_of_preset(settings, joined, *preset)])
        if max(len(own), len(of_lake)) > MAX_LEVELS:
            raise BloomwheelError(
                f"There can be up to {MAX_LEVELS} alert levels. Remove some first."
            )
        with logging_levels(db, [site, *neighbours_of(db, site)], author):
            levels.replace_levels(db, site, own)
            if site.lake and set(of_lake) != set(settings.lake_levels):
                levels.replace_levels_of_lake(db, site.lake, of_lake)
                for neighbour in neighbours_of(db, site):
                    _drop_copies(db, neighbour, of_lake)


def add_preset(home: Home, site_name: str, framework: str, variable: str) -> None:
    rows = settings_of(home, site_name).rows
    set_levels(home, site_name, rows, described(rows), (framework, variable))


def as_typed(level: AlertLevel) -> TypedLevel:
    return TypedLevel(
        name=level.name,
        threshold=words.number(level.threshold, 12),
        variable=level.variable,
        action=level.action,
        trigger_percent=f"{level.trigger_chance * 100:.0f}",
        samples_in_a_row=str(level.samples_in_a_row),
        deadline_hours=str(level.deadline_hours or ""),
    )


def described(rows: Iterable[TypedLevel]) -> list[str]:
    return list(map(_described, rows))


def with_colleagues_changes(
    settings: SiteSettings, typed: Sequence[TypedLevel], seen: Sequence[str] | None
) -> list[TypedLevel]:
    """The user's rows, with what a colleague has added since, and less what they have removed."""
    if seen is None:
        return list(typed)
    stored = settings.rows
    removed = set(seen) - set(map(_described, stored))
    kept = [row for row in typed if _described(row) not in removed]
    # Where both have changed one level, the user's row stands. The message gives the colleague's.
    names = {(row.name.strip().casefold(), row.variable, row.applies_to) for row in kept}
    return kept + [
        row
        for row in stored
        if _described(row) not in seen
        and (row.name.casefold(), row.variable, row.applies_to) not in names
    ]


def _described(row: TypedLevel) -> str:
    action = f", “{row.action}”" if row.action else ""
    action += f", within {row.deadline_hours} hours" if row.deadline_hours else ""
    action += ", for the whole lake" if row.applies_to == LAKE else ""
    return (
        f"{row.name} ({row.threshold} of {row.variable}, from {row.trigger_percent}%, "
        f"{row.samples_in_a_row} in a row{action})"
    )


def _of_preset(
    settings: SiteSettings, beside: Iterable[AlertLevel], framework: str, variable: str
) -> list[AlertLevel]:
    preset = next((preset for preset in PRESETS if preset.framework == framework), None)
    if preset is None or settings.variables.get(variable) not in settings.suited_to(preset):
        raise BloomwheelError("That framework is for another measurement or unit. Choose again.")
    taken = {(level.variable, level.threshold) for level in beside}
    unit = settings.variables[variable].unit
    names, published = zip(*preset.levels, strict=True)
    thresholds = [float(f"{each:.9g}") for each in convert(np.array(published), preset.unit, unit)]
    return [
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
    hours = row.deadline_hours.strip()
    return AlertLevel(
        name=name,
        threshold=threshold,
        unit=variable.unit,
        variable=variable.name,
        action=row.action.strip(),
        framework=framework,
        trigger_chance=_whole(percent, 99, f"The chance, in percent, that warns of {name}") / 100,
        samples_in_a_row=_whole(in_a_row, MAX_IN_A_ROW, f"The samples in a row for {name}"),
        deadline_hours=_whole(hours, MAX_HOURS, f"The deadline, in hours, for {name}")
        if hours
        else 0,
    )


def _require_distinct_names(typed: Sequence[AlertLevel], settings: SiteSettings) -> None:
    for level, renamed in zip(typed, with_distinct_names(typed), strict=True):
        if level != renamed:
            label = settings.variables[level.variable].label
            raise BloomwheelError(
                f"{label} has two levels called “{level.name}”. Rename or remove one of them."
            )


def _whole(text: str, most: int, what: str) -> int:
    if text not in map(str, range(1, most + 1)):
        raise BloomwheelError(f"{what} must be a whole number from 1 to {most}.")
    return int(text)


def _rows(of_lake: Iterable[AlertLevel], own: Iterable[AlertLevel]) -> list[TypedLevel]:
    return [*(replace(as_typed(each), applies_to=LAKE) for each in of_lake), *map(as_typed, own)]


def _drop_copies(db: Connection, site: Site, of_lake: Sequence[AlertLevel]) -> None:
    """Where a site's own levels are the lake's, it follows the lake from now on."""
    own = levels.own_levels_of(db, site)
    kept = [e for e in own if levels_for(e.variable, own) != levels_for(e.variable, of_lake)]
    levels.replace_levels(db, site, kept)
