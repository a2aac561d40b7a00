"""Do indicator taxa improve a prediction? Each fold chooses its own, from its training samples."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from models.arrays import Floats
from models.errors import BloomwheelError
from models.forecast.inputs import InputKind
from models.forecast.scale import to_log
from models.progress import Progress, with_progress
from models.record import Series
from models.study.chance import Gain, gain_of
from models.study.community.grouping import MIN_SAMPLES, community_of
from models.study.community.taxa import counts_known_by
from models.study.options import OFFERED_GROUP, Grouping
from models.study.prediction.leaderboard import held_out
from models.study.prediction.metrics import (
    FoldPredictions,
    MetricScore,
    losses,
    main_metric,
    scores,
)
from models.study.problems.problem import Fold, Problem, prepare
from models.study.problems.site_problem import SiteProblem

WITHOUT = "without"
_MOST_FOLDS = 10
_FEWEST_TO_CHOOSE_FROM = 20


@dataclass(frozen=True)
class Comparison:
    about: str
    metric: str
    score: dict[str, dict[str, MetricScore]]  # by model, then WITHOUT or a grouping
    gain: dict[str, Gain]  # by grouping, averaged over the models


@dataclass(frozen=True)
class Offer:
    """Taxa chosen from what was known by `chosen_on`. Only later samples are ever offered."""

    chosen_on: int
    variables: dict[Grouping, list[str]]


def compare_in_table(problem: Problem, counts: Floats, raw: bool, progress: Progress) -> Comparison:
    """Compare predictions with and without indicator taxa.

    `counts` is [the problem's rows, taxa].
    """
    folds = problem.splits[:_MOST_FOLDS]
    about = f"{problem.outcome_name}, on {len(folds)} splits of {len(counts):,} samples."
    problem = replace(problem, about=about)
    return _compare(
        problem, folds, to_log(counts, 1), lambda fold: counts[fold.train], raw, progress
    )


def compare_at_site(
    lake: SiteProblem, series: list[Series], raw: bool, progress: Progress
) -> Comparison:
    """Compare a site's predictions with and without indicator taxa.

    The prediction without them has none of the taxa's group, nor any offered earlier.
    """
    problem, names = lake.problem, [each.variable.name for each in series]
    held_back = {series[0].variable.group, OFFERED_GROUP}
    base = [place for place, group in enumerate(lake.groups) if group not in held_back]
    latest = problem.rows[:, [lake.column(name, InputKind.LATEST) for name in names]]
    columns = [problem.columns[place] for place in base]
    problem = replace(problem.with_inputs(lambda rows: rows[:, base]), columns=columns)

    def known(fold: Fold) -> Floats:
        return counts_known_by(series, fold.cutoff - 1)[1]

    return _compare(problem, problem.folds, to_log(latest, 1), known, raw, progress)


def choose_offer(series: list[Series], as_of: int, raw: bool) -> Offer:
    """Choose indicator taxa from the first third of the samples, which leaves the rest to train and
    score on.
    """
    days = counts_known_by(series, as_of)[0]
    last = days[min(max(len(days) // 3, _FEWEST_TO_CHOOSE_FROM), len(days)) - 1]
    chosen_on = int(max(each.known[each.sampled <= last].max(initial=last) for each in series))
    community = community_of(counts_known_by(series, chosen_on)[1], raw)
    return Offer(
        chosen_on,
        {
            grouping: [series[place].variable.name for place in places]
            for grouping, places in community.indicators.items()
        },
    )


def _compare(
    problem: Problem,
    folds: list[Fold],
    log_values: Floats,
    training_counts: Callable[[Fold], Floats],
    raw: bool,
    progress: Progress,
) -> Comparison:
    names = ("random_forest", "svm" if problem.classes else "xgboost", "neural_network")
    predicted: dict[str, dict[str, FoldPredictions]] = {name: {} for name in names}
    used = []
    for fold in with_progress(folds, progress):
        try:
            indicators = community_of(training_counts(fold), raw).indicators
        except BloomwheelError:
            continue  # too few samples were counted before this fold
        used.append(fold)
        for inputs, places in [(WITHOUT, np.arange(0)), *indicators.items()]:
            wider = _with_taxa(problem, log_values[:, places])
            prepared = prepare(wider, fold)
            for name in names:
                predicted[name].setdefault(str(inputs), []).append(
                    held_out(wider, fold, prepared, name)
                )
    if not used:
        raise BloomwheelError(
            f"Predictions were not compared, because no fold has {MIN_SAMPLES} counted samples "
            "with enough taxa to choose from."
        )
    metric, rows = main_metric(problem), np.concatenate([fold.test for fold in used])

    def lost(inputs: str) -> Floats:
        pooled = np.array([np.concatenate(each[inputs]) for each in predicted.values()])
        return losses(problem, rows, pooled).mean(axis=0)

    return Comparison(
        problem.about,
        metric,
        {
            name: {inputs: scores(problem, used, one)[metric] for inputs, one in every.items()}
            for name, every in predicted.items()
        },
        {
            each: gain_of(lost(WITHOUT) - lost(each), problem.blocks[rows], len(Grouping))
            for each in Grouping
        },
    )


def _with_taxa(problem: Problem, log_values: Floats) -> Problem:
    added = range(len(problem.columns), len(problem.columns) + log_values.shape[1])
    return replace(
        problem.with_inputs(lambda rows: np.hstack([rows, log_values])),
        columns=[*problem.columns, *map(str, added)],
        spared=(*problem.spared, *added),
    )
