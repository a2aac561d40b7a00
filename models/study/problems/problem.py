"""An outcome to predict, and the folds that every method is judged on."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from sklearn.feature_selection import r_regression
from sklearn.impute import SimpleImputer

from models.arrays import Floats, Ints

MIN_IN_A_CLASS = 5
# A site has up to hundreds of inputs for a few hundred days.
SCREENED = 30
_CLIPPED = 0.01


@dataclass(frozen=True, eq=False)
class Fold:
    train: Ints
    test: Ints
    y_train: Floats  # the outcomes of `train`, as they were known when it was fitted
    cutoff: int = 0  # at a site, the first day that the fold knows nothing about


@dataclass(frozen=True, eq=False)
class Problem:
    outcome_name: str
    columns: list[str]
    variables: list[str]  # for each column. The columns of one variable are shuffled together.
    labels: list[str]  # for each row
    rows: Floats  # NaN where missing
    outcome: Floats  # 0 or 1 for classes
    classes: bool
    folds: list[Fold]
    splits: list[Fold]  # folds that hold out enough rows to shuffle
    about: str
    blocks: Ints  # for each row. Rows that share a number are one piece of evidence.
    start: Floats  # amounts are learned as departures from this
    naive: Floats | None = None  # only a site has one
    spared: tuple[int, ...] = ()  # columns that a site's screening never drops
    offset: float = 1.0  # of a site's log values
    revised: Floats | None = None  # a site's rows after exclusions and corrections, to learn from

    @property
    def is_site(self) -> bool:
        return self.naive is not None

    @property
    def leaves_one_out(self) -> bool:
        """Its folds are then too small to score one by one."""
        return self.folds is not self.splits

    @property
    def tested(self) -> Ints:
        return np.concatenate([fold.test for fold in self.folds])

    @property
    def whole(self) -> Fold:
        """For describing a model, never for scoring one."""
        known = np.flatnonzero(~np.isnan(self.outcome))
        return Fold(known, known, self.outcome[known])

    def with_inputs(self, change: Callable[[Floats], Floats]) -> Problem:
        revised = None if self.revised is None else change(self.revised)
        return replace(self, rows=change(self.rows), revised=revised)

    def no_model(self, rows: Ints) -> Floats:
        """Return what would be predicted with no model: the mean, or at a site no change."""
        if self.naive is None:
            return np.full(len(rows), self.outcome[rows].mean())
        return self.naive[rows]

    def baseline_error(self, rows: Ints) -> float:
        """Return the mean squared error of having no model."""
        return max(float(np.mean((self.outcome[rows] - self.no_model(rows)) ** 2)), 1e-300)


def possible(predicted: Floats, outcome_name: str, y_train: Floats) -> Floats:
    """Keep predictions within what is possible.

    An outcome that is never negative stays so, and a percentage stays within 100.
    """
    is_share = re.search("%|percent|pct", outcome_name, re.IGNORECASE) and y_train.max() <= 100
    return np.clip(predicted, 0 if y_train.min() >= 0 else -np.inf, 100 if is_share else np.inf)


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """All that a model is given to learn from."""

    train: Floats
    y_train: Floats  # departures from the start
    classes: bool
    is_site: bool  # a noisy outcome, in order of time


@dataclass(frozen=True, eq=False)
class PreparedInputs(TrainingSet):
    """A fold's rows, filled in and screened by its training rows alone."""

    columns: Ints
    fill: Floats
    test: Floats


def prepare(
    problem: Problem, fold: Fold, allowed: Ints | None = None, screen: bool = True
) -> PreparedInputs:
    columns = np.arange(len(problem.columns)) if allowed is None else allowed
    imputer = SimpleImputer(strategy="median", keep_empty_features=True)
    training_rows = problem.rows if problem.revised is None else problem.revised
    train = imputer.fit_transform(training_rows[np.ix_(fold.train, columns)])
    test = imputer.transform(problem.rows[np.ix_(fold.test, columns)])
    y_train = fold.y_train - problem.start[fold.train]
    spared = np.isin(columns, problem.spared)
    if problem.is_site:
        # One flood or one faulty reading would otherwise throw every model that is not a tree.
        low, high = np.quantile(train, [_CLIPPED, 1 - _CLIPPED], axis=0)
        train, test = (np.where(spared, part, np.clip(part, low, high)) for part in (train, test))
    kept = np.flatnonzero(np.ptp(train, axis=0) > 1e-9 * np.abs(train).max(axis=0))
    if not len(kept):
        kept = np.arange(1)
    elif problem.is_site and screen:
        strength = np.where(spared[kept], np.inf, np.abs(r_regression(train[:, kept], y_train)))
        kept = np.sort(kept[np.argsort(-strength, kind="stable")[: spared[kept].sum() + SCREENED]])
    return PreparedInputs(
        train=train[:, kept],
        y_train=y_train,
        classes=problem.classes,
        is_site=problem.is_site,
        columns=columns[kept],
        fill=imputer.statistics_[kept],
        test=test[:, kept],
    )
