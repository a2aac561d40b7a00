"""Filters that rank the inputs, and the score against the number kept."""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.feature_selection import (
    f_classif,
    f_regression,
    mutual_info_classif,
    mutual_info_regression,
)

from models.arrays import Floats, Ints
from models.progress import Progress
from models.study.chance import SMALL
from models.study.prediction.leaderboard import held_out
from models.study.prediction.metrics import (
    FoldPredictions,
    MetricScore,
    gain_over,
    main_metric,
    scores,
)
from models.study.problems.problem import Fold, PreparedInputs, Problem, prepare

FILTERS = {
    "mutual_information": "Mutual information",
    "fisher": "Fisher score",
    "collinearity": "Least collinear",
}
_SIZES = 6
_MANY_CELLS = 200_000


@dataclass(frozen=True)
class FilterScores:
    kept: list[int]
    score: dict[str, list[MetricScore]]  # for each filter, at each number kept
    beats_chance: bool  # whether the model does, with every input

    @property
    def shortest(self) -> tuple[str, int]:
        """The filter, and the place in `kept`, of the shortest list that does as well as all.

        Among so many lists one is lucky, so a list counts only if every longer one does as well.
        """
        places = {}
        for name, row in self.score.items():
            as_good = [each.value >= row[-1].value - SMALL for each in reversed(row)]
            places[name] = len(row) - int(np.cumprod(as_good).sum())
        name = min(places, key=places.__getitem__)
        return name, places[name]


def filter_curves(problem: Problem, progress: Progress) -> FilterScores:
    width = len(problem.columns)
    sizes = np.unique(np.geomspace(1 if width < 100 else 4, width, _SIZES).round().astype(int))
    many = problem.rows.size > _MANY_CELLS and not problem.is_site
    folds = problem.splits[: 2 if many else 10]
    predicted: dict[str, list[FoldPredictions]] = {name: [[] for _ in sizes] for name in FILTERS}
    for number, fold in enumerate(folds):
        prepared = prepare(problem, fold, screen=False)
        tried: dict[bytes, Floats] = {}
        for place, name in enumerate(FILTERS, 1):
            order = ranking(name, prepared.train, prepared.y_train, problem.classes)
            for size, so_far in zip(sizes, predicted[name], strict=True):
                kept = np.sort(order[:size])
                if kept.tobytes() not in tried:
                    tried[kept.tobytes()] = _predict_with(problem, fold, prepared, kept)
                so_far.append(tried[kept.tobytes()])
            progress(number * len(FILTERS) + place, len(folds) * len(FILTERS))
    metric = main_metric(problem)
    return FilterScores(
        sizes.tolist(),
        {
            name: [scores(problem, folds, one)[metric] for one in predicted[name]]
            for name in FILTERS
        },
        gain_over(replace(problem, folds=folds), predicted["fisher"][-1], None).beats_chance,
    )


def leading_inputs(problem: Problem, name: str, count: int) -> list[str]:
    """Return the inputs that a filter keeps, when it sees every row."""
    prepared = prepare(problem, problem.whole, screen=False)
    order = ranking(name, prepared.train, prepared.y_train, problem.classes)
    return [problem.columns[column] for column in prepared.columns[order[:count]]]


def ranking(name: str, rows: Floats, y_train: Floats, classes: bool) -> Ints:
    """Return the columns, in the order in which a filter keeps them."""
    if name == "collinearity":
        return _least_collinear_first(rows)
    if name == "fisher":
        # The F statistic is the Fisher score times a constant.
        merit = (f_classif if classes else f_regression)(rows, y_train)[0]
    else:
        estimate = mutual_info_classif if classes else mutual_info_regression
        merit = estimate(rows, y_train, random_state=0)
    return np.argsort(-np.nan_to_num(merit), kind="stable")


def _least_collinear_first(rows: Floats) -> Ints:
    """Order columns, so that each next one is the least correlated with those before it."""
    correlation = np.nan_to_num(np.abs(np.atleast_2d(np.corrcoef(rows.T))))
    # The first is the one that best stands for all the others.
    order = [int(correlation.sum(axis=0).argmax())]
    closest = correlation[order[0]].copy()
    while len(order) < len(closest):
        closest[order[-1]] = np.inf
        order.append(int(closest.argmin()))
        closest = np.maximum(closest, correlation[order[-1]])
    return np.array(order)


def _predict_with(problem: Problem, fold: Fold, prepared: PreparedInputs, kept: Ints) -> Floats:
    narrowed = replace(prepared, train=prepared.train[:, kept], test=prepared.test[:, kept])
    return held_out(problem, fold, narrowed, "xgboost")
