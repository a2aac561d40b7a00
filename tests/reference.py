"""The same forecasts computed slowly, by scikit-learn and by brute force."""

from contextlib import contextmanager
from copy import deepcopy
from itertools import permutations
from unittest.mock import patch

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.inspection import partial_dependence
from sklearn.tree import DecisionTreeRegressor

from models.forecast.inputs import all_inputs
from models.forecast.starting_points import starting_log_values
from models.forecast.training import boosting


@contextmanager
def recording_boosters():
    """Yields each fitted AdaBoostRegressor and its columns, by its first tree's node means."""
    boosters = {}

    def export(booster, columns, rows, total):
        trees = boosting.export(booster, columns, rows, total)
        boosters[trees[0].mean.tobytes()] = booster, columns
        return trees

    with patch("models.forecast.training.candidates.export", export):
        yield boosters


def _plain(booster):
    """The same fitted ensemble with stock trees, and so without the column of row numbers."""
    booster = deepcopy(booster)
    booster.n_features_in_ -= 1
    for tree in booster.estimators_:
        tree.__class__ = DecisionTreeRegressor
    return booster


class ScikitMetaEnsemble(RegressorMixin, BaseEstimator):
    """A forecaster's weighted average, for rows with no missing value."""

    def __init__(self, meta_ensemble, boosters, record):
        self.meta_ensemble, self.boosters, self.record = meta_ensemble, boosters, record
        every = all_inputs(record, meta_ensemble.variables[0])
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
        meta_ensemble = self.meta_ensemble
        ensembles = sum(
            member.weight
            * (
                starting_log_values(member.ensemble.recipe.start, meta_ensemble.line, X)
                + booster.predict(X[:, columns])
            )
            for member, booster, columns in self.parts_
        )
        return (
            1 - meta_ensemble.naive_share
        ) * ensembles + meta_ensemble.naive_share * meta_ensemble.naive.predict(X)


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
