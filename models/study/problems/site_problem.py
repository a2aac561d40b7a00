"""A site's record as a problem, validated forward in time on the forecast's own days and inputs."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from models.arrays import Floats
from models.days import new_year, years_of
from models.errors import BloomwheelError
from models.explain import words
from models.forecast.error_distribution import chance_of_reaching
from models.forecast.inputs import OWN, SEASON, InputKind
from models.forecast.model import ENOUGH_DAYS
from models.forecast.scoring.replay import replay
from models.forecast.starting_points import latest_log_value
from models.forecast.target import HORIZONS, from_log, to_log
from models.forecast.training import train
from models.forecast.training.walk_forward import WalkForward
from models.forecast.training.weighting import MIN_SCORED_DAYS, better_naive
from models.record import Record, Variable
from models.study.options import Options
from models.study.problems.problem import MIN_IN_A_CLASS, Fold, Problem
from models.study.progress import Progress

SCORED_YEARS = 5
_OWN_NAMES = {
    InputKind.OVER_MONTH_LOW: "Against the past month's low",
    InputKind.OVER_YEAR_MEAN: "Against the past year",
}


@dataclass(frozen=True, eq=False)
class SiteProblem:
    record: Record
    walk_forward: WalkForward
    problem: Problem
    groups: list[str]  # for each column; empty for the target's history and the season
    threshold: float | None  # the log value from which a peak is in the upper class

    @property
    def target(self) -> Variable:
        return self.walk_forward.target.variable

    def column(self, variable: str, kind: InputKind) -> int:
        inputs = [(each.variable, each.kind) for each in self.walk_forward.inputs]
        return inputs.index((variable, kind))


def site_problem_of(record: Record, target: str, as_of: int, options: Options) -> SiteProblem:
    if options.horizon not in HORIZONS:
        raise BloomwheelError(f"There is no {options.horizon}-day forecast. Choose 7 or 14.")
    walk_forward = WalkForward(record, target, options.horizon, {}, train.NO_REVIEWS)
    variable, outcome = walk_forward.target.variable, walk_forward.outcomes(as_of + 1)
    folds = _yearly_folds(walk_forward, outcome)
    tested = np.concatenate([fold.test for fold in folds])
    naive = better_naive(walk_forward.rows[tested], outcome[tested]).predict(walk_forward.rows)
    name = f"{options.horizon}-day peak of {variable.label}"
    start = latest_log_value(walk_forward.rows)

    threshold = None
    if options.above is not None or options.above_mean:
        # The mean of the years before any that is scored, so that no class depends on the future.
        mean = folds[0].y_train.mean()
        threshold = float(mean if options.above is None else to_log(options.above))
        name += f" reaching {words.amount(float(from_log(threshold)), variable, 3)}"
        folds, outcome = _in_classes(folds, outcome, threshold, name)
        naive, start = expit(naive - threshold), np.zeros(len(start))

    columns, variables, groups = _describe_inputs(record, walk_forward)
    years = years_of(walk_forward.days[[folds[0].test[0], folds[-1].test[-1]]]).tolist()
    span = " to ".join(map(str, sorted(set(years))))
    problem = Problem(
        outcome_name=name,
        columns=columns,
        variables=variables,
        labels=[words.day_name(day) for day in walk_forward.days.tolist()],
        rows=walk_forward.rows,
        revised=walk_forward.revised_rows,
        outcome=outcome,
        classes=threshold is not None,
        folds=folds,
        splits=folds,
        about=f"The {name}, scored on {sum(len(fold.test) for fold in folds):,} days in "
        f"{span}. Each year is forecast from earlier years only.",
        start=start,
        naive=naive,
        spared=tuple(range(len(OWN))),
    )
    return SiteProblem(record, walk_forward, problem, groups, threshold)


def our_forecasts(lake: SiteProblem, progress: Progress) -> tuple[Floats, Floats]:
    """For every day: the meta-ensemble's log value (a chance for classes); the seasonal line."""
    horizon = lake.walk_forward.horizon
    first_year = years_of(np.array(lake.problem.folds[0].cutoff))
    tracks = train.backtest(lake.record, lake.target.name, horizon, int(first_year), progress)
    predicted, track = replay(tracks, lake.walk_forward.target, horizon), tracks[horizon]
    log_value = np.where(np.isnan(predicted.log_value), track.forecast, predicted.log_value)
    if lake.threshold is None:
        return log_value, track.line
    chance = np.array([chance_of_reaching(each, lake.threshold) for each in predicted.quantiles])
    return np.where(np.isnan(predicted.log_value), log_value >= lake.threshold, chance), track.line


def _yearly_folds(walk_forward: WalkForward, outcome: Floats) -> list[Fold]:
    years, folds = years_of(walk_forward.days), []
    for year in np.unique(years[~np.isnan(outcome)]).tolist()[-SCORED_YEARS:]:
        y_train = walk_forward.outcomes(new_year(year))
        train = np.flatnonzero(~np.isnan(y_train))
        if len(train) >= ENOUGH_DAYS and np.ptp(y_train[train]) > 0:
            test = np.flatnonzero((years == year) & ~np.isnan(outcome))
            folds.append(Fold(train, test, y_train[train], new_year(year)))
    if sum(len(fold.test) for fold in folds) < MIN_SCORED_DAYS:
        raise BloomwheelError(
            f"Too little history: a study needs {ENOUGH_DAYS} days on which "
            f"{walk_forward.target.variable.label} was followed by a sample within "
            f"{walk_forward.horizon} days, with values that vary, and {MIN_SCORED_DAYS} more in "
            "later years. Import more of its history."
        )
    return folds


def _in_classes(
    folds: list[Fold], outcome: Floats, threshold: float, name: str
) -> tuple[list[Fold], Floats]:
    classes = np.where(np.isnan(outcome), np.nan, outcome >= threshold)
    usable = []
    for fold in folds:
        reached = fold.y_train >= threshold
        if min(reached.sum(), (~reached).sum()) >= MIN_IN_A_CLASS:
            usable.append(Fold(fold.train, fold.test, reached.astype(np.float64), fold.cutoff))
    if not usable or np.ptp(np.concatenate([classes[fold.test] for fold in usable])) == 0:
        raise BloomwheelError(
            f"There is only one class to learn or to score: the {name} happened on "
            f"{int(np.nansum(classes))} of {int((~np.isnan(classes)).sum())} days. A study needs "
            f"{MIN_IN_A_CLASS} days on each side in earlier years, and both sides in later ones. "
            "Choose another level."
        )
    return usable, classes


def _describe_inputs(
    record: Record, walk_forward: WalkForward
) -> tuple[list[str], list[str], list[str]]:
    labels = [series.variable.label for series in record.values()]
    columns, variables, groups = [], [], []
    for place, item in enumerate(walk_forward.inputs):
        variable = SEASON if item.variable == SEASON.name else record[item.variable].variable
        label = variable.title if labels.count(variable.label) > 1 else variable.label
        own = place < len(OWN)
        name = _OWN_NAMES.get(item.kind) or words.short_input_name(variable, item.kind)
        columns.append(variable.title if item.kind is InputKind.LATEST else name)
        variables.append(f"{label} (recent history)" if own and variable != SEASON else label)
        groups.append("" if own else variable.group)
    return columns, variables, groups
