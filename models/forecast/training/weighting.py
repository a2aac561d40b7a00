"""Weigh all of a refit's ensembles, and score forecasts, on days later than the fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from models.arrays import Flags, Floats, Ints
from models.days import YEAR, years_of
from models.forecast.model import HeldOut
from models.forecast.starting_points import Naive
from models.forecast.training.borrowing import BorrowedEnsemble
from models.forecast.training.evidence import MIN_SCORED_PEAKS, Evidence
from models.forecast.trees import Ensemble, Recipe

SCORED_YEARS = 10
CONDITIONS_SHARE = 0.2  # of the weight, on a sample's own day

_HALF_LIFE_YEARS = 4
# Most lakes have a few hundred rows, so held-out skill moves the weights only part of the way.
_SHARPNESS = 0.75
_PRIOR_WEEKS = 20
_WIDEST_LOG_RATIO = 4.0
_UPLOAD_ODDS = 1 / 12  # against the recent samples and the conditions together
_UNTESTED_ODDS = 1 / 100  # for all uploads together, until they have been tried on later days


@dataclass(frozen=True, eq=False)
class LocalSources:
    """Each source's ensembles, with odds that they share equally."""

    conditions: dict[Ensemble, float] = field(default_factory=dict)  # against the season
    from_sample: dict[Ensemble, float] = field(default_factory=dict)  # against the recent samples
    # Against all other sources that start from the latest sample, borrowed ones too.
    from_estimate: dict[Ensemble, float] = field(default_factory=dict)
    combined: dict[Recipe | None, Recipe] = field(default_factory=dict)  # as `Evidence.combined`
    has_strong_evidence: bool = False
    conditions_share: float = 0.0  # see `Evaluator.conditions_share`


def conditions_share_of(days: Ints) -> float:
    """Return their share for some training days. Part of one year says little of what is usual."""
    return round(CONDITIONS_SHARE * float(np.clip(np.ptp(days) / YEAR, 0.1, 1)), 3)


def weigh(
    local: LocalSources, outside: Sequence[BorrowedEnsemble], evidence: Evidence
) -> dict[Ensemble, float]:
    """Return each ensemble's weight on a sample's own day, as `Evaluator.shares` gives it."""
    elsewhere = _odds_of_outside(outside, evidence)
    others = local.from_sample | {e: odds / (1 - CONDITIONS_SHARE) for e, odds in elsewhere.items()}
    total = sum(others.values())
    share = local.conditions_share * sum(local.from_sample.values()) / total
    others |= {each: odds * total for each, odds in local.from_estimate.items()}
    return _scaled(others, 1 - share) | _scaled(local.conditions, share)


def _scaled(odds: Mapping[Ensemble, float], share: float) -> dict[Ensemble, float]:
    total = sum(odds.values())
    return {ensemble: share * own / total for ensemble, own in odds.items()}


def _odds_of_outside(
    outside: Sequence[BorrowedEnsemble], evidence: Evidence
) -> dict[Ensemble, float]:
    uploads, weights = sum(not each.is_borrowed for each in outside), {}
    for each in outside:
        predicted = evidence.predictions_of(each.ensemble.recipe)
        gain, odds = _gain(predicted, evidence), each.odds
        if not each.is_borrowed:
            tested = ~np.isnan(predicted)
            is_tested = evidence.peaks_among(tested) >= MIN_SCORED_PEAKS
            weeks = evidence.weeks_among(tested) if is_tested else 0
            odds = np.interp(weeks, (0, _PRIOR_WEEKS), (_UNTESTED_ODDS / uploads, _UPLOAD_ODDS))
            gain = gain if weeks else 0.0
        weights[each.ensemble] = odds * np.exp(np.clip(gain, -_WIDEST_LOG_RATIO, _WIDEST_LOG_RATIO))
    return weights


def _gain(predicted: Floats, evidence: Evidence) -> float:
    """Return what an ensemble's skill over the site's own forecast adds to its log weight."""
    days, outcome, every = evidence.days, evidence.outcome, np.ones(len(evidence.days), np.bool_)
    if evidence.peaks_among(every) < MIN_SCORED_PEAKS:
        return 0.0
    weight = 0.5 ** ((days[-1] - days) / YEAR / _HALF_LIFE_YEARS)
    weight *= evidence.weeks_among(every) / len(days)
    own_error = (evidence.plain - outcome) ** 2
    # It is compared on its own days, so sitting out hard days earns nothing.
    gain = weight @ np.nan_to_num(own_error - (predicted - outcome) ** 2)
    gain /= np.average(own_error, weights=weight) + 1e-12
    return float(_SHARPNESS * gain / np.sqrt(weight.sum() + _PRIOR_WEEKS))


def better_naive(rows: Floats, outcome: Floats) -> Naive:
    return min(Naive, key=lambda naive: ((naive.predict(rows) - outcome) ** 2).sum())


def skill(forecast: Floats, baseline: Floats, outcome: Floats) -> float:
    """Return the share of the baseline's squared error that the forecast removes."""
    ours, theirs = ((forecast - outcome) ** 2).sum(), ((baseline - outcome) ** 2).sum()
    return float(1 - (ours + 1e-9) / (theirs + 1e-9))


def naive_share_of(forecast: Floats, naive: Floats, evidence: Evidence) -> float:
    """Return the latest sample's share: half or more if it has clearly won, and otherwise none."""
    outcome = evidence.outcome
    if evidence.beyond_chance((forecast - outcome) ** 2 - (naive - outcome) ** 2) <= 0:
        return 0.0
    apart = naive - forecast
    return float(np.clip(apart @ (outcome - forecast) / (apart @ apart + 1e-12), 0.5, 0.9))


def held_out(recipe: Recipe, naive: Floats, evidence: Evidence) -> HeldOut | None:
    """Score one source on later days. None if it has been tested on too few."""
    if (r2 := evidence.r2_of(recipe)) is None:
        return None
    predicted, years = np.maximum(evidence.predictions_of(recipe), 0), years_of(evidence.days)
    tested = ~np.isnan(predicted)

    def skill_on(mornings: Flags) -> float:
        return skill(predicted[mornings], naive[mornings], evidence.outcome[mornings])

    by_year = {
        year: skill_on(inside)
        for year in np.unique(years).tolist()
        if evidence.peaks_among(inside := tested & (years == year)) >= MIN_SCORED_PEAKS
    }
    return HeldOut(int(tested.sum()), r2, skill_on(tested), by_year)
