"""What a site's record holds, for looking at."""

from dataclasses import dataclass

import numpy as np

from ingest.daily import PROFILE_STEP as PROFILE_STEP
from ingest.variables import adds_up
from models.arrays import Ints
from models.errors import NotFoundError
from models.record import DailyValue, Flagged, Variable
from store import imports, records, versions
from workflows.home import Home, require_site


@dataclass(frozen=True, eq=False)
class Held:
    variable: Variable
    days: Ints  # excluded ones too
    latest: DailyValue


@dataclass(frozen=True)
class Holdings:
    simulated: bool
    trained: bool
    variables: tuple[Held, ...]


@dataclass(frozen=True)
class History:
    variable: Variable
    adds_up: bool
    values: tuple[DailyValue, ...]
    flagged: tuple[Flagged, ...]
    profile: dict[tuple[int, float], float]  # by day and depth


def holdings_of(home: Home, site_name: str) -> Holdings:
    with home.engine.connect() as db:
        site = require_site(db, site_name)
        held = []
        for variable, key in records.variables_of(db, site).items():
            days = records.sampled_days(db, key)
            held.append(
                Held(variable, np.array(days), records.current_values(db, key, days[-1])[days[-1]])
            )
        return Holdings(site.simulated, bool(versions.current_version(db, site)), tuple(held))


def history_of(home: Home, site_name: str, name: str) -> History:
    with home.engine.connect() as db:
        for variable, key in records.variables_of(db, require_site(db, site_name)).items():
            if variable.name == name:
                said = imports.contributions_to(db, key).values()
                # Where imports overlap, the later one speaks for the day.
                flagged = {flag[:2]: flag for each in said for flag in each.flagged}
                profile = {(day, depth): v for each in said for day, depth, v in each.profile}
                values = tuple(records.current_values(db, key).values())
                flags = tuple(sorted(flagged.values()))
                return History(variable, adds_up(variable), values, flags, profile)
    raise NotFoundError(f'This site has no variable "{name:.80}".')
