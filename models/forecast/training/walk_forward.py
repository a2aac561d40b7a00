"""Walk forward through a record, refitting each year on what was known before it.

One walk gives the evidence that chooses and weighs the ensembles, the errors behind the range, the
track record and the backtest. The model that is kept is simply the last refit.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np

from models.arrays import Flags, Floats, Ints
from models.days import YEAR, new_year, to_date
from models.forecast.error_distribution import error_distribution_of
from models.forecast.evaluator import Evaluator, evaluator_of
from models.forecast.inputs import OWN, InputKind, calendar_inputs, latest_log_value, with_calendar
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
from models.forecast.scale import from_log, to_log
from models.forecast.starting_points import Naive
from models.forecast.training import weighting
from models.forecast.training.boosting import predict_steps
from models.forecast.training.borrowing import BorrowedEnsemble, DonorSource, prior_rmse, weeks_of
from models.forecast.training.evidence import Evidence
from models.forecast.training.experience import scale_of
from models.forecast.training.local import MAX_ARCS, LocalEnsembles, fit_local
from models.forecast.training.rule_records import RuleTrials
from models.forecast.training.smoother import Smoother, fit_smoother
from models.forecast.training.training_days import TrainingDays
from models.forecast.trees import BranchPlan, Ensemble, Recipe

# While the record is short it is refitted as it grows, at these counts of samples.
_EARLY_REFITS = (16 * 1.4 ** np.arange(10)).astype(int)
# A site that borrows has a forecast from its first sample on.
_BORROWING_REFITS = np.array([0, 2, 4, 7, 11, *_EARLY_REFITS])
# Losing to the naive forecast for less long than this says little: the first refits always do.
_PATIENCE_WEEKS = 52


@dataclass(frozen=True, eq=False)
class _Refit:
    """Log values are on the scale of `evaluator`."""

    rows: Floats  # of every day, as they were seen
    outcome: Floats  # of every day; NaN where it may not be learnt from
    samples: TrainingSamples
    smoother: Smoother | None
    trials: dict[Recipe, Ensemble]
    ensembles: list[Ensemble]
    evaluator: Evaluator
    scored: Flags  # the days of `evidence`
    evidence: Evidence
    prior_rmse: float


class WalkForward:
    """The walk for one horizon. Each refit has its own offset, so the walk keeps plain values."""

    def __init__(
        self,
        table: TrainingDays,
        plan: BranchPlan,
        donor_source: DonorSource | None = None,
        tries_rules: bool = False,
    ) -> None:
        """Only a walk that `tries_rules` can say how each rule did, which takes a little longer."""
        self.rule_trials = RuleTrials(table.days) if tries_rules else None
        self.table, self.plan, self.donor_source = table, plan, donor_source
        self.target, self.horizon, self.days = table.target, table.horizon, table.days
        self.inputs = (*table.inputs, *calendar_inputs(self.target.variable.name))
        self.by_recipe: dict[Recipe, Floats] = defaultdict(self._blank)
        self.trials: dict[Recipe, Floats] = defaultdict(self._blank)
        self.blended = self._blank()  # with nothing left to the naive forecast
        # The forecast with no offered branch (None), and with each one alone.
        self.with_offer = {recipe: self._blank() for recipe in (None, *plan.offered)}
        self._track: PastForecasts | None = None

    @property
    def track(self) -> PastForecasts:
        return self._track_from(int(self.days[-1]) + 1)

    def cutoffs(self, until: int) -> list[int]:
        """Each new year, and a few days in between until a new year has enough behind it."""
        years = np.unique([to_date(day).year for day in self.days[self.days <= until]])
        yearly = [new_year(year) for year in years[1:].tolist()]
        ready = (each for each in yearly if self.table.trainable(each) >= ENOUGH_DAYS)
        settled = next(ready, until + 1)
        arrivals = np.unique(self.target.known)
        counts = _BORROWING_REFITS if self.donor_source else _EARLY_REFITS
        early = arrivals[counts[len(arrivals) > counts]]
        # Zeros alone give no scale, so a site that began with them is refitted when it has one.
        first_above_zero = np.sort(self.target.known[self.target.value > 0])[:1]
        early = np.append(early, first_above_zero)
        return sorted(filter(self._can_refit, {*yearly, *early[early < settled].tolist()}))

    def borrows(self, cutoff: int) -> bool:
        return self.donor_source is not None and self.donor_source.has_donor(self.horizon, cutoff)

    def steps(self, until: int) -> list[Callable[[], None]]:
        """To be taken in order. Each refits, and predicts the days up to the next refit."""
        cutoffs = [*self.cutoffs(until), int(self.days[-1]) + 1]
        return [partial(self._step, cutoff, end) for cutoff, end in pairwise(cutoffs)]

    def finish(self, cutoff: int) -> MetaEnsemble:
        """The last refit, holding only the inputs that its ensembles read."""
        refit, track = self._refit(cutoff), self._track_from(cutoff)
        evaluator, evidence = refit.evaluator, refit.evidence
        columns = self._columns_for(refit.ensembles)
        new_column = columns.searchsorted(np.arange(len(self.inputs)))
        rows = refit.rows[refit.scored]
        naive = weighting.better_naive(rows, evidence.outcome).predict(rows)
        members = []
        family_weight: dict[Recipe, float] = defaultdict(float)
        for ensemble, weight in zip(refit.ensembles, evaluator.weight, strict=True):
            family_weight[ensemble.recipe] += weight
        order = [-family_weight[ensemble.recipe] for ensemble in refit.ensembles]
        for place in np.argsort(order, kind="stable"):
            ensemble = refit.ensembles[place]
            predicted = evidence.by_recipe.get(ensemble.recipe, np.full(len(rows), np.nan))
            members.append(
                Member(
                    ensemble.renumbered(new_column),
                    float(evaluator.weight[place]),
                    weighting.held_out(predicted, naive, evidence.outcome, evidence.days),
                    self._branch_trial(ensemble.recipe, naive, refit),
                )
            )
        errors = refit.outcome - to_log(track.values(track.forecast), evaluator.scale.offset)
        inputs, records = tuple(self.inputs[column] for column in columns), None
        if self.rule_trials:
            every = self.rule_trials.records(
                self.inputs, errors, refit.outcome, evaluator.scale.offset
            )
            records = tuple(each for each in every if each.input in (None, *inputs))
        return MetaEnsemble(
            horizon=self.horizon,
            inputs=inputs,
            samples=replace(refit.samples, rows=refit.samples.rows[:, columns]),
            line=None,
            members=tuple(members),
            naive=Naive.LATEST,
            naive_share=evaluator.naive_share,
            error_distribution=error_distribution_of(
                self.days, refit.rows, errors, refit.prior_rmse
            ),
            usual_age=self.table.usual_age(cutoff),
            track=track,
            scale=evaluator.scale,
            rule_records=records,
        )

    def _step(self, cutoff: int, end: int) -> None:
        span = (self.days >= cutoff) & (self.days < end) & ~np.isnan(self.table.latest)
        self._predict(self._refit(cutoff), cutoff, span)

    def _blank(self) -> Floats:
        return np.full(len(self.days), np.nan)

    def _offset(self, cutoff: int) -> float | None:
        """A refit on the day of the first value above zero has only that value to go by."""
        return self.table.offset(cutoff) or self.table.offset(cutoff + 1)

    def _can_refit(self, cutoff: int) -> bool:
        has_data = self.table.trainable(cutoff) >= MIN_DAYS or self.borrows(cutoff)
        return has_data and self._offset(cutoff) is not None

    def _track_from(self, first_cutoff: int) -> PastForecasts:
        """It starts with the naive forecast for every day, on the first refit's scale."""
        if self._track is None:
            offset = self._offset(first_cutoff) or 1.0
            rows = self.table.rows(offset)[0][:, : len(OWN)]
            self._track = PastForecasts(
                days=self.days,
                rows=rows,
                widening=np.ones(len(self.days)),
                fitted_before=np.zeros(len(self.days), np.int64),
                forecast=latest_log_value(rows).copy(),
                line=latest_log_value(rows).copy(),
                prior_rmse=np.zeros(len(self.days)),
                offset=np.full(len(self.days), offset),
                novelty=np.zeros(len(self.days)),
            )
        return self._track

    def _refit(self, cutoff: int) -> _Refit:
        offset, peaks = self._offset(cutoff), self.table.peaks(cutoff)
        assert offset is not None
        seen, revised = self.table.rows(offset)
        samples = self.table.samples(revised, peaks, offset)
        first_known = int(self.target.known.min())
        so_far = to_log(self.target.known_by(max(cutoff - 1, first_known)).value, offset)
        scale = scale_of(samples, offset, so_far, self.borrows(cutoff))
        samples = replace(samples, rows=with_calendar(samples.rows, scale))

        last_day = samples.days[-1] if len(samples.days) else cutoff
        recent = self.days > last_day - weighting.SCORED_YEARS * YEAR
        scored = recent & ~np.isnan(peaks + self.blended)
        track = self._track_from(cutoff)
        evidence = Evidence(
            days=self.days[scored],
            outcome=to_log(peaks[scored], offset),
            smoothed=to_log(track.values(track.line)[scored], offset),
            by_recipe={key: to_log(each[scored], offset) for key, each in self.by_recipe.items()},
            trials={key: to_log(each[scored], offset) for key, each in self.trials.items()},
        )

        outside: list[BorrowedEnsemble] = []
        if self.donor_source:
            outside = self.donor_source.borrow(self.horizon, cutoff, self.inputs, samples, offset)
        smoother, local = None, LocalEnsembles({}, {})
        if len(samples.days) >= MIN_DAYS:
            smoother = fit_smoother(samples)
            arcs = MAX_ARCS - sum(each.ensemble.arcs for each in outside if each.is_borrowed)
            smoothed = smoother.steps(samples.rows)
            local = fit_local(samples, smoothed, self.table, self.plan, evidence, arcs)

        latest = latest_log_value(seen[scored])
        weights = weighting.with_outside(local.weights, outside, evidence, latest)
        naive_share = 0.0
        # Past losses say nothing against a variable that has only now proved itself.
        if weeks_of(evidence.days) >= _PATIENCE_WEEKS and not local.has_proof:
            blended = to_log(self.blended[scored], offset)
            naive_share = weighting.naive_share_of(blended, latest, evidence.outcome)
        evaluator = replace(
            evaluator_of(list(weights), len(self.inputs)),
            weight=np.array(list(weights.values())),
            naive_share=naive_share,
            scale=scale,
        )
        return _Refit(
            rows=with_calendar(seen, scale),
            outcome=to_log(peaks, offset),
            samples=samples,
            smoother=smoother,
            trials=local.trials,
            ensembles=list(weights),
            evaluator=evaluator,
            scored=scored,
            evidence=evidence,
            prior_rmse=prior_rmse(outside, samples),
        )

    def _predict(self, refit: _Refit, cutoff: int, span: Flags) -> None:
        rows, evaluator, track = refit.rows[span], refit.evaluator, self._track_from(cutoff)
        offset, latest = evaluator.scale.offset, latest_log_value(refit.rows[span])
        for recipe, trial in refit.trials.items():
            values = from_log(latest + predict_steps(trial, rows), offset)
            values[np.isnan(rows[:, trial.columns]).any(axis=1)] = np.nan
            self.trials[recipe][span] = self.by_recipe[recipe][span] = values
        predicted = evaluator.predict_ensembles(rows)
        for recipe in {ensemble.recipe for ensemble in refit.ensembles}:
            family = [ensemble.recipe == recipe for ensemble in refit.ensembles]
            self.by_recipe[recipe][span] = from_log(predicted[:, family].mean(axis=1), offset)
        self.blended[span] = from_log(replace(evaluator, naive_share=0.0).predict(rows), offset)
        if self.plan.offered:
            for tried, values in self.with_offer.items():
                others = set(self.plan.offered) - {tried}
                left_out = [ensemble.recipe in others for ensemble in refit.ensembles]
                alone = replace(evaluator, weight=np.where(left_out, 0, evaluator.weight))
                values[span] = from_log(alone.predict(rows), offset)

        if self.rule_trials:
            self.rule_trials.add(refit.ensembles, evaluator, rows, span)

        assert track.offset is not None and track.novelty is not None
        track.rows[span] = rows[:, : len(OWN)]
        track.offset[span] = offset
        track.forecast[span] = np.maximum(evaluator.predict(rows), 0)
        track.line[span] = latest + refit.smoother.steps(rows) if refit.smoother else latest
        track.novelty[span] = evaluator.novelty(rows)
        usual_age = self.table.usual_age(cutoff)
        track.widening[span] = widening(self.table.age[span], usual_age, self.horizon)
        track.fitted_before[span] = cutoff
        track.prior_rmse[span] = refit.prior_rmse

    def _branch_trial(self, recipe: Recipe, naive: Floats, refit: _Refit) -> BranchTrial | None:
        tried = ~np.isnan(refit.evidence.by_recipe.get(recipe, np.empty(0)))
        if recipe not in self.plan.offered or tried.sum() < weighting.MIN_SCORED_DAYS:
            return None

        def skill_with(offer: Recipe | None) -> float:
            forecast = to_log(self.with_offer[offer][refit.scored], refit.evaluator.scale.offset)
            return weighting.skill(forecast, naive, refit.evidence.outcome)

        return BranchTrial(without=skill_with(None), with_branch=skill_with(recipe))

    def _columns_for(self, ensembles: list[Ensemble]) -> Ints:
        read = {self.inputs[column].variable for each in ensembles for column in each.columns}
        read |= {item.variable for item in self.inputs[: len(OWN)]}
        kept = np.array(
            [e.variable in read and e.kind is not InputKind.DAY_NUMBER for e in self.inputs]
        )
        kept[np.concatenate([each.columns for each in ensembles])] = True
        return np.flatnonzero(kept)
