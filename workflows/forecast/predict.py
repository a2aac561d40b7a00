"""A site's forecast for one day, with or without edits and what-ifs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.alert_levels import AlertLevel, lowered_levels
from models.arrays import Floats
from models.days import to_date, today
from models.errors import BloomwheelError
from models.explain.consensus import Votes, votes_of
from models.forecast.day_inputs import Situation, situation_on
from models.forecast.edits import Overlay
from models.forecast.outlook import Outlook, outlook_of
from models.forecast.pruning import Edited, apply_overlay
from models.memoize import remembered
from models.record import STALE_AFTER_DAYS
from workflows.forecast.open_site import Basis, OpenSite


@dataclass(frozen=True, eq=False)
class Forecast:
    """Dictionaries are by horizon."""

    basis: Basis
    day: int
    overlay: Overlay
    what_if: Mapping[str, float]
    situations: dict[int, Situation]
    edited: dict[int, Edited]
    outlooks: dict[int, Outlook]

    @cached_property
    def unedited(self) -> "Forecast":
        return self.under(Overlay()) if self.overlay else self

    @cached_property
    def as_measured(self) -> "Forecast":
        return forecast_on(self.basis, self.day, self.overlay, {}) if self.what_if else self

    def votes(self, horizon: int) -> Votes:
        forecaster = self.basis.model.forecasters[horizon]
        return votes_of(forecaster, self.edited[horizon].evaluator, self.situations[horizon].row)

    def lowers(self, before: "Forecast", levels: Iterable[AlertLevel]) -> tuple[str, ...]:
        return lowered_levels(levels, before.outlooks.values(), self.outlooks.values())

    def floor_along(self, horizon: int, variable: str, values: Floats) -> Floats:
        """The level that a horizon cannot go below, with one variable set to each of `values`."""
        floor = np.zeros(len(values))
        for shorter, situation in self.situations.items():
            if shorter < horizon:
                rows = situation.sweep(variable, values)
                floor = np.maximum(floor, self.edited[shorter].evaluator.levels(rows))
        return floor

    def under(self, overlay: Overlay) -> "Forecast":
        return forecast_on(self.basis, self.day, overlay, self.what_if)


def forecast_on(
    basis: Basis, day: int | None, overlay: Overlay, what_if: Mapping[str, float]
) -> Forecast:
    day = require_past(latest_day(basis) if day is None else day)
    situations, edited, outlooks = {}, {}, {}
    shorter = None
    for horizon, forecaster in basis.model.forecasters.items():
        situations[horizon] = _measured(basis, day, horizon).supposing(what_if)
        edited[horizon] = apply_overlay(basis.model, horizon, overlay)
        shorter = outlook_of(forecaster, edited[horizon].evaluator, situations[horizon], shorter)
        outlooks[horizon] = shorter
    return Forecast(basis, day, overlay, what_if, situations, edited, outlooks)


def latest_forecast(site: OpenSite) -> Forecast:
    """The forecast that everyone sees: the latest day, as measured, with the saved edits."""
    return forecast_on(site.basis, None, site.saved, {})


def latest_day(basis: Basis) -> int:
    """The latest day with data, or with a result for the target if that is stale by then."""
    return basis.frozen[0] if basis.frozen else _latest_day(basis, today())


@remembered(2)
def _latest_day(basis: Basis, now: int) -> int:
    arrived = {name: series.known[series.known <= now] for name, series in basis.record.items()}
    newest = max(int(known.max(initial=0)) for known in arrived.values())
    target = basis.record[basis.model.target.name].known_by(now)
    if newest - target.sampled[-1] <= STALE_AFTER_DAYS:
        return newest
    return int(target.known[-1])


def neighbouring_sample(basis: Basis, day: int, forward: bool) -> int | None:
    """The next or previous day on which a result for the target arrived. None: the latest day."""
    arrivals = basis.record[basis.model.target.name].known
    if not forward:
        return int(arrivals[arrivals < day].max(initial=arrivals.min()))
    later = arrivals[(arrivals > day) & (arrivals < latest_day(basis))]
    return int(later.min()) if len(later) else None


def require_past(day: int) -> int:
    if day > today():
        raise BloomwheelError(f"{to_date(day)} has not happened yet. Choose today or a past day.")
    return day


@remembered(64)
def _measured(basis: Basis, day: int, horizon: int) -> Situation:
    if basis.frozen:
        if day != basis.frozen[0]:
            raise BloomwheelError("An issued forecast is for one day only.")
        return basis.frozen[1][horizon]
    return situation_on(basis.record, basis.model.forecasters[horizon].inputs, day, horizon)
