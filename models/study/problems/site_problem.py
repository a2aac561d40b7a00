"""A site's record as a problem, validated forward in time on the forecast's own days and inputs."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from models import words
from models.arrays import Floats, Ints
from models.days import new_year, years_of
from models.errors import BloomwheelError
from models.explain import model_words
from models.forecast.error_distribution import chance_of_reaching
from models.forecast.inputs import AT_SAMPLE, FIXED, OWN, SEASON, Input, InputKind, latest_log_value
from models.forecast.model import ENOUGH_DAYS
from models.forecast.scale import from_log, to_log
from models.forecast.scoring.replay import replay
from models.forecast.target import HORIZONS
from models.forecast.training import train
from models.forecast.training.evidence import MIN_SCORED_PEAKS
from models.forecast.training.mornings import Mornings
from models.forecast.training.training_days import TrainingDays
from models.forecast.training.weighting import better_naive
from models.progress import Progress
from models.record import Record, Variable
from models.study.options import Options
from models.study.problems.problem import MIN_IN_A_CLASS, Fold, Problem

SCORED_YEARS = 5
BLOCK_DAYS = 30  # errors closer together than this are not independent


@dataclass(frozen=True, eq=False)
class SiteProblem:
    record: Record
    table: TrainingDays
    mornings: Ints  # the places in the table of the problem's rows: the freshest for each sample
    inputs: tuple[Input, ...]  # for each column
    problem: Problem
    groups: list[str]  # for each column; empty for the target's history and the season
    threshold: float | None  # the log value from which a peak is in the upper class

    @property
    def target(self) -> Variable:
        return self.table.target.variable

    @property
    def days(self) -> Ints:
        return self.table.days[self.mornings]

    def column(self, variable: str, kind: InputKind) -> int:
        return self.inputs.index(Input(variable, kind))


def require_horizon(horizon: int) -> None:
    if horizon not in HORIZONS:
        raise BloomwheelError(f"There is no {horizon}-day forecast. Choose 7 or 14.")


def site_problem_of(record: Record, target: str, as_of: int, options: Options) -> SiteProblem:
    require_horizon(options.horizon)
    table = TrainingDays(Mornings(record, target), options.horizon, freshest=True)
    peaks = table.one_each(table.peaks(as_of + 1))
    mornings = np.flatnonzero(~np.isnan(peaks))
    variable, days, peaks = table.target.variable, table.days[mornings], peaks[mornings]
    folds = _yearly_folds(table, mornings)
    offset = table.offset(folds[0].cutoff) or 1.0
    folds = [replace(fold, y_train=to_log(fold.y_train, offset)) for fold in folds]
    read = [c for c, item in enumerate(table.inputs) if item.kind not in (*FIXED, *AT_SAMPLE)]
    inputs, outcome = tuple(table.inputs[column] for column in read), to_log(peaks, offset)
    rows, revised = (
        each.rows(offset, table.horizon, mornings)[:, read]
        for each in (table.mornings.seen, table.mornings.revised)
    )
    tested = np.concatenate([fold.test for fold in folds])
    naive = better_naive(rows[tested], outcome[tested]).predict(rows)
    name = f"{options.horizon}-day peak of {variable.label}"
    start = latest_log_value(rows)

    threshold = None
    if options.above is not None or options.above_mean:
        # The mean of the years before any that is scored, so that no class depends on the future.
        mean = folds[0].y_train.mean()
        threshold = float(mean if options.above is None else to_log(options.above, offset))
        name += f" reaching {words.amount(float(from_log(threshold, offset)), variable, 3)}"
        folds, outcome = _in_classes(folds, outcome, threshold, name)
        naive, start = expit(naive - threshold), np.zeros(len(start))

    columns, variables, groups = _describe_inputs(record, inputs)
    years = years_of(days[[folds[0].test[0], folds[-1].test[-1]]]).tolist()
    span = " to ".join(map(str, sorted(set(years))))
    problem = Problem(
        outcome_name=name,
        columns=columns,
        variables=variables,
        labels=[words.day_name(day) for day in days.tolist()],
        rows=rows,
        revised=revised,
        offset=offset,
        outcome=outcome,
        classes=threshold is not None,
        folds=folds,
        splits=folds,
        about=f"The {name}, scored on {sum(len(fold.test) for fold in folds):,} days in "
        f"{span}: one for each sample, where Track record scores every morning. Each year is "
        "forecast from earlier years only. Bloomwheel’s forecast is trained afresh here on every "
        "data group, so it is not the model in use.",
        blocks=days // BLOCK_DAYS,
        start=start,
        naive=naive,
        spared=tuple(range(len(OWN))),
    )
    return SiteProblem(record, table, mornings, inputs, problem, groups, threshold)


def our_forecasts(lake: SiteProblem, progress: Progress) -> tuple[Floats, Floats]:
    """Return each day's forecast as a log value, or a chance for classes, and the seasonal line."""
    horizon = lake.table.horizon
    first_year = years_of(np.array(lake.problem.folds[0].cutoff))
    tracks = train.backtest(lake.record, lake.target.name, horizon, int(first_year), progress)
    predicted, track = replay(tracks, lake.table.target, horizon), tracks[horizon]
    offset, is_blank = lake.problem.offset, np.isnan(predicted.forecast)
    log_value = to_log(np.where(is_blank, track.values(track.forecast), predicted.forecast), offset)
    log_value, is_blank, predicted = (
        log_value[lake.mornings],
        is_blank[lake.mornings],
        predicted.on(lake.mornings),
    )
    line = to_log(track.values(track.line)[lake.mornings], offset)
    if lake.threshold is None:
        return log_value, line
    quantiles = to_log(predicted.quantiles, offset)
    chance = np.array([chance_of_reaching(each, lake.threshold) for each in quantiles])
    return np.where(is_blank, log_value >= lake.threshold, chance), line


def _yearly_folds(table: TrainingDays, mornings: Ints) -> list[Fold]:
    years, folds = years_of(table.days[mornings]), []
    for year in np.unique(years).tolist()[-SCORED_YEARS:]:
        y_train = table.peaks(new_year(year))[mornings]
        train = np.flatnonzero(~np.isnan(y_train))
        if len(train) >= ENOUGH_DAYS and np.ptp(y_train[train]) > 0:
            test = np.flatnonzero(years == year)
            folds.append(Fold(train, test, y_train[train], new_year(year)))
    if sum(len(fold.test) for fold in folds) < MIN_SCORED_PEAKS:
        raise BloomwheelError(
            f"Too little history: a study needs {ENOUGH_DAYS} days on which "
            f"{table.target.variable.label} was followed by a sample within "
            f"{table.horizon} days, with values that vary, and {MIN_SCORED_PEAKS} more in "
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
    record: Record, inputs: tuple[Input, ...]
) -> tuple[list[str], list[str], list[str]]:
    labels = [series.variable.label for series in record.values()]
    columns, variables, groups = [], [], []
    for place, item in enumerate(inputs):
        variable = SEASON if item.variable == SEASON.name else record[item.variable].variable
        label = variable.title if labels.count(variable.label) > 1 else variable.label
        own = place < len(OWN)
        name = model_words.short_input_name(variable, item.kind)
        columns.append(variable.title if item.kind is InputKind.LATEST else name)
        variables.append(f"{label} (recent history)" if own and variable != SEASON else label)
        groups.append("" if own else variable.group)
    return columns, variables, groups
