"""Open a site with everything that its forecast depends on."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakValueDictionary

from cachetools import LRUCache, cached
from sqlalchemy import Connection

from models.alerts.levels import AlertLevel, levels_for
from models.errors import NoModelError, NotFoundError
from models.forecast.day_inputs import DayInputs
from models.forecast.edits import Edit, Overlay
from models.forecast.inputs import SEASON
from models.forecast.model import Member, Model
from models.forecast.neighbours import NEIGHBOURS
from models.forecast.starting_points import Start
from models.memoize import memoize
from models.record import Record, Series, Variable, newest_day
from store.alerts import levels
from store.data import records
from store.data.exclusions import Exclusion
from store.data.lake_records import exclusions_with_lake, with_lake
from store.forecast import edit_log, versions
from store.forecast.edit_log import LogEntry
from store.forecast.versions import Version
from store.sites import Site
from workflows.forecast.targets import removed_variable, version_for
from workflows.home import Home
from workflows.sites import read_site

_BYTES_IN_MEMORY = 200_000_000  # for the sites used last, in each process
_models: WeakValueDictionary[Version, Model] = WeakValueDictionary()


@dataclass(frozen=True, eq=False)
class ModelAndData:
    """A model version with the site's record as it now stands. Neither ever changes."""

    version: Version
    model: Model
    record: Record
    exclusions: tuple[Exclusion, ...] = ()
    # For an issued forecast: its day, and its inputs as they were derived then, by horizon.
    frozen: tuple[int, dict[int, DayInputs]] | None = None

    @cached_property
    def variables(self) -> dict[str, Variable]:
        measured = {name: series.variable for name, series in self.record.items()}
        gone = {name: removed_variable(name) for name in self.model.variables}
        if NEIGHBOURS.name in gone:
            gone[NEIGHBOURS.name] = NEIGHBOURS
        return {**gone, **measured, SEASON.name: SEASON}

    @property
    def target_series(self) -> Series:
        return self.record[self.model.target.name]

    @cached_property
    def newest_day(self) -> int:
        return newest_day(self.record)

    @cached_property
    def excluded_since_training(self) -> list[Exclusion]:
        """Exclusions of values that the model has already learnt from."""
        read, version = self.model.variables, self.version
        return [
            exclusion
            for exclusion in self.exclusions
            if exclusion.variable in read
            and exclusion.made_at >= version.trained_at
            and exclusion.first_day <= self.model.as_of
        ]


@dataclass(frozen=True, eq=False)
class OpenSite:
    site: Site
    model_and_data: ModelAndData
    levels: tuple[AlertLevel, ...]
    log: tuple[LogEntry, ...]
    is_current: bool  # False for a model that waits for review or is no longer in use

    @property
    def model(self) -> Model:
        return self.model_and_data.model

    @property
    def version(self) -> Version:
        return self.model_and_data.version

    @property
    def record(self) -> Record:
        return self.model_and_data.record

    @property
    def variables(self) -> dict[str, Variable]:
        return self.model_and_data.variables

    @cached_property
    def saved(self) -> Overlay:
        return saved_overlay(self.log, self.version.number)

    @cached_property
    def target_levels(self) -> tuple[AlertLevel, ...]:
        return tuple(levels_for(self.model.target.name, self.levels))


def open_site(home: Home, name: str, number: int | None = None, target: str = "") -> OpenSite:
    """Open a site with the model version `number`, the current one for `target`, or else the main
    one.
    """
    with read_site(home, name) as (db, site):
        return open_site_at(home, db, site, number, target)


def open_site_at(
    home: Home, db: Connection, site: Site, number: int | None = None, target: str = ""
) -> OpenSite:
    """Open a site as the connection sees it, with any changes of its own transaction."""
    if number is None:
        version, is_current = version_for(db, site, target), True
    else:
        version = versions.numbered_version(db, site, number)
        is_current = version in versions.current_versions(db, site)
    if version is None and number is not None:
        raise NotFoundError(f"{site.name} has no model {number}.")
    if version is None:
        raise NoModelError(
            f"{site.name} has no forecast yet. Choose what to forecast, and train it."
        )
    log, held = (
        edit_log.entries_of(db, site, version.forecast),
        _model_and_data(db, home, site, version),
    )
    return OpenSite(site, held, levels.levels_of(db, site), log, is_current)


def naming_no_donor(site: OpenSite) -> OpenSite:
    """Hide the names of a site's donors, for a reader who may see this site alone."""
    return replace(site, model_and_data=_naming_no_donor(site.model_and_data))


def naming_no_staff(site: OpenSite) -> OpenSite:
    return replace(site, log=tuple(replace(e, author="Staff", reason="") for e in site.log))


@memoize(1)
def _naming_no_donor(model_and_data: ModelAndData) -> ModelAndData:
    def renamed(member: Member) -> Member:
        recipe = member.ensemble.recipe
        if recipe.start is not Start.BORROWED:
            return member
        ensemble = replace(member.ensemble, recipe=replace(recipe, source="another site"))
        return replace(member, ensemble=ensemble)

    model = model_and_data.model
    meta_ensembles = {
        horizon: replace(each, members=tuple(map(renamed, each.members)))
        for horizon, each in model.meta_ensembles.items()
    }
    return replace(model_and_data, model=replace(model, meta_ensembles=meta_ensembles))


def saved_overlay(log: Iterable[LogEntry], version: int) -> Overlay:
    """Return the saved edits that are in force.

    Edits to variables and days outlive a model version. Edits to its arcs do not.
    """
    edits: list[Edit] = []
    for entry in log:
        edits += [edit for edit in entry.edits if entry.version == version or not edit.addresses]
    return Overlay().after(edits)


def model_of(db: Connection, version: Version) -> Model:
    """Load a version's model.

    New data and issued forecasts share the model that is already in memory.
    """
    return _models.get(version) or _models.setdefault(version, versions.load_model(db, version))


def _size_of(held: ModelAndData) -> int:
    """Return a site's size in bytes, with what the screens work out from it and keep."""
    values = sum(len(series.value) for series in held.record.values())
    meta_ensembles = held.model.meta_ensembles.values()
    trees = sum(
        len(e.trees) * len(each.samples.days) for each in meta_ensembles for e in each.ensembles
    )
    return 28 * values + 14 * trees + 1_400 * sum(each.arcs for each in meta_ensembles)


@cached(
    LRUCache(_BYTES_IN_MEMORY, getsizeof=_size_of), key=lambda _, *rest: rest, lock=threading.Lock()
)
def _model_and_data(db: Connection, home: Home, site: Site, version: Version) -> ModelAndData:
    """Load both. The site's stamp and the version's digest are in the key, so none is stale."""
    record = with_lake(db, site, records.load_record(db, site), version.target)
    model, exclusions = model_of(db, version), exclusions_with_lake(db, site, version.target)
    if version.target not in record:
        raise NoModelError(
            f"{site.name} no longer has any {model.target.label} data. Import them again, or "
            "train a model for another measurement."
        )
    return ModelAndData(version, model, record, tuple(exclusions))
