"""Mean decrease in accuracy on held-out rows, plain and conditional."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.tree import DecisionTreeRegressor

from models.arrays import Flags, Floats, Ints
from models.json_keys import json_keys
from models.study.prediction import learners
from models.study.prediction.shuffling import Shuffler
from models.study.problems.problem import Fold, PreparedInputs, Problem, prepare
from models.study.progress import Progress, stage, with_progress

CONDITIONED = 40  # how many of the leading variables get a conditional figure
CORRELATED_FROM = 0.2
_PARTNERS = 5
_HELD_OUT_IN_A_STRATUM = 4
_SHUFFLED_ROWS = 4_000  # over all repeats of one split
_FEWEST_REPEATS, _MOST_REPEATS = 5, 30


@json_keys("variable mda mda_sd cmda cmda_sd")
@dataclass(frozen=True)
class Importance:
    """The fall in accuracy, R² or skill, with its standard deviation over the splits."""

    variable: str
    mda: float
    mda_sd: float
    cmda: float  # NaN beyond the leading variables
    cmda_sd: float


class _Split:
    def __init__(self, problem: Problem, fold: Fold, variable_of: Ints) -> None:
        self.problem, self.fold = problem, fold
        self.prepared = prepare(problem, fold)
        self.variable_of = variable_of[self.prepared.columns]
        forest = learners.fit(learners.PLAIN_FOREST, self.prepared)
        self.shuffler = Shuffler(forest, self.prepared.test, self.variable_of)
        self.ranks = _standard_ranks(self.prepared.train)
        self.unit = 1.0 if problem.classes else problem.baseline_error(problem.tested)

    def decrease(self, variable: int, conditional: bool, rng: np.random.Generator) -> float:
        own = self.variable_of == variable
        if not own.any():
            return 0.0
        count = len(self.fold.test)
        strata = _strata(self.prepared, self.ranks, own) if conditional else np.zeros(count, int)
        repeats = int(np.clip(_SHUFFLED_ROWS // count, _FEWEST_REPEATS, _MOST_REPEATS))
        donors = donors_within(strata, repeats, rng)
        shuffled = self.shuffler.shuffled(variable, donors)
        return (self._loss(shuffled) - self._loss(self.shuffler.predicted)) / self.unit

    def _loss(self, predicted: Floats) -> float:
        truth = self.problem.outcome[self.fold.test] - self.problem.start[self.fold.test]
        if self.problem.classes:
            # Rounded, so that the order of a sum cannot decide a tied vote.
            return float(np.mean((predicted.round(9) >= 0.5) != truth))
        return float(np.mean((predicted - truth) ** 2))


def importances(problem: Problem, progress: Progress) -> list[Importance]:
    """Of every variable to a random forest, largest first."""
    variable_of, names = pd.factorize(np.array(problem.variables))
    rng = np.random.default_rng(0)
    splits, plain = [], []
    for fold in with_progress(problem.splits, stage(progress, 0, 0.8)):
        splits.append(_Split(problem, fold, variable_of))
        plain.append([splits[-1].decrease(each, False, rng) for each in range(len(names))])
    weights = [len(split.fold.test) for split in splits]

    def summary(values: Floats) -> tuple[float, float]:
        spread = values.std(ddof=1) if len(values) > 1 else np.nan
        return float(np.average(values, weights=weights)), float(spread)

    mda = [summary(values) for values in np.array(plain).T]
    order = sorted(range(len(names)), key=lambda each: -mda[each][0])
    cmda = {
        each: summary(np.array([split.decrease(each, True, rng) for split in splits]))
        for each in with_progress(order[:CONDITIONED], stage(progress, 0.8, 1))
    }
    found = []
    for each in order:
        mean, spread = mda[each]
        conditional_mean, conditional_spread = cmda.get(each, (np.nan, np.nan))
        found.append(
            Importance(str(names[each]), mean, spread, conditional_mean, conditional_spread)
        )
    return found


def donors_within(strata: Ints, repeats: int, rng: np.random.Generator) -> Ints:
    """[repeats, rows]: random permutations that keep every row inside its stratum."""
    donors = np.empty((repeats, len(strata)), np.int64)
    drawn = np.argsort(strata + rng.random(donors.shape), axis=1)
    donors[:, np.argsort(strata, kind="stable")] = drawn
    return donors


def _standard_ranks(rows: Floats) -> Floats:
    ranks = rankdata(rows, axis=0)
    return ((ranks - ranks.mean(axis=0)) / np.maximum(ranks.std(axis=0), 1e-9)).astype(np.float32)


def _strata(prepared: PreparedInputs, ranks: Floats, own: Flags) -> Ints:
    """The leaves of a tree that tells the variable from those correlated with it."""
    correlation = np.abs(ranks[:, own].T @ ranks).max(axis=0) / len(ranks)
    correlation[own] = 0
    partners = np.argsort(-correlation, kind="stable")[:_PARTNERS]
    partners = partners[correlation[partners] >= CORRELATED_FROM]
    if not len(partners):
        return np.zeros(len(prepared.test), np.int64)
    leaf = np.ceil(_HELD_OUT_IN_A_STRATUM * len(ranks) / len(prepared.test))
    tree = DecisionTreeRegressor(min_samples_leaf=int(leaf), random_state=0)
    return tree.fit(prepared.train[:, partners], ranks[:, own]).apply(prepared.test[:, partners])
