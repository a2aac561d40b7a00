"""What a site's record holds, for looking at."""

from dataclasses import dataclass

import numpy as np

from ingest.values.daily_values import PROFILE_STEP as PROFILE_STEP
from ingest.values.quality import has_tests
from ingest.values.variables import adds_up
from models.alerts.levels import AlertLevel, levels_for
from models.arrays import Ints
from models.daily_values import DailyValue, Flagged, as_tuples, current_values, replacements
from models.derived import is_derived
from models.errors import NotFoundError
from models.gates import Profiles
from models.record import Variable
from store.alerts import levels
from store.data import imports, records
from store.data.lake_records import shared_with
from store.forecast import versions
from workflows.home import Home
from workflows.sites import read_site


@dataclass(frozen=True, eq=False)
class InventoryItem:
    variable: Variable
    days: Ints  # excluded ones too
    latest: DailyValue


@dataclass(frozen=True)
class Inventory:
    simulated: bool
    trained: bool
    variables: tuple[InventoryItem, ...]
    lake: str | None
    shared: dict[Variable, str]  # the lake's weather and flow, each with the site that it is from

    @property
    def measured(self) -> list[InventoryItem]:
        return [each for each in self.variables if not is_derived(each.variable)]


@dataclass(frozen=True)
class VariableDetail:
    variable: Variable
    adds_up: bool
    values: tuple[DailyValue, ...]
    flagged: tuple[Flagged, ...]
    profile: Profiles
    replaced: dict[int, DailyValue]  # by day: the value before its last correction
    is_tested: bool
    levels: list[AlertLevel]


def inventory_of(home: Home, site_name: str) -> Inventory:
    with read_site(home, site_name) as (db, site):
        items = []
        for variable, history in records.with_derived(db, site).items():
            values = current_values(history.values)
            (latest,) = as_tuples(values[-1:])
            items.append(InventoryItem(variable, values["sampled"].astype(np.int64), latest))
        shared = {variable: source.name for variable, source in shared_with(db, site).items()}
        trained = bool(versions.current_version(db, site))
        return Inventory(site.simulated, trained, tuple(items), site.lake, shared)


def variable_detail(home: Home, site_name: str, name: str) -> VariableDetail:
    with read_site(home, site_name) as (db, site):
        for variable, history in records.with_derived(db, site, name).items():
            key = records.variables_of(db, site).get(variable)
            contributions = [each for _, each in imports.contributions_to(db, key)] if key else []
            # Where imports overlap, the later one counts for the day.
            flagged = {
                flag[:2]: flag for contribution in contributions for flag in contribution.flagged
            }
            profile = imports.profiles_of(db, key) if key else {}
            values = tuple(as_tuples(current_values(history.values)))
            flags = tuple(sorted(flagged.values()))
            replaced = {each.sampled: each for each in as_tuples(replacements(history.values)[0])}
            timed = bool(key) and any(value.readings > 1 for value in values)
            tested = timed and has_tests(variable)
            own = levels_for(name, levels.levels_of(db, site))
            return VariableDetail(
                variable, adds_up(variable), values, flags, profile, replaced, tested, own
            )
    raise NotFoundError(f'This site has no variable "{name:.80}".')
