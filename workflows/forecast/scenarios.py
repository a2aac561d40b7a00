"""Save, list and remove named what-ifs."""

from collections.abc import Mapping

from models import words
from models.errors import BloomwheelError, ConflictError
from models.forecast.edits import Overlay
from store.database import writing
from store.forecast import scenarios
from store.forecast.scenarios import Scenario
from workflows.forecast.current_values import current_value_of
from workflows.forecast.open_site import OpenSite
from workflows.forecast.predict import Forecast, forecast_on
from workflows.home import Home
from workflows.writes import require_unchanged

MAX_SCENARIOS = 100
_MAX_NAME = 60


def saved_scenarios(home: Home, site: OpenSite) -> dict[str, Scenario]:
    with home.engine.connect() as db:
        return {scenario.name: scenario for scenario in scenarios.scenarios_of(db, site.site)}


def forecast_of(site: OpenSite, scenario: Scenario, overlay: Overlay) -> Forecast:
    """Return a scenario's forecast.

    It fails if the site has lost one of its variables, or its day.
    """
    for name in scenario.what_if:
        current_value_of(site.model_and_data, scenario.day, name)
    return forecast_on(site.model_and_data, scenario.day, overlay, scenario.what_if)


def save_scenario(
    home: Home, site: OpenSite, name: str, day: int, what_if: Mapping[str, float]
) -> None:
    name = name.strip()
    if not what_if:
        raise BloomwheelError("Change a variable first: a scenario is a set of changed values.")
    if not 0 < len(name) <= _MAX_NAME:
        raise BloomwheelError(f"Give the scenario a name, in up to {_MAX_NAME} characters.")
    with writing(home.engine) as db:
        saved = scenarios.scenarios_of(db, site.site)
        if Scenario(name, day, dict(what_if)) in saved:
            return
        taken = [scenario.name for scenario in saved]
        if name in taken:
            raise ConflictError(f'There is already a scenario "{name}". Choose another name.')
        if len(taken) >= MAX_SCENARIOS:
            raise BloomwheelError(f"A site keeps up to {MAX_SCENARIOS} scenarios. Remove one.")
        scenarios.add_scenario(db, site.site, Scenario(name, day, dict(what_if)))


def described(scenario: Scenario) -> str:
    values = ", ".join(f"{name} {value:g}" for name, value in sorted(scenario.what_if.items()))
    return f"{scenario.name} ({words.day_name(scenario.day)}: {values})"


def remove_scenario(home: Home, site: OpenSite, name: str, seen: str | None = None) -> None:
    with writing(home.engine) as db:
        if current := [
            described(e) for e in scenarios.scenarios_of(db, site.site) if e.name == name
        ]:
            require_unchanged(None if seen is None else [seen], current)
        scenarios.remove_scenario(db, site.site, name)
