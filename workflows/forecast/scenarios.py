"""Save, list and remove named what-ifs."""

from collections.abc import Mapping

from models.errors import BloomwheelError, ConflictError
from store.database import writing
from store.forecast import scenarios
from store.forecast.scenarios import Scenario
from workflows.forecast.open_site import OpenSite
from workflows.home import Home

MAX_SCENARIOS = 100
_MAX_NAME = 60


def saved_scenarios(home: Home, site: OpenSite) -> dict[str, Scenario]:
    with home.engine.connect() as db:
        return {scenario.name: scenario for scenario in scenarios.scenarios_of(db, site.site)}


def save_scenario(
    home: Home, site: OpenSite, name: str, day: int, what_if: Mapping[str, float]
) -> None:
    name = name.strip()
    if not what_if:
        raise BloomwheelError("Change a variable first: a scenario is a set of changed values.")
    if not 0 < len(name) <= _MAX_NAME:
        raise BloomwheelError(f"Give the scenario a name, in up to {_MAX_NAME} characters.")
    with writing(home.engine) as db:
        taken = [scenario.name for scenario in scenarios.scenarios_of(db, site.site)]
        if name in taken:
            raise ConflictError(f'There is already a scenario "{name}". Choose another name.')
        if len(taken) >= MAX_SCENARIOS:
            raise BloomwheelError(f"A site keeps up to {MAX_SCENARIOS} scenarios. Remove one.")
        scenarios.add_scenario(db, site.site, Scenario(name, day, dict(what_if)))


def remove_scenario(home: Home, site: OpenSite, name: str) -> None:
    with writing(home.engine) as db:
        scenarios.remove_scenario(db, site.site, name)
