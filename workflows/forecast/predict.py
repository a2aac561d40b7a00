"""A site's forecast for one day, with or without edits and what-ifs."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.alerts.levels import AlertLevel, lowered_levels
from models.arrays import Floats
from models.days import to_date, today
from models.errors import BloomwheelError
from models.explain.consensus import Votes, votes_of
from models.explain.leading_rules import DayRule, rules_of
from models.explain.sources import SourceVote, estimate_of_today, source_votes
from models.forecast.day_inputs import DayInputs, inputs_on
from models.forecast.edits import Overlay
from models.forecast.evaluator import Evaluator
from models.forecast.model import Model
from models.forecast.outlook import Outlook, finished, outlook_of
from models.forecast.pruning import Edited, apply_overlay
from models.forecast.scale import from_log
from models.memoize import memoize
from models.record import STALE_AFTER_DAYS
from workflows.forecast.open_site import ModelAndData, OpenSite


@dataclass(frozen=True, eq=False)
class Forecast:
    """Dictionaries are by horizon."""

    model_and_data: ModelAndData
    day: int
    overlay: Overlay
    what_if: Mapping[str, float]
    inputs_by_horizon: dict[int, DayInputs]
    edited: dict[int, Edited]
    outlooks: dict[int, Outlook]

    @property
    def model(self) -> Model:
        return self.model_and_data.model

    @cached_property
    def unedited(self) -> Forecast:
        return self.under(Overlay()) if self.overlay else self

    @cached_property
    def as_measured(self) -> Forecast:
        if not self.what_if:
            return self
        return forecast_on(self.model_and_data, self.day, self.overlay, {})

    def votes(self, horizon: int) -> Votes:
        return self._said(horizon)[0]

    @memoize(2)
    def _said(self, horizon: int) -> tuple[Votes, list[SourceVote]]:
        meta_ensemble, row = self.model.meta_ensembles[horizon], self.inputs_by_horizon[horizon].row
        votes = votes_of(meta_ensemble, self.edited[horizon].evaluator, row)
        return votes, source_votes(meta_ensemble, votes, self.model_and_data.variables)

    def source_votes(self, horizon: int) -> list[SourceVote]:
        return self._said(horizon)[1]

    @property
    def is_rough(self) -> bool:
        """Whether there is no recent sample, so that it comes from the conditions alone."""
        return any(outlook.is_rough for outlook in self.outlooks.values())

    @cached_property
    def estimate(self) -> float | None:
        """The value that the sensors suggest for the day itself. None without their news."""
        shortest = min(self.outlooks)
        row = self.inputs_by_horizon[shortest].row
        log_value = estimate_of_today(self.edited[shortest].evaluator, row)
        return None if log_value is None else float(from_log(log_value, self.model.offset))

    def lowers(self, before: Forecast, levels: Iterable[AlertLevel]) -> tuple[str, ...]:
        return lowered_levels(levels, before.outlooks.values(), self.outlooks.values())

    def rules(self, horizon: int) -> list[DayRule]:
        floor = max((o.log_value for h, o in self.outlooks.items() if h < horizon), default=0.0)
        return rules_of(
            self.model.meta_ensembles[horizon],
            self.edited[horizon],
            self.inputs_by_horizon[horizon].row,
            lambda blended: finished(blended, floor, self.overlay.factor(horizon)),
        )

    def log_values(self, horizon: int, blend: Callable[[Evaluator, DayInputs], Floats]) -> Floats:
        """Evaluate many what-ifs at once, exactly as each would be forecast.

        `blend` evaluates them.
        """
        found = np.zeros(1)
        for each, day_inputs in self.inputs_by_horizon.items():
            if each <= horizon:
                blended = blend(self.edited[each].evaluator, day_inputs)
                found = finished(blended, found, self.overlay.factor(each))
        return found

    def under(self, overlay: Overlay) -> Forecast:
        return forecast_on(self.model_and_data, self.day, overlay, self.what_if)


def forecast_on(
    model_and_data: ModelAndData, day: int | None, overlay: Overlay, what_if: Mapping[str, float]
) -> Forecast:
    day = require_past(latest_day(model_and_data) if day is None else day)
    overlay = overlay.on(day, model_and_data.model.target.name)
    return _forecast(model_and_data, day, overlay, tuple(what_if.items()))


@memoize(24)  # an edit's preview, and the forecast before any edit, are asked for again and again
def _forecast(
    model_and_data: ModelAndData, day: int, overlay: Overlay, values: tuple[tuple[str, float], ...]
) -> Forecast:
    what_if = dict(values)
    inputs_by_horizon, edited, outlooks = {}, {}, {}
    shorter = None
    for horizon, meta_ensemble in model_and_data.model.meta_ensembles.items():
        inputs_by_horizon[horizon] = _measured(model_and_data, day, horizon).with_what_if(what_if)
        edited[horizon] = _edited(model_and_data.model, horizon, overlay)
        shorter = outlook_of(
            meta_ensemble,
            edited[horizon].evaluator,
            inputs_by_horizon[horizon],
            shorter,
            overlay.factor(horizon),
        )
        outlooks[horizon] = shorter
    return Forecast(model_and_data, day, overlay, what_if, inputs_by_horizon, edited, outlooks)


def latest_forecast(site: OpenSite) -> Forecast:
    """Return the forecast that everyone sees: the latest day, as measured, with the saved edits."""
    return forecast_on(site.model_and_data, None, site.saved, {})


def latest_day(model_and_data: ModelAndData) -> int:
    """Return the latest day with data.

    Where the target is stale by then, and the conditions say nothing of this week either, it is the
    day of the target's last result.
    """
    if model_and_data.frozen:
        issued_day, _ = model_and_data.frozen
        return issued_day
    return _latest_day(model_and_data, today())


@memoize(2)
def _latest_day(model_and_data: ModelAndData, now: int) -> int:
    arrived = [series.known[series.known <= now] for series in model_and_data.record.values()]
    newest = max(int(known.max(initial=0)) for known in arrived)
    target = model_and_data.target_series.known_by(now)
    meta_ensembles = model_and_data.model.meta_ensembles
    has_outlook = now - newest < min(meta_ensembles) and all(
        meta_ensemble.rough_errors for meta_ensemble in meta_ensembles.values()
    )
    if has_outlook or newest - target.sampled[-1] <= STALE_AFTER_DAYS:
        return newest
    return int(target.known[-1])


def neighbouring_sample(model_and_data: ModelAndData, day: int, forward: bool) -> int | None:
    """Return the next or previous day on which a result for the target arrived.

    None: the latest day.
    """
    arrivals = model_and_data.target_series.known
    if not forward:
        return int(arrivals[arrivals < day].max(initial=arrivals.min()))
    later = arrivals[(arrivals > day) & (arrivals < latest_day(model_and_data))]
    return int(later.min()) if len(later) else None


@memoize(16)
def _edited(model: Model, horizon: int, overlay: Overlay) -> Edited:
    return apply_overlay(model, horizon, overlay)


def require_past(day: int) -> int:
    if day > today():
        raise BloomwheelError(f"{to_date(day)} has not happened yet. Choose today or a past day.")
    return day


@memoize(64)
def _measured(model_and_data: ModelAndData, day: int, horizon: int) -> DayInputs:
    if model_and_data.frozen:
        issued_day, inputs_by_horizon = model_and_data.frozen
        if day != issued_day:
            raise BloomwheelError("An issued forecast is for one day only.")
        return inputs_by_horizon[horizon]
    return inputs_on(model_and_data.record, model_and_data.model.meta_ensembles[horizon], day)
