"""Walk forward through a record, refitting each year on what was known before it.

One walk gives the evidence that chooses and weighs the ensembles, the errors behind the range, the
track record and the backtest. The model that is kept is simply the last refit.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from models.arrays import Flags, Floats, Ints
from models.days import YEAR, new_year, years_of
from models.forecast.error_distribution import ErrorDistribution, error_distribution_of
from models.forecast.evaluator import Evaluator, evaluator_of
from models.forecast.inputs import (
    AT_SAMPLE,
    OF_SENSOR,
    OWN,
    InputKind,
    calendar_inputs,
    latest_log_value,
    with_calendar,
    without_sample,
)
from models.forecast.model import (
    ENOUGH_DAYS,
    MIN_DAYS,
    BranchTrial,
    Member,
    MetaEnsemble,
    PastForecasts,
    TrainingSamples,
)
from models.forecast.outlook import age_power_of, widening
from models.forecast.scale import from_log, to_log
from models.forecast.starting_points import Naive
from models.forecast.target import next_sample_days
from models.forecast.training import weighting
from models.forecast.training.borrowing import BorrowedEnsemble, DonorSource, prior_rmse
from models.forecast.training.evidence import MIN_SCORED_PEAKS, Evidence
from models.forecast.training.experience import scale_of
from models.forecast.training.local import fit_local
from models.forecast.training.rule_records import RuleTrials
from models.forecast.training.smoother import Smoother, fit_smoother
from models.forecast.training.training_days import TrainingDays
from models.forecast.training.weighting import LocalSources
from models.forecast.trees import HISTORY_RECIPE, BranchPlan, Ensemble, Recipe

# While the record is short it is refitted as it grows, at these counts of samples.
_EARLY_REFITS = (16 * 1.4 ** np.arange(10)).astype(int)
# A site that borrows has a forecast from its first sample on.
_BORROWING_REFITS = np.array([0, 2, 4, 7, 11, *_EARLY_REFITS])
# Losing to the naive forecast for less long than this says little: the first refits always do.
_PATIENCE_WEEKS = 52
_LEAST_ROUGH_RMSE = 0.5  # until the conditions have errors of their own: a short record saw little


@dataclass(frozen=True, eq=False)
class _Refit:
    """Log values are on the scale of `evaluator`."""

    outcome: Floats  # of every morning; NaN where it may not be learnt from
    samples: TrainingSamples
    smoother: Smoother | None
    local: LocalSources
    ensembles: list[Ensemble]
    evaluator: Evaluator
    scored: Flags  # the mornings of `evidence`
    evidence: Evidence
    prior_rmse: float
    usual_age: int
    age_power: float


class WalkForward:
    """The walk for one horizon. Each refit has its own offset, so the walk keeps plain values."""

    def __init__(
        self,
        table: TrainingDays,
        plan: BranchPlan,
        donor_source: DonorSource | None = None,
        tries_rules: bool = False,
    ) -> None:
        """Set up the walk.

        Only a walk that `tries_rules` can say how each rule did, which takes a little longer.
        """
        self.table, self.plan, self.donor_source = table, plan, donor_source
        self.target, self.horizon, self.days = table.target, table.horizon, table.days
        self.mornings = table.mornings
        self.inputs = (*table.inputs, *calendar_inputs(self.target.variable.name))
        self.rule_trials = RuleTrials(table.days, self.inputs) if tries_rules else None
        self.by_recipe: dict[Recipe, Floats] = defaultdict(self._blank)
        self.combined: dict[Recipe | None, Floats] = defaultdict(self._blank)
        self.plain = self._blank()  # see `Evidence.plain`
        self.rough = self._blank()  # the conditions alone
        self.blended = self._blank()  # with nothing left to the naive forecast
        # The forecast with no offered branch (None), and with each one alone.
        self.with_offer = {recipe: self._blank() for recipe in (None, *plan.offered)}
        self._track: PastForecasts | None = None

    @property
    def track(self) -> PastForecasts:
        return self._track_from(int(self.days[-1]) + 1)

    def cutoffs(self, until: int) -> list[int]:
        """Return the days of the refits: each new year, and a few in between while history is
        short.
        """
        years = np.unique(years_of(self.days[self.days <= until]))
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
        """Return the walk's steps, in order.

        Each refits, and predicts the days up to the next refit.
        """
        cutoffs = [*self.cutoffs(until), int(self.days[-1]) + 1]
        return [partial(self._step, cutoff, end) for cutoff, end in pairwise(cutoffs)]

    def finish(self, cutoff: int) -> MetaEnsemble:
        """Return the last refit, holding only the inputs that its ensembles read."""
        refit, track = self._refit(cutoff), self._track_from(cutoff)
        evaluator, evidence = refit.evaluator, refit.evidence
        columns = self._columns_for(refit.ensembles)
        new_column = columns.searchsorted(np.arange(len(self.inputs)))
        own_rows = self._own_rows(evaluator.scale.offset)
        rows = own_rows[refit.scored]
        naive = weighting.better_naive(rows, evidence.outcome).predict(rows)
        members = []
        family_weight: dict[Recipe, float] = defaultdict(float)
        for ensemble, weight in zip(refit.ensembles, evaluator.weight, strict=True):
            family_weight[ensemble.recipe] += weight
        # A combined source can read other groups from year to year, and is scored as one.
        renamed = {
            recipe: evidence.combined[branch]
            for branch, recipe in refit.local.combined.items()
            if branch in evidence.combined
        }
        evidence = replace(evidence, by_recipe={**evidence.by_recipe, **renamed})
        held_out = {each: weighting.held_out(each, naive, evidence) for each in family_weight}
        order = [-family_weight[ensemble.recipe] for ensemble in refit.ensembles]
        for place in np.argsort(order, kind="stable"):
            ensemble = refit.ensembles[place]
            members.append(
                Member(
                    ensemble.renumbered(new_column),
                    float(evaluator.weight[place]),
                    held_out[ensemble.recipe],
                    self._branch_trial(ensemble.recipe.branch, naive, refit),
                )
            )
        errors = refit.outcome - to_log(track.values(track.forecast), evaluator.scale.offset)
        inputs, records = tuple(self.inputs[column] for column in columns), None
        if self.rule_trials:
            every = self.rule_trials.records(errors, refit.outcome, evaluator.scale.offset)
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
                self.days, track.sampled, own_rows, errors / track.widening, refit.prior_rmse
            ),
            usual_age=refit.usual_age,
            track=track,
            scale=evaluator.scale,
            rule_records=records,
            conditions_share=evaluator.conditions_share,
            age_power=refit.age_power,
            rough_errors=self._rough_errors(refit, own_rows),
        )

    def _step(self, cutoff: int, end: int) -> None:
        span = (self.days >= cutoff) & (self.days < end) & ~np.isnan(self.mornings.seen.latest)
        self._predict(self._refit(cutoff), cutoff, span)

    @cached_property
    def _tried_mornings(self) -> Flags:
        """Those on which rules are tried: one for each sample."""
        return ~np.isnan(self.table.one_each(self.table.peaks(int(self.target.known.max()) + 1)))

    def _own_rows(self, offset: float) -> Floats:
        return self.mornings.seen.own_rows(offset, self.horizon, len(OWN))

    def _blank(self) -> Floats:
        return np.full(len(self.days), np.nan)

    def _offset(self, cutoff: int) -> float | None:
        """Return the offset of a refit.

        A refit on the day of the first value above zero has only that value to go by.
        """
        return self.table.offset(cutoff) or self.table.offset(cutoff + 1)

    def _can_refit(self, cutoff: int) -> bool:
        has_data = self.table.trainable(cutoff) >= MIN_DAYS or self.borrows(cutoff)
        return has_data and self._offset(cutoff) is not None

    def _track_from(self, first_cutoff: int) -> PastForecasts:
        """Start the track, with the naive forecast for every day on the first refit's scale."""
        if self._track is None:
            offset = self._offset(first_cutoff) or 1.0
            rows = self._own_rows(offset)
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
                age=self.mornings.age,
            )
        return self._track

    def _refit(self, cutoff: int) -> _Refit:
        offset, peaks = self._offset(cutoff), self.table.peaks(cutoff)
        assert offset is not None
        samples = self.table.samples(self.table.one_each(peaks), offset)
        first_known = int(self.target.known.min())
        so_far = to_log(self.target.known_by(max(cutoff - 1, first_known)).value, offset)
        scale = scale_of(samples, offset, so_far, self.borrows(cutoff))
        samples = replace(samples, rows=with_calendar(samples.rows, scale))

        last_day = samples.days[-1] if len(samples.days) else cutoff
        recent = self.days > last_day - weighting.SCORED_YEARS * YEAR
        scored = recent & ~np.isnan(peaks + self.blended)
        evidence = self._evidence(scored, peaks, cutoff, offset)

        outside: list[BorrowedEnsemble] = []
        if self.donor_source:
            outside = self.donor_source.borrow(self.horizon, cutoff, self.inputs, samples, offset)
        smoother, local = None, LocalSources()
        if len(samples.days) >= MIN_DAYS:
            smoother = fit_smoother(samples)
            smoothed = smoother.steps(samples.rows)
            local = fit_local(samples, smoothed, self.table, self.plan, evidence, cutoff, offset)

        weights = weighting.weigh(local, outside, evidence)
        blended, weeks = to_log(self.blended[scored], offset), evidence.weeks_among(scored[scored])
        naive_share = 0.0
        # Past losses say nothing against a variable that has only now shown its worth.
        if weeks >= _PATIENCE_WEEKS and not local.has_strong_evidence:
            latest = to_log(self.mornings.seen.latest[scored], offset)
            naive_share = weighting.naive_share_of(blended, latest, evidence)
        evaluator = replace(
            evaluator_of(list(weights), len(self.inputs)),
            weight=np.array(list(weights.values())),
            naive_share=naive_share,
            scale=scale,
            conditions_share=local.conditions_share,
        )
        usual_age, age = self.table.usual_age(cutoff), self.mornings.age[scored]
        return _Refit(
            outcome=to_log(peaks, offset),
            samples=samples,
            smoother=smoother,
            local=local,
            ensembles=list(weights),
            evaluator=evaluator,
            scored=scored,
            evidence=evidence,
            prior_rmse=prior_rmse(outside, samples),
            usual_age=usual_age,
            age_power=age_power_of(age, evidence.outcome - blended, usual_age, self.horizon, weeks),
        )

    def _evidence(self, scored: Flags, peaks: Floats, cutoff: int, offset: float) -> Evidence:
        def log_values[Key](predictions: dict[Key, Floats]) -> dict[Key, Floats]:
            return {key: to_log(values[scored], offset) for key, values in predictions.items()}

        return Evidence(
            days=self.days[scored],
            peak_days=next_sample_days(self.target.known_by(cutoff - 1), self.days[scored]),
            outcome=to_log(peaks[scored], offset),
            plain=to_log(self.plain[scored], offset),
            by_recipe=log_values(self.by_recipe),
            combined=log_values(self.combined),
        )

    def _predict(self, refit: _Refit, cutoff: int, span: Flags) -> None:
        evaluator, track = refit.evaluator, self._track_from(cutoff)
        offset, recipes = evaluator.scale.offset, [ensemble.recipe for ensemble in refit.ensembles]
        rows = with_calendar(self.mornings.seen.rows(offset, self.horizon, span), evaluator.scale)
        departures = evaluator.forest.departures(evaluator.forest.reach(rows))

        def forecast_of(kept: Sequence[bool] | Flags, naive_share: float = 0.0) -> Floats:
            some = replace(evaluator, trust=np.array(kept, np.float64), naive_share=naive_share)
            return from_log(evaluator.blend(rows, departures, some.shares(rows)), offset)

        predicted = np.where(evaluator.sits_out(rows), np.nan, evaluator.starts(rows) + departures)
        for recipe in set(recipes):
            family = [each == recipe for each in recipes]
            self.by_recipe[recipe][span] = from_log(predicted[:, family].mean(axis=1), offset)
        unreviewed = np.array([recipe.branch not in self.plan.branches for recipe in recipes])
        is_recent = np.array([recipe == HISTORY_RECIPE for recipe in recipes])
        # Before the site has sources of its own, this is the naive forecast.
        self.plain[span] = forecast_of(is_recent | (evaluator.is_condition & unreviewed))
        for branch, recipe in refit.local.combined.items():
            own = np.array([each == recipe for each in recipes])
            values = forecast_of(own | (evaluator.is_condition & unreviewed))
            self.combined[branch][span] = values + 0 * self.by_recipe[recipe][span]
        if evaluator.is_condition.any():
            self.rough[span] = forecast_of(evaluator.is_condition)
        self.blended[span] = forecast_of(evaluator.trust > 0)
        if self.plan.offered:
            for offer, values in self.with_offer.items():
                others = set(self.plan.offered) - {offer}
                kept = [recipe.branch not in others for recipe in recipes]
                values[span] = forecast_of(kept, evaluator.naive_share)

        if self.rule_trials:
            tried = span & self._tried_mornings
            self.rule_trials.add(refit.ensembles, evaluator, rows[tried[span]], tried)

        assert track.offset is not None and track.novelty is not None
        latest, age = latest_log_value(rows), self.mornings.age[span]
        track.rows[span] = rows[:, : len(OWN)]
        track.offset[span] = offset
        track.forecast[span] = np.maximum(
            evaluator.blend(rows, departures, evaluator.shares(rows)), 0
        )
        track.line[span] = latest + refit.smoother.steps(rows) if refit.smoother else latest
        track.novelty[span] = evaluator.novelty(rows)
        track.widening[span] = widening(age, refit.usual_age, self.horizon, refit.age_power)
        track.fitted_before[span] = cutoff
        track.prior_rmse[span] = refit.prior_rmse

    def _rough_errors(self, refit: _Refit, own_rows: Floats) -> ErrorDistribution | None:
        """Return the errors of the conditions alone. None for a site that only borrows."""
        if not refit.local.conditions:
            return None
        scale, samples = refit.evaluator.scale, refit.samples
        errors = refit.outcome - to_log(self.rough, scale.offset)
        rows = without_sample(own_rows, scale)
        prior = max(float(samples.outcome.std()), _LEAST_ROUGH_RMSE)
        return error_distribution_of(self.days, self.mornings.sampled, rows, errors, prior)

    def _branch_trial(self, branch: Recipe, naive: Floats, refit: _Refit) -> BranchTrial | None:
        evidence = refit.evidence
        own = [values for recipe, values in evidence.by_recipe.items() if recipe.branch == branch]
        if branch not in self.plan.offered or not own:
            return None
        if (
            evidence.peaks_among(np.asarray(~np.isnan(np.array(own)).all(axis=0)))
            < MIN_SCORED_PEAKS
        ):
            return None

        def skill_with(offer: Recipe | None) -> float:
            forecast = to_log(self.with_offer[offer][refit.scored], refit.evaluator.scale.offset)
            return weighting.skill(forecast, naive, evidence.outcome)

        return BranchTrial(without=skill_with(None), with_branch=skill_with(branch))

    def _columns_for(self, ensembles: list[Ensemble]) -> Ints:
        read = {
            self.inputs[column].variable
            for ensemble in ensembles
            for column in ensemble.columns_read
        }
        read |= {item.variable for item in self.inputs[: len(OWN)]}
        # Only what some rule reads is kept of these, since nothing else shows them.
        optional = (InputKind.DAY_NUMBER, *AT_SAMPLE, *OF_SENSOR)
        kept = np.array([e.variable in read and e.kind not in optional for e in self.inputs])
        kept[np.concatenate([ensemble.columns_read for ensemble in ensembles])] = True
        return np.flatnonzero(kept)
