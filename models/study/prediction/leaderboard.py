"""Fit each model on each fold, and gather what it says about the rows held out."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from models.arrays import Flags, Floats
from models.study.prediction import learners
from models.study.prediction.metrics import Said
from models.study.problems.problem import Fold, Prepared, Problem, prepare
from models.study.progress import Progress


def compete(problem: Problem, names: Sequence[str], progress: Progress) -> dict[str, Said]:
    said: dict[str, Said] = {name: [] for name in names}
    for number, fold in enumerate(problem.folds):
        prepared = prepare(problem, fold)
        for place, name in enumerate(names, 1):
            said[name].append(held_out(problem, fold, prepared, name))
            progress(number * len(names) + place, len(problem.folds) * len(names))
    return said


def with_columns(problem: Problem, allowed: Flags, shuffled: bool = False) -> Said:
    """What a forest says from some columns. If `shuffled`, only the spared ones mean anything."""
    rng, said = np.random.default_rng(0), []
    for fold in problem.folds:
        prepared = prepare(problem, fold, np.flatnonzero(allowed))
        if shuffled:
            spared = np.isin(prepared.columns, problem.spared)
            train, test = (
                np.where(spared, part, rng.permutation(part))
                for part in (prepared.train, prepared.test)
            )
            prepared = replace(prepared, train=train, test=test)
        said.append(held_out(problem, fold, prepared, learners.PLAIN_FOREST))
    return said


def held_out(problem: Problem, fold: Fold, prepared: Prepared, name: str) -> Floats:
    said = problem.start[fold.test] + learners.say(learners.fit(name, prepared), prepared.test)
    return np.maximum(said, 0) if problem.is_site else said


def by_fold(problem: Problem, every_row: Floats) -> Said:
    return [every_row[fold.test] for fold in problem.folds]
