"""Set a site's alert levels, by hand or from a published framework."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from models import words
from models.alerts.levels import DEFAULT_TRIGGER_CHANCE, AlertLevel, levels_for, with_distinct_names
from models.alerts.presets import PRESETS, Preset, Suited, quantity_of_total, suited_to
from models.alerts.starter_actions import starter_action
from models.errors import BloomwheelError
from models.measures.counterparts import quantity_of
from models.measures.finished_water import is_finished
from models.measures.names import name_of
from models.record import Variable
from store.alerts import levels
from store.alerts.levels import LevelOrigin
from store.data import records
from store.data.derived import derived_of, own_derived_of
from store.forecast import versions
from store.lakes import variables_of_lake
from store.sites import Site, neighbours_of
from workflows.forecast.targets import find_target
from workflows.home import Home
from workflows.lakes import drop_copies, share_total
from workflows.site_log import logging_levels
from workflows.sites import read_site, write_site
from workflows.typed_values import parse_number
from workflows.writes import require_unchanged

MAX_LEVELS, MAX_IN_A_ROW, MAX_HOURS = 20, 10, 720
LAKE = "lake"
_MAX_NAME, _MAX_ACTION = 40, 500


@dataclass(frozen=True)
class SiteSettings:
    variables: dict[str, Variable]  # its own, and those of its lake's levels
    own_levels: dict[AlertLevel, LevelOrigin]
    # Each of the lake's, with what it comes to at this site.
    lake_levels: dict[AlertLevel, list[AlertLevel]]
    targets: list[str]  # of its forecasts, the main one's first
    lake: str | None
    quantities: dict[str, str]  # what each of its own variables measures

    @property
    def levels(self) -> tuple[AlertLevel, ...]:
        return (*self.lake_levels, *self.own_levels)

    @property
    def target(self) -> str:
        """Of the main forecast. Empty until the site has a model."""
        return next(iter(self.targets), "")

    @property
    def judged_here(self) -> set[str]:
        """The variables of the lake's levels for which the site has a counterpart."""
        return {level.variable for level, here in self.lake_levels.items() if here} | set(
            self.quantities
        )

    @property
    def rows(self) -> list[TypedLevel]:
        """One for each of `levels`."""
        return _rows(self.lake_levels, self.own_levels)

    def suggested_action(self, row: TypedLevel) -> str:
        """Return the starter action of a row's stored level, unless the row has an action."""
        stored = (
            level for level, own in zip(self.levels, self.rows, strict=True) if own.key == row.key
        )
        level = next(stored, None)
        return (
            starter_action(level, self.variables[level.variable])
            if level and not row.action
            else ""
        )

    def suited_to(self, preset: Preset) -> Suited:
        own = {self.variables[name]: quantity for name, quantity in self.quantities.items()}
        return suited_to(preset, own)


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
    def key(self) -> tuple[str, str, str]:
        """What tells it from the site's other levels."""
        return self.name.strip().casefold(), self.variable, self.applies_to

    @property
    def is_filled(self) -> bool:
        return bool((self.name + self.threshold + self.action).strip())


def settings_of(home: Home, site_name: str) -> SiteSettings:
    with read_site(home, site_name) as (db, site):
        return _settings(db, site)


def _settings(db: Connection, site: Site) -> SiteSettings:
    held = {variable.name: variable for variable in records.every_variable_of(db, site)}
    from_lake, of_lake = levels.from_lake(db, site), variables_of_lake(db, site.lake_id)
    own = levels.own_levels_of(db, site)
    # A level outlives its variable when the import that brought it is undone.
    gone = {
        e.variable: Variable(e.variable, e.variable, e.unit, "removed") for e in (*own, *from_lake)
    }
    totals = {total.variable.name: total for total in derived_of(db, site)}
    return SiteSettings(
        variables=held
        | {name: of_lake.get(name, v) for name, v in gone.items() if name not in held},
        own_levels=own,
        lake_levels=from_lake,
        targets=[version.target for version in versions.current_versions(db, site)],
        lake=site.lake,
        quantities={
            name: quantity_of_total(totals[name], held) if name in totals else quantity_of(variable)
            for name, variable in held.items()
        },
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
            is_for_lake = site.lake and row.applies_to == LAKE
            (of_lake if is_for_lake else own).append(_level(row, settings))
        _require_distinct_names(own, settings)
        _require_distinct_names(of_lake, settings)
        if preset:
            is_own = is_finished(preset[1]) or levels_for(preset[1], own)
            joined = of_lake if site.lake and not is_own else own
            added = _of_preset(db, site, settings, joined, *preset)
            joined[:] = with_distinct_names([*joined, *added])
        if max(len(own), len(of_lake)) > MAX_LEVELS:
            raise BloomwheelError(
                f"There can be up to {MAX_LEVELS} alert levels. Remove some first."
            )
        with logging_levels(db, [site, *neighbours_of(db, site)], author):
            _store(db, site, settings, own, of_lake)


def _store(
    db: Connection,
    site: Site,
    settings: SiteSettings,
    own: Sequence[AlertLevel],
    of_lake: Sequence[AlertLevel],
) -> None:
    kept = {level for level, origin in settings.own_levels.items() if origin is LevelOrigin.KEPT}
    levels.replace_levels(
        db, site, {e: LevelOrigin.KEPT if e in kept else LevelOrigin.TYPED for e in own}
    )
    if site.lake_id and set(of_lake) != set(settings.lake_levels):
        levels.replace_levels_of_lake(db, site.lake_id, of_lake, settings.variables)
        # The lake's other sites need the total that one of its levels is on.
        for total in own_derived_of(db, site):
            if levels_for(total.variable.name, of_lake):
                share_total(db, site, total)
        for neighbour in neighbours_of(db, site):
            drop_copies(db, neighbour)


def add_level(home: Home, site_name: str, column: str, row: TypedLevel) -> str:
    """Add a level on a column's variable, in place of any of its name, and say what was added."""
    settings = settings_of(home, site_name)
    if row.applies_to == LAKE and not settings.lake:
        raise BloomwheelError(
            f"{site_name} is in no lake. Put it in one first.",
            by_command="Or leave out --whole-lake.",
        )
    with read_site(home, site_name) as (db, site):
        record = records.load_record(db, site, *settings.quantities) if settings.quantities else {}
    raw = {name: series for name, series in record.items() if not is_finished(name)}
    named = (
        name
        for name in record
        if name_of(column) in (name_of(name), name_of(record[name].variable.label))
    )
    finished = next(filter(is_finished, named), None)
    new = replace(row, variable=finished or find_target(raw, column, "--variable"))
    others = [old for old in settings.rows if old.key != new.key]
    set_levels(home, site_name, [*others, new], described(settings.rows))
    variable = settings.variables[new.variable]
    return f"“{new.name}” is at {new.threshold} {variable.unit} of {variable.label}."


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
    """Return the user's rows, with what a colleague has added since, and less what they removed."""
    if seen is None:
        return list(typed)
    stored = settings.rows
    removed = set(seen) - set(map(_described, stored))
    kept = [row for row in typed if _described(row) not in removed]
    # Where both have changed one level, the user's row stands. The message gives the colleague's.
    keys = {row.key for row in kept}
    return kept + [row for row in stored if _described(row) not in seen and row.key not in keys]


def _described(row: TypedLevel) -> str:
    action = f", “{row.action}”" if row.action else ""
    action += f", within {row.deadline_hours} hours" if row.deadline_hours else ""
    action += ", for the whole lake" if row.applies_to == LAKE else ""
    return (
        f"{row.name} ({row.threshold} of {row.variable}, from {row.trigger_percent}%, "
        f"{row.samples_in_a_row} in a row{action})"
    )


def _of_preset(
    db: Connection,
    site: Site,
    settings: SiteSettings,
    beside: Iterable[AlertLevel],
    framework: str,
    name: str,
) -> list[AlertLevel]:
    preset = next((preset for preset in PRESETS if preset.framework == framework), None)
    if preset and not name:
        raise BloomwheelError(f"Choose the measurement that “{framework}” applies to.")
    variable = settings.variables.get(name)
    if not (preset and variable and variable in settings.suited_to(preset).offered):
        raise BloomwheelError("That framework is for another measurement or unit. Choose again.")
    taken = {(level.variable, level.threshold) for level in beside}
    series = records.load_record(db, site, name).get(name)
    return [e for e in preset.levels_on(variable, series) if (name, e.threshold) not in taken]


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
