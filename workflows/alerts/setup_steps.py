"""What a new site needs before it can warn anyone, in order."""

from enum import StrEnum

from store.alerts import levels
from store.data import records
from store.forecast import versions
from workflows.alerts.recipients import first_list
from workflows.home import Home
from workflows.sites import read_site


class SetupStep(StrEnum):
    DATA = "Add data"
    FORECAST = "Train a forecast"
    LEVELS = "Set alert levels"
    RECIPIENTS = "Say who is told"


def missing_steps(home: Home, name: str) -> list[SetupStep]:
    with read_site(home, name) as (db, site):
        done = {
            SetupStep.DATA: records.variables_of(db, site),
            SetupStep.FORECAST: versions.current_version(db, site),
            SetupStep.LEVELS: levels.levels_of(db, site),
            SetupStep.RECIPIENTS: site.simulated or first_list(home, db, site),
        }
    return [] if site.archived_at else [step for step in SetupStep if not done[step]]
