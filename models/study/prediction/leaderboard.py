"""Fit each model on each fold, and gather its predictions for the rows held out."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from models.arrays import Flags, Floats
from models.study.prediction import learners
from models.study.prediction.metrics import FoldPredictions
from models.study.problems.problem import Fold, PreparedInputs, Problem, prepare
from models.study.progress import Progress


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


def with_columns(problem: Problem, allowed: Flags, shuffled: bool = False) -> FoldPredictions:
    """A forest's predictions from some columns. `shuffled` leaves only the spared ones intact."""
    rng, predicted = np.random.default_rng(0), []
    for fold in problem.folds:
        prepared = prepare(problem, fold, np.flatnonzero(allowed))
        if shuffled:
            spared = np.isin(prepared.columns, problem.spared)
            train, test = (
                np.where(spared, part, rng.permutation(part))
                for part in (prepared.train, prepared.test)
            )
            prepared = replace(prepared, train=train, test=test)
        predicted.append(held_out(problem, fold, prepared, learners.PLAIN_FOREST))
    return predicted


def held_out(problem: Problem, fold: Fold, prepared: PreparedInputs, name: str) -> Floats:
    model = learners.fit(name, prepared)
    predicted = problem.start[fold.test] + learners.predict(model, prepared.test)
    return np.maximum(predicted, 0) if problem.is_site else predicted


def by_fold(problem: Problem, every_row: Floats) -> FoldPredictions:
    return [every_row[fold.test] for fold in problem.folds]
