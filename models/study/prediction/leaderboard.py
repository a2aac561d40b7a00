"""Fit each model on each fold, and gather its predictions for the rows held out."""

from collections.abc import Sequence

import numpy as np

from models.arrays import Floats
from models.progress import Progress
from models.study.prediction import learners
from models.study.prediction.metrics import FoldPredictions
from models.study.problems.problem import Fold, PreparedInputs, Problem, possible, prepare


def predict_folds(
    problem: Problem, names: Sequence[str], progress: Progress
) -> dict[str, FoldPredictions]:
    predicted: dict[str, FoldPredictions] = {name: [] for name in names}
    for number, fold in enumerate(problem.folds):
        prepared = prepare(problem, fold)
        for place, name in enumerate(names, 1):
            predicted[name].append(held_out(problem, fold, prepared, name))
            progress(number * len(names) + place, len(problem.folds) * len(names))
    return predicted


def held_out(problem: Problem, fold: Fold, prepared: PreparedInputs, name: str) -> Floats:
    model = learners.fit(name, prepared)
    predicted = problem.start[fold.test] + learners.predict(model, prepared.test)
    if problem.is_site:
        return np.maximum(predicted, 0)
    return possible(predicted, problem.outcome_name, fold.y_train)


def by_fold(problem: Problem, every_row: Floats) -> FoldPredictions:
    return [every_row[fold.test] for fold in problem.folds]
