"""A site's forecast for one day, with or without edits and what-ifs."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property, lru_cache

from models.days import to_date, to_day
from models.errors import BloomwheelError
from models.forecast.edits import Edited, Overlay, apply_overlay
from models.forecast.outlook import Outlook, outlook_of
from models.forecast.situation import Situation, situation_on
from models.record import STALE_AFTER_DAYS
from workflows.sites import Basis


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

    def under(self, overlay: Overlay) -> "Forecast":
        return forecast_on(self.basis, self.day, overlay, self.what_if)


def forecast_on(
    basis: Basis, day: int | None, overlay: Overlay, what_if: Mapping[str, float]
) -> Forecast:
    day = latest_day(basis) if day is None else day
    if day > today() + 1:
        raise BloomwheelError(f"{to_date(day)} has not happened yet. Choose today or a past day.")
    situations, edited, outlooks = {}, {}, {}
    shorter = None
    for horizon, forecaster in basis.model.forecasters.items():
        situations[horizon] = _measured(basis, day, horizon).supposing(what_if)
        edited[horizon] = apply_overlay(basis.model, horizon, overlay)
        shorter = outlook_of(forecaster, edited[horizon].evaluator, situations[horizon], shorter)
        outlooks[horizon] = shorter
    return Forecast(basis, day, overlay, what_if, situations, edited, outlooks)


def latest_day(basis: Basis) -> int:
    """The latest day with data, or with a result for the target if that is stale by then."""
    now = today() + 1
    arrived = {name: series.known[series.known <= now] for name, series in basis.record.items()}
    newest = max(int(known.max(initial=0)) for known in arrived.values())
    target = basis.record[basis.model.target.name].known_by(now)
    if newest - target.sampled[-1] <= STALE_AFTER_DAYS:
        return newest
    return int(target.known[-1])


def parse_day(text: str) -> int:
    try:
        return to_day(date.fromisoformat(text.strip()))
    except ValueError as error:
        raise BloomwheelError(f'"{text}" is not a date. Write it like 2024-07-31.') from error


def today() -> int:
    return to_day(date.today())


@lru_cache(128)
def _measured(basis: Basis, day: int, horizon: int) -> Situation:
    return situation_on(basis.record, basis.model.forecasters[horizon].inputs, day, horizon)
