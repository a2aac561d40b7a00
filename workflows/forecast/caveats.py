"""Reasons to doubt a forecast, to be shown beside it."""

from collections.abc import Iterator

import numpy as np

from models.days import YEAR, apart_in_year, days_of_year, today
from models.explain import words
from models.forecast.day_inputs import Situation
from models.forecast.inputs import Kind
from models.forecast.model import MIN_DAYS, Forecaster
from models.forecast.summary import Limit
from workflows.forecast.predict import Forecast, latest_day

_SHORT_RECORD_YEARS = 3
_SHORT_RECORD_DAYS = 60
_SEASON_DAYS = 30


def limits_of(forecast: Forecast, horizon: int) -> list[Limit]:
    """The most serious first."""
    forecaster = forecast.basis.model.forecasters[horizon]
    return [
        *_of_borrowing(forecaster),
        *_of_time(forecast, forecaster),
        *_of_inputs(forecast, forecaster, forecast.situations[horizon]),
        *_of_model(forecast, forecaster),
    ]


def is_out_of_date(forecast: Forecast, on: int) -> bool:
    """Whether the 7 days that even the newest forecast covers are over."""
    is_newest = not forecast.basis.frozen and forecast.day == latest_day(forecast.basis)
    return is_newest and on - forecast.day >= 7


def _of_borrowing(forecaster: Forecaster) -> Iterator[Limit]:
    if forecaster.is_unvalidated:
        yield Limit(
            "not_validated",
            "Borrowed, and not yet validated here",
            "The range is wide. Train again as samples come in.",
        )


def _of_time(forecast: Forecast, forecaster: Forecaster) -> Iterator[Limit]:
    if is_out_of_date(forecast, today()):
        yield Limit(
            "out_of_date",
            "Out of date",
            f"The newest usable data are from {words.day_name(forecast.day)}. This says nothing "
            "about the water today.",
        )
    if (age := forecast.situations[forecaster.horizon].age) > forecaster.usual_age + 1:
        yield Limit(
            "stale",
            f"Latest sample {words.age(age)}",
            "A newer one is overdue, so the range is wider than usual.",
        )
    if forecaster.has_seen(forecast.day):
        yield Limit(
            "trained_on",
            "The model was trained on this day",
            "It has seen what came next, so this is not a fair test.",
        )


def _of_inputs(forecast: Forecast, forecaster: Forecaster, situation: Situation) -> Iterator[Limit]:
    row, variables = situation.row[0], forecast.basis.variables
    low, high = forecaster.seen_range
    unseen = [
        variables[item.variable].label
        for item, outside in zip(forecaster.inputs, (row < low) | (row > high), strict=True)
        if outside and item.kind in (Kind.LEVEL, Kind.LATEST)
    ]
    if unseen and len(forecaster.samples.days) >= MIN_DAYS:
        yield Limit(
            "outside_range",
            "Outside past experience",
            f"Beyond anything seen in training: {words.listed(unseen)}.",
        )
    out = forecaster.evaluator.sits_out(situation.row)[0]
    if out.any():
        lacking = np.isnan(row) & forecaster.evaluator.needs.any(axis=1)
        names = dict.fromkeys(forecaster.inputs[c].variable for c in np.flatnonzero(lacking))
        yield Limit(
            "sitting_out",
            "Part of the model has no data",
            f"No recent value for {words.listed([variables[name].label for name in names])}, so "
            f"{out.sum()} of {len(out)} ensembles {'sits' if out.sum() == 1 else 'sit'} out.",
        )


def _of_model(forecast: Forecast, forecaster: Forecaster) -> Iterator[Limit]:
    basis = forecast.basis
    if excluded := dict.fromkeys(each.variable for each in basis.excluded_since_training):
        labels = words.listed([basis.variables[name].label for name in excluded])
        yield Limit(
            "excluded_since",
            "Train again",
            f"The model learnt from days of {labels} that have since been excluded.",
        )
    if forecaster.lean:
        yield Limit(
            "leans_on_naive",
            "No better than the naive forecast",
            f"The model has not beaten it here, so {forecaster.lean:.0%} of this forecast is "
            f"simply {words.naive_name(forecaster.naive, forecaster.horizon)}.",
        )
    days = forecaster.samples.days
    if len(days) < MIN_DAYS:
        return
    apart = apart_in_year(days_of_year(days), days_of_year(np.array([forecast.day])))
    if apart.min() > _SEASON_DAYS:
        yield Limit(
            "out_of_season", "Out of season", "The model has never seen this time of year here."
        )
    if days[-1] - days[0] < (_SHORT_RECORD_YEARS - 1) * YEAR or len(days) < _SHORT_RECORD_DAYS:
        yield Limit(
            "short_record",
            "Short record",
            f"It had only {len(days)} days to learn from, {words.day_name(days[0])} to "
            f"{words.day_name(days[-1])}.",
        )
