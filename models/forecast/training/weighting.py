"""Choose and weigh the meta-ensemble from forecasts made for later days than were fitted on."""

from collections.abc import Sequence

import numpy as np

from models.arrays import Flags, Floats, Ints
from models.days import YEAR, years_of
from models.forecast.model import HeldOut
from models.forecast.starting_points import Naive, Start, samples_a_week
from models.forecast.trees import Ensemble

MAX_ENSEMBLES = 12  # of at most 76 arcs each
MIN_SCORED_DAYS = 10
SCORED_YEARS = 10

_PRIOR = {Start.LINE: 1.0, Start.LATEST: 0.5, Start.BORROWED: 1.0, Start.TABLE: 1.0}
_HALF_LIFE_YEARS = 4
# Most lakes have a few hundred rows, so held-out skill moves the weights only part of the way.
_SHARPNESS = 0.75
_PRIOR_WEEKS = 20
_WIDEST_LOG_RATIO = 4.0


def weigh(
    candidates: Sequence[Ensemble],
    predicted: Floats,
    naive: Floats,
    outcome: Floats,
    days: Ints,
    is_branch: Flags,
    odds: Floats,
) -> Floats:
    """Weights that sum to 1, and are 0 for candidates left out. Branches are never left out.

    `predicted` is [days, candidates], NaN where one sat out. `outcome` has no NaN. `odds` is the
    weight of a borrowed ensemble against all local ones together before skill is counted, and NaN
    for any other.
    """
    prior = np.array([_PRIOR[candidate.recipe.start] for candidate in candidates])
    log_values, is_borrowed = np.maximum(predicted, 0), ~np.isnan(odds)
    usual = np.where(is_branch, 0, prior)
    pool = ~np.isnan(log_values) @ usual
    has_prediction = pool > 0
    # Before the site had ensembles of its own, donors are compared with the naive forecast.
    pooled = np.divide(
        np.nansum(log_values * usual, axis=1), pool, out=naive.copy(), where=has_prediction
    )
    merit = np.log(prior) + np.where(
        is_borrowed,
        _gain(log_values, pooled, outcome, days),
        _gain(
            log_values[has_prediction],
            pooled[has_prediction],
            outcome[has_prediction],
            days[has_prediction],
        ),
    )
    usual_merit = np.where(is_branch, -np.inf, merit)
    local = [] if is_branch.all() else _choose(candidates, usual_merit)
    chosen = [*local, *np.flatnonzero(is_branch)]
    ratio = merit[chosen] - merit[local or chosen].max()
    weights = np.zeros(len(candidates))
    weights[chosen] = np.exp(np.clip(ratio, -_WIDEST_LOG_RATIO, _WIDEST_LOG_RATIO))
    weights[is_borrowed] *= odds[is_borrowed] * max(prior[local].sum(), 1)
    return weights / weights.sum()


def _gain(log_values: Floats, pooled: Floats, outcome: Floats, days: Ints) -> Floats:
    """[candidates]: what their skill adds to the logarithm of their weight."""
    if len(days) < MIN_SCORED_DAYS:
        return np.zeros(log_values.shape[1])
    weight = 0.5 ** ((days[-1] - days) / YEAR / _HALF_LIFE_YEARS) / samples_a_week(days)
    pooled_error = (pooled - outcome) ** 2
    # Each is compared with the pool on its own days, so sitting out hard days earns nothing.
    gain = weight @ np.nan_to_num(pooled_error[:, None] - (log_values - outcome[:, None]) ** 2)
    gain /= np.average(pooled_error, weights=weight) + 1e-12
    return _SHARPNESS * gain / np.sqrt(weight.sum() + _PRIOR_WEEKS)


def _choose(candidates: Sequence[Ensemble], merit: Floats) -> list[int]:
    """History alone, then the best that brings in each further group, then the best of the rest."""
    ranked: list[int] = np.argsort(-merit, kind="stable")[: np.isfinite(merit).sum()].tolist()
    chosen = [next(place for place in ranked if not candidates[place].recipe.groups)]
    covered: set[str] = set()
    for place in ranked:
        if not covered.issuperset(candidates[place].recipe.groups):
            chosen.append(place)
            covered.update(candidates[place].recipe.groups)
    return list(dict.fromkeys(chosen + ranked))[:MAX_ENSEMBLES]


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
