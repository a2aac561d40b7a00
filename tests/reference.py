"""The same forecasts computed slowly, by scikit-learn and by brute force."""

from contextlib import contextmanager
from copy import deepcopy
from itertools import permutations
from unittest.mock import patch

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.inspection import partial_dependence
from sklearn.tree import DecisionTreeRegressor

from models.forecast.inputs import all_inputs, calendar_inputs
from models.forecast.training import boosting


@contextmanager
def recording_boosters():
    """Yields each fitted AdaBoostRegressor and its columns, by its first tree's node means."""
    boosters, real_export = {}, boosting.export

    def export(booster, columns, rows, total):
        trees = real_export(booster, columns, rows, total)
        boosters[trees[0].mean.tobytes()] = booster, columns
        return trees

    with patch.object(boosting, "export", export):
        yield boosters


def _plain(booster):
    """The same fitted ensemble with stock trees, and so without the column of row numbers."""
    booster = deepcopy(booster)
    booster.n_features_in_ -= 1
    for tree in booster.estimators_:
        tree.__class__ = DecisionTreeRegressor
    return booster


def deepest_step(meta_ensemble, rows):
    """The furthest that an ensemble may pull each row down: without limit within experience."""
    scale, log_value, day = meta_ensemble.scale, rows[:, 0], np.rint(rows[:, 7]).astype(int)
    beyond = np.abs(log_value - np.clip(log_value, *scale.experience))
    novelty = np.clip((beyond - np.log10(1.5)) / (1 - np.log10(1.5)), 0, 1)
    if scale.unseen_season is not None:
        novelty = np.maximum(novelty, scale.unseen_season[day])
    return np.divide(-0.12, novelty, out=np.full(len(rows), -np.inf), where=novelty > 0)


class ScikitMetaEnsemble(RegressorMixin, BaseEstimator):
    """A forecaster's weighted average, for rows with no missing value."""

    def __init__(self, meta_ensemble, boosters, record):
        self.meta_ensemble, self.boosters, self.record = meta_ensemble, boosters, record
        target = meta_ensemble.variables[0]
        every = (*all_inputs(record, target), *calendar_inputs(target))
        place = {item: column for column, item in enumerate(meta_ensemble.inputs)}
        self.parts_ = []
        for member in meta_ensemble.members:
            booster, columns = boosters[member.ensemble.trees[0].mean.tobytes()]
            # An input that no rule reads is not in the model, so any column can stand for it.
            own = [place.get(every[column], 0) for column in columns]
            self.parts_.append((member, _plain(booster), own))

    def fit(self, X, y):
        raise NotImplementedError

    def predict(self, X):
        deepest = deepest_step(self.meta_ensemble, X)
        step = sum(
            member.weight * np.maximum(booster.predict(X[:, columns]), deepest)
            for member, booster, columns in self.parts_
        )
        return X[:, 0] + (1 - self.meta_ensemble.naive_share) * step


class _WithOneVariable(RegressorMixin, BaseEstimator):
    """Takes a last column that says which row of `swept` supplies one variable's inputs."""

    def __init__(self, inner, swept, own):
        self.inner, self.swept, self.own, self.fitted_ = inner, swept, own, True

    def fit(self, X, y):
        raise NotImplementedError

    def predict(self, X):
        return self.inner.predict(np.where(self.own, self.swept[X[:, -1].astype(int)], X[:, :-1]))


def scikit_dependence(reference, typical, swept, own):
    table = np.column_stack([typical, np.zeros(len(typical))])
    last = typical.shape[1]
    grid = {last: np.arange(len(swept), dtype=float)}
    model = _WithOneVariable(reference, swept, own)
    return partial_dependence(model, table, [last], custom_values=grid, method="brute").average[0]


def shapley_by_orders(worth, players):
    """The definition itself: each player's mean gain over every order of joining."""
    gains = np.zeros(players)
    orders = list(permutations(range(players)))
    for order in orders:
        joined = 0
        for player in order:
            gains[player] += worth[joined | 1 << player] - worth[joined]
            joined |= 1 << player
    return gains / len(orders)
