"""Walk forward through a record, refitting each year on what was known before it.

One walk gives the held-out forecasts that weigh the ensembles, the errors behind the range, the
track record and the backtest. The model that is kept is simply the last refit.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from models.arrays import Flags, Floats, Ints
from models.days import YEAR, new_year, to_date
from models.forecast.error_distribution import error_distribution_of
from models.forecast.evaluator import Evaluator, evaluator_of
from models.forecast.inputs import OWN, all_inputs, derive_inputs, fill_missing_changes
from models.forecast.model import (
    ENOUGH_DAYS,
    MIN_DAYS,
    BranchTrial,
    Member,
    MetaEnsemble,
    PastForecasts,
    TrainingSamples,
)
from models.forecast.outlook import widening
from models.forecast.starting_points import NO_CHANGE, fit_line, latest_log_value
from models.forecast.target import lead_in_days, learnable_peaks
from models.forecast.training import weighting
from models.forecast.training.borrowing import BorrowedEnsemble, DonorSource, prior_rmse, weeks_of
from models.forecast.training.candidates import fit_candidates
from models.forecast.trees import BranchPlan, Ensemble, Recipe
from models.record import Record, as_seen

_HALF_LIFE_YEARS = 6
# While the record is short it is refitted as it grows, at these counts of samples.
_EARLY_REFITS = (16 * 1.4 ** np.arange(10)).astype(int)
# A site that borrows has a forecast from its first sample on.
_BORROWING_REFITS = np.array([0, 2, 4, 7, 11, *_EARLY_REFITS])
# Losing to the naive forecast for less long than this says little: the first refits always do.
_PATIENCE_WEEKS = 52


@dataclass(frozen=True, eq=False)
class _Refit:
    samples: TrainingSamples
    candidates: list[Ensemble]
    evaluator: Evaluator  # of every candidate, with no weight on those left out
    outcome: Floats
    scored: Flags
    prior_rmse: float


class WalkForward:
    """The walk for one horizon. A `cutoff` is the first day that a refit knows nothing about."""

    def __init__(
        self,
        record: Record,
        target: str,
        horizon: int,
        discounts: Mapping[int, float],
        plan: BranchPlan,
        donor_source: DonorSource | None = None,
    ) -> None:
        self.target, self.horizon, self.plan, self.donor_source = (
            record[target],
            horizon,
            plan,
            donor_source,
        )
        self.inputs = all_inputs(record, target)
        self.groups = [record[name].variable.group for name in sorted(record) if name != target]
        seen = self.target.as_seen
        self.days = np.union1d(seen.sampled, lead_in_days(seen, horizon))
        # A refit learns from the record as it now stands, but forecasts from what was seen then.
        self.rows = self.revised_rows = self._derive(as_seen(record))
        if any(series.unrevised for series in record.values()):
            self.revised_rows = self._derive(record)
        self.age = seen.recent(self.days, 1)[0]
        self.is_excluded = np.isin(self.days, self.target.excluded_days)
        self.trust = np.array([discounts.get(day, 1.0) for day in self.days.tolist()])

        self.predictions_by_recipe: dict[Recipe, Floats] = {}
        self.blended = np.full(len(self.days), np.nan)
        # The blend with no offered branch (None), and with each one alone.
        self.trials = {recipe: self.blended.copy() for recipe in (None, *plan.offered)}
        self.track = PastForecasts(
            days=self.days,
            rows=self.rows[:, : len(OWN)],
            widening=np.ones(len(self.days)),
            fitted_before=np.zeros(len(self.days), np.int64),
            forecast=latest_log_value(self.rows).copy(),
            line=latest_log_value(self.rows).copy(),
            prior_rmse=np.zeros(len(self.days)),
        )

    def cutoffs(self, until: int) -> list[int]:
        """Each new year, and a few days in between until a new year has enough behind it."""
        years = np.unique([to_date(day).year for day in self.days[self.days <= until]])
        yearly = [new_year(year) for year in years[1:].tolist()]
        settled = next(
            (cutoff for cutoff in yearly if self.trainable(cutoff) >= ENOUGH_DAYS), until + 1
        )
        arrivals = np.unique(self.target.known)
        counts = _BORROWING_REFITS if self.donor_source else _EARLY_REFITS
        early = arrivals[counts[len(arrivals) > counts]]
        cutoffs = {*yearly, *early[early < settled].tolist()}
        return sorted(
            cutoff
            for cutoff in cutoffs
            if self.trainable(cutoff) >= MIN_DAYS or self.borrows(cutoff)
        )

    def borrows(self, cutoff: int) -> bool:
        return self.donor_source is not None and self.donor_source.has_donor(self.horizon, cutoff)

    def trainable(self, cutoff: int) -> int:
        return int((~np.isnan(self.outcomes(cutoff))).sum())

    def outcomes(self, cutoff: int) -> Floats:
        """[days]: the peaks that a refit may learn from."""
        outcome = learnable_peaks(self.target, self.days, self.horizon, cutoff - 1)
        no_start = np.isnan(latest_log_value(self.rows) + latest_log_value(self.revised_rows))
        return np.where(no_start | self.is_excluded | (self.trust == 0), np.nan, outcome)

    def samples(self, outcome: Floats) -> TrainingSamples:
        """The days that have an `outcome`. Older ones weigh less."""
        known = ~np.isnan(outcome)
        days = self.days[known]
        weight = self.trust[known] * 0.5 ** ((days[-1:] - days) / YEAR / _HALF_LIFE_YEARS)
        return TrainingSamples(days, self.revised_rows[known], outcome[known], weight)

    def run(self, cutoffs: list[int], on_refit: Callable[[], None]) -> None:
        for cutoff, end in zip(cutoffs, [*cutoffs[1:], self.days[-1] + 1], strict=False):
            self._predict(self._refit(cutoff), cutoff, (self.days >= cutoff) & (self.days < end))
            on_refit()

    def finish(self, cutoff: int) -> MetaEnsemble:
        """The last refit, holding only the ensembles chosen and the inputs that they read."""
        refit = self._refit(cutoff)
        evaluator, scored = refit.evaluator, refit.scored
        chosen = sorted(np.flatnonzero(evaluator.weight), key=lambda e: -evaluator.weight[e])
        columns = self._columns_for([refit.candidates[place] for place in chosen])
        new_column = columns.searchsorted(np.arange(len(self.inputs)))
        predicted = self._predictions(refit.candidates)[scored]
        naive = evaluator.naive.predict(self.rows[scored])
        errors = refit.outcome - self.track.forecast
        members = tuple(
            Member(
                refit.candidates[place].renumbered(new_column),
                float(evaluator.weight[place]),
                weighting.held_out(
                    predicted[:, place], naive, refit.outcome[scored], self.days[scored]
                ),
                self._trial(refit.candidates[place].recipe, naive, refit),
            )
            for place in chosen
        )
        return MetaEnsemble(
            horizon=self.horizon,
            inputs=tuple(self.inputs[column] for column in columns),
            samples=replace(refit.samples, rows=refit.samples.rows[:, columns]),
            line=evaluator.line,
            members=members,
            naive=evaluator.naive,
            naive_share=evaluator.naive_share,
            error_distribution=error_distribution_of(
                self.days, self.rows, errors, refit.prior_rmse
            ),
            usual_age=self._usual_age(cutoff),
            track=self.track,
        )

    def _derive(self, record: Record) -> Floats:
        return fill_missing_changes(
            derive_inputs(record, self.inputs, self.days, self.horizon), self.inputs
        )

    def _refit(self, cutoff: int) -> _Refit:
        outcome = self.outcomes(cutoff)
        samples = self.samples(outcome)
        days = samples.days
        line, local = NO_CHANGE, []
        if len(days) >= MIN_DAYS:
            line = fit_line(samples.rows, samples.outcome, samples.weight, days)
            local = fit_candidates(samples, line, self.groups, self.plan)
        outside: list[BorrowedEnsemble] = []
        if self.donor_source:
            outside = self.donor_source.borrow(self.horizon, cutoff, self.inputs, samples)
        candidates = [*local, *(each.ensemble for each in outside)]
        is_branch = np.array(
            [each.recipe in self.plan.branches or not each.recipe.is_local for each in candidates]
        )
        odds = np.array([*(np.nan for _ in local), *(each.odds for each in outside)])

        recent = self.days > (days[-1] if len(days) else cutoff) - weighting.SCORED_YEARS * YEAR
        scored = recent & ~np.isnan(outcome + self.blended)
        rows, truth, predicted = (
            self.rows[scored],
            outcome[scored],
            self._predictions(candidates)[scored],
        )
        naive = weighting.better_naive(rows, truth)
        naive_share = 0.0
        if weeks_of(self.days[scored]) >= _PATIENCE_WEEKS:
            naive_share = weighting.naive_share_of(self.blended[scored], naive.predict(rows), truth)
        evaluator = replace(
            evaluator_of(candidates, line, len(self.inputs)),
            weight=weighting.weigh(
                candidates,
                predicted,
                naive.predict(rows),
                truth,
                self.days[scored],
                is_branch,
                odds,
            ),
            naive=naive,
            naive_share=naive_share,
        )
        return _Refit(samples, candidates, evaluator, outcome, scored, prior_rmse(outside, samples))

    def _predict(self, refit: _Refit, cutoff: int, span: Flags) -> None:
        span = span & ~np.isnan(latest_log_value(self.rows))
        rows, evaluator = self.rows[span], refit.evaluator
        for ensemble, predicted in zip(
            refit.candidates, evaluator.predict_ensembles(rows).T, strict=True
        ):
            self.predictions_by_recipe.setdefault(ensemble.recipe, np.full(len(span), np.nan))[
                span
            ] = predicted
        self.blended[span] = np.maximum(replace(evaluator, naive_share=0.0).predict(rows), 0)
        self.track.forecast[span] = np.maximum(evaluator.predict(rows), 0)
        self.track.line[span] = evaluator.line.predict(rows)
        self.track.widening[span] = widening(self.age[span], self._usual_age(cutoff), self.horizon)
        self.track.fitted_before[span] = cutoff
        self.track.prior_rmse[span] = refit.prior_rmse
        for tried, blended in self.trials.items() if self.plan.offered else ():
            others = set(self.plan.offered) - {tried}
            left_out = [each.recipe in others for each in refit.candidates]
            weight = np.where(left_out, 0, evaluator.weight)
            blended[span] = np.maximum(replace(evaluator, weight=weight).predict(rows), 0)

    def _trial(self, recipe: Recipe, naive: Floats, refit: _Refit) -> BranchTrial | None:
        if recipe not in self.plan.offered or refit.scored.sum() < weighting.MIN_SCORED_DAYS:
            return None
        outcome = refit.outcome[refit.scored]
        blends = (self.trials[tried][refit.scored] for tried in (None, recipe))
        return BranchTrial(*(weighting.skill(blended, naive, outcome) for blended in blends))

    def _predictions(self, candidates: list[Ensemble]) -> Floats:
        silent = np.full(len(self.days), np.nan)
        return np.column_stack(
            [self.predictions_by_recipe.get(each.recipe, silent) for each in candidates]
        )

    def _usual_age(self, cutoff: int) -> int:
        known = self.target.known_by(cutoff - 1)
        waits = known.known[1:] - known.sampled[:-1]
        return int(np.median(waits) if len(waits) else self.horizon) - 1

    def _columns_for(self, ensembles: list[Ensemble]) -> Ints:
        read = {self.inputs[column].variable for each in ensembles for column in each.columns}
        return np.flatnonzero(
            [place < len(OWN) or item.variable in read for place, item in enumerate(self.inputs)]
        )
