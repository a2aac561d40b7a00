"""A what-if with its drivers, for programs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from models.explain.drivers import drivers_of
from models.forecast.edits import Address, Edit, check_address
from models.forecast.summary import Summary
from workflows.forecast.current_values import current_value_of, require_possible
from workflows.forecast.influence import notes_on_what_if
from workflows.forecast.open_site import open_site
from workflows.forecast.predict import forecast_on, latest_day
from workflows.forecast.summary import summarise
from workflows.home import Home
from workflows.typed_values import parse_day


@dataclass(frozen=True)
class Driver:
    variable: str
    label: str
    factor: float


@dataclass(frozen=True)
class Explanation:
    """(typical + offset) times every factor and `floor_factor` is (forecast + offset)."""

    typical: float
    drivers: list[Driver]
    floor_factor: float  # from raising the forecast to zero or the 7-day peak, or an adjustment
    offset: float


@dataclass(frozen=True)
class WhatIf:
    what_if: dict[str, float]
    result: Summary
    explanations: dict[int, Explanation]
    notes: list[str]


def what_if(
    home: Home,
    name: str,
    values: Mapping[str, float],
    as_of: str | None,
    prune: Iterable[str] = (),
    target: str = "",
) -> WhatIf:
    """Forecast with some values changed.

    `prune` holds the arcs of rules, whose steps are taken away, or whole trees or ensembles.
    """
    site = open_site(home, name, target=target)
    model_and_data = site.model_and_data
    day = parse_day(as_of) if as_of else latest_day(model_and_data)
    supposed = {
        variable: require_possible(current_value_of(model_and_data, day, variable), value)
        for variable, value in values.items()
    }
    addresses = list(map(Address.parse, prune))
    for address in addresses:
        check_address(site.model, address)
    pruned = [
        Edit(0.0, address) if address.node is None else Edit(0.0, arcs=(address,))
        for address in addresses
    ]
    forecast = forecast_on(model_and_data, day, site.saved.after(pruned), supposed)
    explanations = {}
    for horizon, outlook in forecast.outlooks.items():
        evaluator, row = forecast.edited[horizon].evaluator, forecast.inputs_by_horizon[horizon].row
        found = drivers_of(site.model.meta_ensembles[horizon], evaluator, row)
        ranked = sorted(found.effects.items(), key=lambda item: -abs(item[1]))
        explanations[horizon] = Explanation(
            typical=(10**found.typical - 1) * outlook.offset,
            drivers=[
                Driver(each, site.variables[each].label, 10**effect) for each, effect in ranked
            ],
            floor_factor=10 ** (outlook.log_value - outlook.blended),
            offset=outlook.offset,
        )
    notes = notes_on_what_if(site, day, min(explanations), supposed)
    return WhatIf(supposed, summarise(site, forecast), explanations, notes)
