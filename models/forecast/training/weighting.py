"""Weigh borrowed and uploaded ensembles, and score forecasts, on days later than the fit."""

from collections.abc import Mapping, Sequence

import numpy as np

from models.arrays import Floats, Ints
from models.days import YEAR, samples_a_week, years_of
from models.forecast.model import HeldOut
from models.forecast.starting_points import Naive
from models.forecast.training.borrowing import BorrowedEnsemble, weeks_of
from models.forecast.training.evidence import Evidence
from models.forecast.trees import HISTORY_RECIPE, Ensemble

MIN_SCORED_DAYS = 10
SCORED_YEARS = 10

_HALF_LIFE_YEARS = 4
# Most lakes have a few hundred rows, so held-out skill moves the weights only part of the way.
_SHARPNESS = 0.75
_PRIOR_WEEKS = 20
_WIDEST_LOG_RATIO = 4.0
_UPLOAD_ODDS = 1 / 12  # against all local ensembles: about as much as one of them
_UNTESTED_ODDS = 1 / 100  # for all uploads together, until they have been tried on later days


def with_outside(
    local: Mapping[Ensemble, float],
    outside: Sequence[BorrowedEnsemble],
    evidence: Evidence,
    latest: Floats,
) -> dict[Ensemble, float]:
    """Weights that add up to 1. `latest` holds the latest log value on the evidence's days."""
    blank = np.full(len(evidence.days), np.nan)
    # Before the site had ensembles of its own, donors are compared with the naive forecast.
    own = evidence.by_recipe.get(HISTORY_RECIPE, blank)
    own = np.where(np.isnan(own), latest, own)
    weights = dict(local)
    uploads = sum(not each.is_borrowed for each in outside)
    for each in outside:
        predicted = evidence.by_recipe.get(each.ensemble.recipe, blank)
        gain, odds = _gain(predicted, own, evidence), each.odds
        if not each.is_borrowed:
            tested = evidence.days[~np.isnan(predicted)]
            weeks = weeks_of(tested) if len(tested) >= MIN_SCORED_DAYS else 0
            odds = np.interp(weeks, (0, _PRIOR_WEEKS), (_UNTESTED_ODDS / uploads, _UPLOAD_ODDS))
            gain = gain if weeks else 0.0
        weights[each.ensemble] = odds * np.exp(np.clip(gain, -_WIDEST_LOG_RATIO, _WIDEST_LOG_RATIO))
    total = sum(weights.values())
    return {ensemble: weight / total for ensemble, weight in weights.items()}


def _gain(predicted: Floats, own: Floats, evidence: Evidence) -> float:
    """What an ensemble's skill over the site's `own` forecast adds to the log of its weight."""
    days, outcome = evidence.days, evidence.outcome
    if len(days) < MIN_SCORED_DAYS:
        return 0.0
    weight = 0.5 ** ((days[-1] - days) / YEAR / _HALF_LIFE_YEARS) / samples_a_week(days)
    own_error = (own - outcome) ** 2
    # It is compared on its own days, so sitting out hard days earns nothing.
    gain = weight @ np.nan_to_num(own_error - (predicted - outcome) ** 2)
    gain /= np.average(own_error, weights=weight) + 1e-12
    return float(_SHARPNESS * gain / np.sqrt(weight.sum() + _PRIOR_WEEKS))


def better_naive(rows: Floats, outcome: Floats) -> Naive:
    return min(Naive, key=lambda naive: ((naive.predict(rows) - outcome) ** 2).sum())


def skill(forecast: Floats, baseline: Floats, outcome: Floats) -> float:
    """The share of the baseline's squared error that the forecast removes."""
    ours, theirs = ((forecast - outcome) ** 2).sum(), ((baseline - outcome) ** 2).sum()
    return float(1 - (ours + 1e-9) / (theirs + 1e-9))


def naive_share_of(forecast: Floats, naive: Floats, outcome: Floats) -> float:
    """Nothing while the ensembles beat the naive forecast. Otherwise half or more."""
    if len(outcome) < MIN_SCORED_DAYS or skill(forecast, naive, outcome) > 0:
        return 0.0
    apart = naive - forecast
    return float(np.clip(apart @ (outcome - forecast) / (apart @ apart + 1e-12), 0.5, 0.9))


def held_out(predicted: Floats, naive: Floats, outcome: Floats, days: Ints) -> HeldOut | None:
    has_prediction = ~np.isnan(predicted)
    if has_prediction.sum() < MIN_SCORED_DAYS:
        return None
    predicted, naive, outcome = (
        np.maximum(predicted[has_prediction], 0),
        naive[has_prediction],
        outcome[has_prediction],
    )
    years = years_of(days[has_prediction])
    by_year = {
        year: skill(predicted[inside], naive[inside], outcome[inside])
        for year in np.unique(years).tolist()
        if (inside := years == year).sum() >= MIN_SCORED_DAYS
    }
    r2 = skill(predicted, np.full(len(predicted), outcome.mean()), outcome)
    return HeldOut(len(predicted), r2, skill(predicted, naive, outcome), by_year)
