"""Fit each model on each fold, and gather what it says about the rows held out."""

from collections.abc import Sequence

import numpy as np

from models.arrays import Floats, Ints
from models.study import learners
from models.study.metrics import Said
from models.study.problem import Fold, Prepared, Problem, prepare
from models.study.steps import Progress, counted


def compete(problem: Problem, names: Sequence[str], progress: Progress) -> dict[str, Said]:
    said: dict[str, Said] = {name: [] for name in names}
    for number, fold in enumerate(problem.folds):
        prepared = prepare(problem, fold)
        for place, name in enumerate(names, 1):
            said[name].append(held_out(problem, fold, prepared, name))
            progress(number * len(names) + place, len(problem.folds) * len(names))
    return said


def with_columns(problem: Problem, choices: Sequence[Ints], progress: Progress) -> list[Said]:
    """What a forest says when it may use only each choice of columns."""
    every = []
    for allowed in counted(choices, progress):
        parts = [(fold, prepare(problem, fold, allowed)) for fold in problem.folds]
        every.append([held_out(problem, *part, learners.PLAIN_FOREST) for part in parts])
    return every


def held_out(problem: Problem, fold: Fold, prepared: Prepared, name: str) -> Floats:
    said = problem.start[fold.test] + learners.say(learners.fit(name, prepared), prepared.test)
    return np.maximum(said, 0) if problem.is_site else said


def by_fold(problem: Problem, every_row: Floats) -> Said:
    return [every_row[fold.test] for fold in problem.folds]
