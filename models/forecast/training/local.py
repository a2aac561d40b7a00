"""Fit a site's own sources, and weigh them.

The conditions have one part of the weight, and make the pull toward what is usual. Every other
source learns what is left of the move once they have had their say. A branch is laid on top and
changes nothing else, so a review can show what rejecting it would give by dropping its ensembles.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from models.arrays import Floats
from models.forecast.evaluator import evaluator_of, share_at_age
from models.forecast.inputs import AGE_COLUMN, Input, InputKind, latest_log_value
from models.forecast.model import MIN_DAYS, TrainingSamples
from models.forecast.neighbours import NEIGHBOURS, NEIGHBOURS_RECIPE
from models.forecast.sensors import SensorLine
from models.forecast.starting_points import Start
from models.forecast.training import conditions, screening
from models.forecast.training.boosting import DEEP, SHALLOW, rounded
from models.forecast.training.evidence import Evidence
from models.forecast.training.families import Lesson, fit_family, own_columns
from models.forecast.training.screening import Candidate
from models.forecast.training.since_sample import fit_sensor_line
from models.forecast.training.smoother import explained_by_history, steps_with_term, usual_step_size
from models.forecast.training.training_days import TrainingDays
from models.forecast.training.weighting import LocalSources, conditions_share_of
from models.forecast.trees import HISTORY_RECIPE, BranchPlan, Ensemble, Recipe

# The share of an outcome's distance from the smoother that trees on the target's history learn.
_RAW_SHARE = 0.25
_WEEK = 7
_RECENT_ENSEMBLES, _FAMILY_ENSEMBLES, _COMBINED_ENSEMBLES = 19, 8, 11
_WILDEST = 4  # standard deviations from the smoother, beyond which an outcome counts for no more
# For the neighbours' gap and for the sensors' estimate: the share of it that a peak is expected to
# follow before any evidence, and the spread of that guess.
_GAP_PRIOR, _WIDEST_GAP, _NEIGHBOURS_SHARE = (0.2, 0.1), 1.5, 0.5
_ESTIMATE_PRIOR, _ESTIMATE_SHARES = (0.6, 0.15), (0.3, 0.85)
_COMPANION = 2.0  # standard errors, for a variable to be read beside a significant one of its group


def fit_local(
    samples: TrainingSamples,
    smoothed: Floats,
    table: TrainingDays,
    plan: BranchPlan,
    evidence: Evidence,
    cutoff: int,
    offset: float,
) -> LocalSources:
    """Fit every source of one refit. `smoothed` holds the smoother's steps."""
    noise = tamed_noise(samples, smoothed)
    candidates = screening.screen(samples, noise, table.mornings)
    unreviewed = [each for each in candidates if each.group not in plan.reviewed]
    branches = [
        branch for branch in plan.branches if branch.is_local and branch != NEIGHBOURS_RECIPE
    ]

    def weighed(combinations: Sequence[tuple[str, ...]]) -> dict[Ensemble, float]:
        fitted = (conditions.fit_conditions(samples, candidates, each) for each in combinations)
        return {each: evidence.odds_of_conditions(each.recipe) for each in fitted if each}

    of_conditions = _shared(conditions.fit_season(samples), 1.0)
    of_conditions |= weighed(conditions.groups_to_fit(unreviewed))
    teacher = _Teacher(samples, smoothed, noise, of_conditions)
    of_conditions |= weighed([branch.groups for branch in branches])

    from_sample = _shared(teacher.recent_samples(), 1.0)
    if (column := _neighbours_column(samples, table, plan)) is not None:
        from_sample |= _shared(teacher.neighbours(column), _odds(_NEIGHBOURS_SHARE))
    from_estimate: dict[Ensemble, float] = {}
    combined, most_share = {}, 0.0
    groups = {series.variable.group for series in table.mornings.record.values()}
    for branch in (None, *branches):
        own = set(branch.groups) if branch else groups - set(plan.reviewed)
        share = evidence.share_of_combined(branch)
        family = teacher.combined([each for each in candidates if each.group in own])
        if family and branch in (None, family[0].recipe):
            combined[branch], most_share = family[0].recipe, max(most_share, share)
            from_sample |= _shared(family, _odds(share))
        if branch is None or len(own) == 1:
            line = fit_sensor_line(table.mornings, own, cutoff, offset, table.horizon)
            if line:
                record, inputs = table.mornings.record, table.inputs
                read = {
                    record[inputs[column].variable].variable.group for column in line.columns[0]
                }
                family, share = teacher.since_sample(line, tuple(sorted(read)))
                from_estimate |= _shared(family, _odds(share))
    return LocalSources(
        of_conditions,
        from_sample,
        from_estimate,
        combined,
        most_share > 0.5,
        conditions_share_of(samples.days),
    )


def tamed_noise(samples: TrainingSamples, smoothed: Floats) -> Floats:
    """Return what the smoother misses, with no day far enough out to make a rule by itself."""
    noise = samples.steps - smoothed
    return np.clip(noise, -_WILDEST * noise.std(), _WILDEST * noise.std())


class _Teacher:
    """Fits the sources that read the target, each to what the conditions leave of the move."""

    def __init__(
        self,
        samples: TrainingSamples,
        smoothed: Floats,
        noise: Floats,
        of_conditions: dict[Ensemble, float],
    ) -> None:
        self.samples, self.smoothed, self.noise = samples, smoothed, noise
        # Trees draw the days where the target moves most more often, as errors there are largest.
        # An old sample says less of what follows it, so those mornings are drawn less often.
        freshness = (_WEEK / (_WEEK + samples.rows[:, AGE_COLUMN])) ** 2
        weight = samples.weight * freshness * rounded(usual_step_size(samples))
        self.drawn = replace(samples, weight=weight)
        self.columns = own_columns(samples)
        self.share = share_at_age(conditions_share_of(samples.days), samples.rows[:, AGE_COLUMN])
        evaluator = evaluator_of(list(of_conditions), samples.rows.shape[1])
        evaluator = replace(evaluator, weight=np.array(list(of_conditions.values())))
        self.pull = evaluator.predict(samples.rows) - latest_log_value(samples.rows)
        # Only the part that history and season could have told is taken out, so the rest counts.
        self.usual_pull = explained_by_history(samples, self.pull)
        self.steps = self._left(smoothed + _RAW_SHARE * noise, self.usual_pull)

    def recent_samples(self) -> list[Ensemble]:
        lesson = Lesson(HISTORY_RECIPE, self.drawn, self.columns, self.steps, SHALLOW)
        return fit_family(lesson, _RECENT_ENSEMBLES)

    def neighbours(self, column: int) -> list[Ensemble]:
        """Fit the ensembles that read neighbours.

        Their trees supply all of the gap's effect, so they learn that over their share.
        """
        gap = np.clip(np.log10(self.samples.rows[:, column]), -_WIDEST_GAP, _WIDEST_GAP)
        with_gap, _ = steps_with_term(self.samples, np.nan_to_num(gap), *_GAP_PRIOR)
        steps = self.steps + (with_gap - self.smoothed) / (_NEIGHBOURS_SHARE * (1 - self.share))
        lesson = Lesson(NEIGHBOURS_RECIPE, self.drawn, [*self.columns, column], steps, DEEP)
        return fit_family(lesson, _FAMILY_ENSEMBLES)

    def since_sample(
        self, line: SensorLine, groups: tuple[str, ...]
    ) -> tuple[list[Ensemble], float]:
        """Return its ensembles, and the share at which peaks have followed its estimate."""
        to_estimate = line.steps(self.samples.rows)
        with_estimate, slope = steps_with_term(self.samples, to_estimate, *_ESTIMATE_PRIOR)
        share = round(float(np.clip(slope / (1 - self.share.mean()), *_ESTIMATE_SHARES)), 2)
        of_history = with_estimate - slope * to_estimate - self.smoothed
        steps = self.steps + of_history / (share * (1 - self.share))
        lesson = Lesson(Recipe(Start.ESTIMATE, groups), self.drawn, self.columns, steps, SHALLOW)
        return [
            replace(each, sensors=line) for each in fit_family(lesson, _FAMILY_ENSEMBLES)
        ], share

    def combined(self, candidates: Sequence[Candidate]) -> list[Ensemble]:
        """Fit a family on recent samples and on variables that clearly tell what those miss.

        An average of sources cannot hold a strong effect of the weather on growth, since the
        conditions do not know where the bloom stands. These trees learn outcomes in full.
        """
        ranked = sorted(candidates, key=lambda each: each.to_missed.max(), reverse=True)
        clear = {each.group for each in ranked if each.to_missed.max() > screening.SIGNIFICANT}
        chosen = screening.measured_together(
            self.samples,
            [each for each in ranked if each.group in clear and each.to_missed.max() > _COMPANION],
        )
        if not chosen:
            return []
        columns = [*self.columns]
        for each in chosen:
            # With weekly or same-day values, some of a variable's inputs repeat others.
            _, distinct = np.unique(
                np.nan_to_num(self.samples.rows[:, each.columns]), axis=1, return_index=True
            )
            columns += each.columns[np.sort(distinct)].tolist()
        recipe = Recipe(Start.LATEST, screening.groups_of(chosen))
        steps = self._left(self.smoothed + self.noise, self.pull)
        return fit_family(Lesson(recipe, self.drawn, columns, steps, DEEP), _COMBINED_ENSEMBLES)

    def _left(self, steps: Floats, pull: Floats) -> Floats:
        """Return the steps that give `steps` when they are averaged with the conditions' `pull`."""
        return (steps - self.share * pull) / (1 - self.share)


def _shared(family: Sequence[Ensemble], odds: float) -> dict[Ensemble, float]:
    return {ensemble: odds / len(family) for ensemble in family}


def _odds(share: float) -> float:
    return share / (1 - share)


def _neighbours_column(
    samples: TrainingSamples, table: TrainingDays, plan: BranchPlan
) -> int | None:
    """Return their input, unless they are too seldom there or were rejected."""
    ratio = Input(NEIGHBOURS.name, InputKind.LATEST)
    is_rejected = NEIGHBOURS.group in plan.reviewed and NEIGHBOURS_RECIPE not in plan.branches
    if is_rejected or ratio not in table.inputs:
        return None
    column = table.inputs.index(ratio)
    return column if (~np.isnan(samples.rows[:, column])).sum() >= MIN_DAYS else None
