"""Mean decrease in accuracy on held-out rows, plain and conditional."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.tree import DecisionTreeRegressor

from models.arrays import Flags, Floats, Ints
from models.progress import Progress, stage, with_progress
from models.study.chance import gain_of, matters
from models.study.prediction import learners
from models.study.prediction.metrics import losses
from models.study.prediction.shuffling import Shuffler
from models.study.problems.problem import Fold, PreparedInputs, Problem, prepare

CONDITIONED = 40  # how many of the leading variables get a conditional figure
CORRELATED_FROM = 0.2
_PARTNERS = 5
_HELD_OUT_IN_A_STRATUM = 4
_SHUFFLED_ROWS = 4_000  # over all repeats of one split
_FEWEST_REPEATS, _MOST_REPEATS = 5, 30


@dataclass(frozen=True)
class Importance:
    """The fall in accuracy, R² or skill, with its standard deviation over the splits."""

    variable: str
    mda: float
    mda_sd: float
    cmda: float  # NaN beyond the leading variables
    cmda_sd: float
    beats_chance: bool
    own_part_beats_chance: bool


class _Split:
    def __init__(self, problem: Problem, fold: Fold, variable_of: Ints) -> None:
        self.problem, self.fold = problem, fold
        self.prepared = prepare(problem, fold)
        self.variable_of = variable_of[self.prepared.columns]
        forest = learners.fit(learners.PLAIN_FOREST, self.prepared)
        self.shuffler = Shuffler(forest, self.prepared.test, self.variable_of)
        self.ranks = _standard_ranks(self.prepared.train)
        self.losses = self._losses(self.shuffler.predicted)

    def decrease(self, variable: int, conditional: bool, rng: np.random.Generator) -> Floats:
        """Return the loss from shuffling a variable, for each row that is held out."""
        own, count = self.variable_of == variable, len(self.fold.test)
        if not own.any():
            return np.zeros(count)
        strata = _strata(self.prepared, self.ranks, own) if conditional else np.zeros(count, int)
        repeats = int(np.clip(_SHUFFLED_ROWS // count, _FEWEST_REPEATS, _MOST_REPEATS))
        donors = donors_within(strata, repeats, rng)
        shuffled = self.shuffler.shuffled(variable, donors)
        return self._losses(shuffled).mean(axis=0) - self.losses

    def _losses(self, predicted: Floats) -> Floats:
        rows = self.fold.test
        return losses(self.problem, rows, self.problem.start[rows] + predicted)


def importances(problem: Problem, progress: Progress) -> list[Importance]:
    """Return the importance of every variable to a random forest, largest first."""
    variable_of, names = pd.factorize(np.array(problem.variables))
    rng = np.random.default_rng(0)
    splits = []
    plain: list[list[Floats]] = [[] for _ in names]
    for fold in with_progress(problem.splits, stage(progress, 0, 0.8)):
        splits.append(_Split(problem, fold, variable_of))
        for each, decreases in enumerate(plain):
            decreases.append(splits[-1].decrease(each, False, rng))
    order = sorted(range(len(names)), key=lambda each: -np.concatenate(plain[each]).mean())
    conditional = {
        each: [split.decrease(each, True, rng) for split in splits]
        for each in with_progress(order[:CONDITIONED], stage(progress, 0.8, 1))
    }
    blocks = problem.blocks[np.concatenate([fold.test for fold in problem.splits])]

    def summary(decreases: list[Floats]) -> tuple[float, float]:
        spread = np.std([each.mean() for each in decreases], ddof=1) if len(splits) > 1 else np.nan
        return float(np.concatenate(decreases).mean()), float(spread)

    def is_real(decreases: list[Floats]) -> bool:
        return matters(gain_of(np.concatenate(decreases), blocks, len(names)))

    found = []
    for each in order:
        own = conditional.get(each)
        mda, cmda = summary(plain[each]), summary(own) if own else (np.nan, np.nan)
        real = bool(own) and is_real(plain[each])
        own_part = own is not None and real and is_real(own)
        found.append(Importance(str(names[each]), *mda, *cmda, real, own_part))
    return found


def donors_within(strata: Ints, repeats: int, rng: np.random.Generator) -> Ints:
    """Return random permutations, as [repeats, rows], that keep every row inside its stratum."""
    donors = np.empty((repeats, len(strata)), np.int64)
    drawn = np.argsort(strata + rng.random(donors.shape), axis=1)
    donors[:, np.argsort(strata, kind="stable")] = drawn
    return donors


def _standard_ranks(rows: Floats) -> Floats:
    ranks = rankdata(rows, axis=0)
    return ((ranks - ranks.mean(axis=0)) / np.maximum(ranks.std(axis=0), 1e-9)).astype(np.float32)


def _strata(prepared: PreparedInputs, ranks: Floats, own: Flags) -> Ints:
    """Return the leaves of a tree that tells the variable from those correlated with it."""
    correlation = np.abs(ranks[:, own].T @ ranks).max(axis=0) / len(ranks)
    correlation[own] = 0
    partners = np.argsort(-correlation, kind="stable")[:_PARTNERS]
    partners = partners[correlation[partners] >= CORRELATED_FROM]
    if not len(partners):
        return np.zeros(len(prepared.test), np.int64)
    leaf = np.ceil(_HELD_OUT_IN_A_STRATUM * len(ranks) / len(prepared.test))
    tree = DecisionTreeRegressor(min_samples_leaf=int(leaf), random_state=0)
    return tree.fit(prepared.train[:, partners], ranks[:, own]).apply(prepared.test[:, partners])
