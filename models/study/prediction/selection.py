"""A random forest on the variables that beat shuffled copies of themselves (RF-ACE)."""

from typing import Self

import numpy as np
from scipy import stats
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.ensemble import RandomForestRegressor

from models.arrays import Flags, Floats

_ROUNDS = 6
_TREES_A_ROUND = 10
_CONTRAST_QUANTILE = 0.9
_SIGNIFICANCE = 0.05


def beats_shuffled_copies(
    rows: Floats, outcome: Floats, leaf: int, drawn: int | None = None
) -> Flags:
    """Run a paired t-test of each variable's importance against that of the luckier copies."""
    rng, width = np.random.default_rng(0), rows.shape[1]
    margins = np.empty((_ROUNDS, width))
    for seed in range(_ROUNDS):
        forest = RandomForestRegressor(
            _TREES_A_ROUND,
            max_features=1 / 3,
            min_samples_leaf=leaf,
            max_samples=drawn,
            random_state=seed,
        )
        forest.fit(np.hstack([rows, rng.permuted(rows, axis=0)]), outcome)
        real, copies = np.split(forest.feature_importances_, 2)
        margins[seed] = real - np.quantile(copies, _CONTRAST_QUANTILE)
    error = margins.std(axis=0, ddof=1) / np.sqrt(_ROUNDS)
    return margins.mean(axis=0) > stats.t.isf(_SIGNIFICANCE, _ROUNDS - 1) * error


class SelectingForest(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    def __init__(self, forest: RandomForestRegressor) -> None:
        self.forest = forest

    def fit(self, X: Floats, y: Floats) -> Self:
        self.selected_ = beats_shuffled_copies(
            X, y, self.forest.min_samples_leaf, self.forest.max_samples
        )
        # Where none stands out, there is no ground for dropping any.
        self.used_ = self.selected_ if self.selected_.any() else np.ones_like(self.selected_)
        self.forest.fit(X[:, self.used_], y)
        return self

    def predict(self, X: Floats) -> Floats:
        return self.forest.predict(X[:, self.used_])
