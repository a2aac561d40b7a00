"""Walk forward through a record, refitting each year on what was known before it.

One walk gives the held-out forecasts that weigh the ensembles, the errors behind the range, the
track record and the backtest. The model that is kept is simply the last refit.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from models.arrays import Flags, Floats, Ints
from models.days import YEAR, new_year, to_date
from models.forecast.error_distribution import spread_of
from models.forecast.evaluator import Evaluator, evaluator_of
from models.forecast.inputs import OWN, all_inputs, derive, settle
from models.forecast.model import ENOUGH_DAYS, MIN_DAYS, Forecaster, Member, Samples, Track, Trial
from models.forecast.outlook import widening
from models.forecast.starting_points import NO_CHANGE, fit_line, latest
from models.forecast.target import lead_in_days, learnable_peaks
from models.forecast.training import weighting
from models.forecast.training.borrowing import Lender, Loan, guessed_miss, weeks_of
from models.forecast.training.candidates import fit_candidates
from models.forecast.trees import Ensemble, Plan, Recipe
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
    samples: Samples
    candidates: list[Ensemble]
    evaluator: Evaluator  # of every candidate, with no weight on those left out
    outcome: Floats
    scored: Flags
    guessed_miss: float


class Walk:
    """The walk for one horizon. A `cut` is the first day that a refit knows nothing about."""

    def __init__(
        self,
        record: Record,
        target: str,
        horizon: int,
        discounts: Mapping[int, float],
        plan: Plan,
        lender: Lender | None = None,
    ) -> None:
        self.target, self.horizon, self.plan, self.lender = record[target], horizon, plan, lender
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

        self.by_recipe: dict[Recipe, Floats] = {}
        self.blended = np.full(len(self.days), np.nan)
        # The blend with no offered branch (None), and with each one alone.
        self.trials = {recipe: self.blended.copy() for recipe in (None, *plan.offered)}
        self.track = Track(
            days=self.days,
            rows=self.rows[:, : len(OWN)],
            widening=np.ones(len(self.days)),
            fitted_before=np.zeros(len(self.days), np.int64),
            forecast=latest(self.rows).copy(),
            line=latest(self.rows).copy(),
            guessed_miss=np.zeros(len(self.days)),
        )

    def cuts(self, until: int) -> list[int]:
        """Each new year, and a few days in between until a new year has enough behind it."""
        years = np.unique([to_date(day).year for day in self.days[self.days <= until]])
        yearly = [new_year(year) for year in years[1:].tolist()]
        settled = next((cut for cut in yearly if self.trainable(cut) >= ENOUGH_DAYS), until + 1)
        arrivals = np.unique(self.target.known)
        counts = _BORROWING_REFITS if self.lender else _EARLY_REFITS
        early = arrivals[counts[len(arrivals) > counts]]
        cuts = {*yearly, *early[early < settled].tolist()}
        return sorted(cut for cut in cuts if self.trainable(cut) >= MIN_DAYS or self.borrows(cut))

    def borrows(self, cut: int) -> bool:
        return self.lender is not None and self.lender.has_donor(self.horizon, cut)

    def trainable(self, cut: int) -> int:
        return int((~np.isnan(self.outcomes(cut))).sum())

    def outcomes(self, cut: int) -> Floats:
        """[days]: the peaks that a refit may learn from."""
        outcome = learnable_peaks(self.target, self.days, self.horizon, cut - 1)
        no_start = np.isnan(latest(self.rows) + latest(self.revised_rows))
        return np.where(no_start | self.is_excluded | (self.trust == 0), np.nan, outcome)

    def samples(self, outcome: Floats) -> Samples:
        """The days that have an `outcome`. Older ones weigh less."""
        known = ~np.isnan(outcome)
        days = self.days[known]
        weight = self.trust[known] * 0.5 ** ((days[-1:] - days) / YEAR / _HALF_LIFE_YEARS)
        return Samples(days, self.revised_rows[known], outcome[known], weight)

    def run(self, cuts: list[int], on_refit: Callable[[], None]) -> None:
        for cut, end in zip(cuts, [*cuts[1:], self.days[-1] + 1], strict=False):
            self._speak(self._refit(cut), cut, (self.days >= cut) & (self.days < end))
            on_refit()

    def finish(self, cut: int) -> Forecaster:
        """The last refit, holding only the ensembles chosen and the inputs that they read."""
        refit = self._refit(cut)
        evaluator, scored = refit.evaluator, refit.scored
        chosen = sorted(np.flatnonzero(evaluator.weight), key=lambda e: -evaluator.weight[e])
        columns = self._columns_for([refit.candidates[place] for place in chosen])
        new_column = columns.searchsorted(np.arange(len(self.inputs)))
        said = self._said(refit.candidates)[scored]
        naive = evaluator.naive.levels(self.rows[scored])
        errors = refit.outcome - self.track.forecast
        members = tuple(
            Member(
                refit.candidates[place].renumbered(new_column),
                float(evaluator.weight[place]),
                weighting.held_out(said[:, place], naive, refit.outcome[scored], self.days[scored]),
                self._trial(refit.candidates[place].recipe, naive, refit),
            )
            for place in chosen
        )
        return Forecaster(
            horizon=self.horizon,
            inputs=tuple(self.inputs[column] for column in columns),
            samples=replace(refit.samples, rows=refit.samples.rows[:, columns]),
            line=evaluator.line,
            members=members,
            naive=evaluator.naive,
            lean=evaluator.lean,
            spread=spread_of(self.days, self.rows, errors, refit.guessed_miss),
            usual_age=self._usual_age(cut),
            track=self.track,
        )

    def _derive(self, record: Record) -> Floats:
        return settle(derive(record, self.inputs, self.days, self.horizon), self.inputs)

    def _refit(self, cut: int) -> _Refit:
        outcome = self.outcomes(cut)
        samples = self.samples(outcome)
        days = samples.days
        line, local = NO_CHANGE, []
        if len(days) >= MIN_DAYS:
            line = fit_line(samples.rows, samples.outcome, samples.weight, days)
            local = fit_candidates(samples, line, self.groups, self.plan)
        loans: list[Loan] = []
        if self.lender:
            loans = self.lender.loans(self.horizon, cut, self.inputs, samples)
        candidates = [*local, *(loan.ensemble for loan in loans)]
        is_branch = np.array(
            [each.recipe in self.plan.branches or not each.recipe.is_local for each in candidates]
        )
        odds = np.array([*(np.nan for _ in local), *(loan.odds for loan in loans)])

        recent = self.days > (days[-1] if len(days) else cut) - weighting.SCORED_YEARS * YEAR
        scored = recent & ~np.isnan(outcome + self.blended)
        rows, truth, said = self.rows[scored], outcome[scored], self._said(candidates)[scored]
        naive = weighting.better_naive(rows, truth)
        lean = 0.0
        if weeks_of(self.days[scored]) >= _PATIENCE_WEEKS:
            lean = weighting.lean_on_naive(self.blended[scored], naive.levels(rows), truth)
        evaluator = replace(
            evaluator_of(candidates, line, len(self.inputs)),
            weight=weighting.weigh(
                candidates, said, naive.levels(rows), truth, self.days[scored], is_branch, odds
            ),
            naive=naive,
            lean=lean,
        )
        return _Refit(samples, candidates, evaluator, outcome, scored, guessed_miss(loans, samples))

    def _speak(self, refit: _Refit, cut: int, span: Flags) -> None:
        span = span & ~np.isnan(latest(self.rows))
        rows, evaluator = self.rows[span], refit.evaluator
        for ensemble, said in zip(refit.candidates, evaluator.ensemble_levels(rows).T, strict=True):
            self.by_recipe.setdefault(ensemble.recipe, np.full(len(span), np.nan))[span] = said
        self.blended[span] = np.maximum(replace(evaluator, lean=0.0).levels(rows), 0)
        self.track.forecast[span] = np.maximum(evaluator.levels(rows), 0)
        self.track.line[span] = evaluator.line.levels(rows)
        self.track.widening[span] = widening(self.age[span], self._usual_age(cut), self.horizon)
        self.track.fitted_before[span] = cut
        self.track.guessed_miss[span] = refit.guessed_miss
        for tried, blended in self.trials.items() if self.plan.offered else ():
            others = set(self.plan.offered) - {tried}
            weight = evaluator.weight * [each.recipe not in others for each in refit.candidates]
            blended[span] = np.maximum(replace(evaluator, weight=weight).levels(rows), 0)

    def _trial(self, recipe: Recipe, naive: Floats, refit: _Refit) -> Trial | None:
        if recipe not in self.plan.offered or refit.scored.sum() < weighting.MIN_SCORED_DAYS:
            return None
        outcome = refit.outcome[refit.scored]
        blends = (self.trials[tried][refit.scored] for tried in (None, recipe))
        return Trial(*(weighting.skill(blended, naive, outcome) for blended in blends))

    def _said(self, candidates: list[Ensemble]) -> Floats:
        silent = np.full(len(self.days), np.nan)
        return np.column_stack([self.by_recipe.get(each.recipe, silent) for each in candidates])

    def _usual_age(self, cut: int) -> int:
        known = self.target.known_by(cut - 1)
        waits = known.known[1:] - known.sampled[:-1]
        return int(np.median(waits) if len(waits) else self.horizon) - 1

    def _columns_for(self, ensembles: list[Ensemble]) -> Ints:
        read = {self.inputs[column].variable for each in ensembles for column in each.columns}
        return np.flatnonzero(
            [place < len(OWN) or item.variable in read for place, item in enumerate(self.inputs)]
        )
