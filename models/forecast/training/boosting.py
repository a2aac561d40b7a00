"""Fit one scikit-learn AdaBoost ensemble and export it, with the rows drawn for each tree."""

import hashlib
import threading
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from cachetools import LRUCache, cached
from sklearn import config_context
from sklearn.ensemble import AdaBoostRegressor
from sklearn.tree import DecisionTreeRegressor

from models.arrays import Floats, Ints
from models.forecast.evaluator import forest_of
from models.forecast.trees import NONE, Ensemble, Tree

LEARNING_RATE = 0.1
_TREE_SETTINGS = tuple(DecisionTreeRegressor().get_params())
_BYTES_IN_MEMORY = 100_000_000  # for the fits used last, in each process


@dataclass(frozen=True)
class Shape:
    """The size of an ensemble and of its trees."""

    trees: int = 3
    depth: int = 3
    inputs_per_split: float = 1.0
    leaf_share: float = 0.025  # of the rows, at least
    leaf_draws: int = 5  # at least


SHALLOW = Shape()
DEEP = Shape(depth=4, inputs_per_split=0.7, leaf_draws=3)  # for a strong signal


class RecordingTree(DecisionTreeRegressor):  # type: ignore[misc]
    """A tree whose last input column is a row number, which it notes and does not learn from.

    AdaBoostRegressor fits each tree on a bootstrap sample that it does not keep.
    """

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the settings. scikit-learn would inspect the signature four times a tree."""
        return {name: getattr(self, name) for name in _TREE_SETTINGS}

    def fit(self, X: Floats, y: Floats) -> Self:
        self.drawn_ = X[:, -1].astype(np.int32)
        super().fit(np.asarray(X[:, :-1], np.float32, order="C"), y, check_input=False)
        return self

    def predict(self, X: Floats) -> Any:
        return super().predict(np.asarray(X[:, :-1], np.float32, order="C"), check_input=False)


def boost(
    rows: Floats, departure: Floats, weight: Floats, seed: int, shape: Shape = SHALLOW
) -> AdaBoostRegressor:
    """Fit an ensemble to the `departure` of each row from its starting point."""
    of_tree = {
        "max_depth": shape.depth,
        "max_features": shape.inputs_per_split,
        "min_samples_leaf": max(shape.leaf_draws, int(shape.leaf_share * len(rows))),
    }
    of_booster = {"n_estimators": shape.trees, "learning_rate": LEARNING_RATE, "random_state": seed}
    return _fit(np.column_stack([rows, departure, weight]), of_tree, of_booster)


def _digest(table: Floats, *settings: object) -> tuple[str, bytes]:
    return repr((table.shape, settings)), hashlib.sha256(table.tobytes()).digest()


def _size_of(booster: AdaBoostRegressor) -> int:
    return sum(4_000 + tree.drawn_.nbytes for tree in booster.estimators_)


@cached(LRUCache(_BYTES_IN_MEMORY, _size_of), key=_digest, lock=threading.Lock())
def _fit(table: Floats, of_tree: dict[str, Any], of_booster: dict[str, Any]) -> AdaBoostRegressor:
    """Fit one AdaBoost regressor. `table` ends with the outcome and the weight.

    Fits are kept, because training again and each replay in a study repeat most of them.
    """
    booster = AdaBoostRegressor(RecordingTree(**of_tree), **of_booster)
    numbered = np.column_stack([table[:, :-2], np.arange(len(table))])
    # A training makes hundreds of small fits, and checking the arguments costs more than fitting.
    with config_context(skip_parameter_validation=True, assume_finite=True):
        return booster.fit(numbered, table[:, -2].copy(), table[:, -1].copy())


def export(booster: AdaBoostRegressor, columns: Ints, rows: Ints, total: int) -> tuple[Tree, ...]:
    """Return a booster's trees as flat arrays.

    `columns` and `rows` say where the fitted data lie in a table of `total` rows.
    """
    # Early stopping pads the weights, and can leave a single tree whose weight is zero.
    weights = booster.estimator_weights_ if len(booster.estimators_) > 1 else [1.0]
    trees = []
    for fitted, weight in zip(booster.estimators_, weights, strict=False):
        nodes = fitted.tree_
        split = nodes.children_left != NONE
        trees.append(
            Tree(
                column=np.where(split, columns[np.maximum(nodes.feature, 0)], NONE),
                threshold=np.where(split, nodes.threshold, 0.0),
                left=nodes.children_left.astype(np.int64),
                right=nodes.children_right.astype(np.int64),
                mean=nodes.value[:, 0, 0].copy(),
                draws=np.bincount(rows[fitted.drawn_], minlength=total),
                weight=float(weight),
            )
        )
    return tuple(trees)


def rounded(log_values: Floats) -> Floats:
    """Round log values, so that a fit is the same in any unit.

    Their last bits would be enough to break a tie another way.
    """
    return log_values.round(6)


def predict_steps(ensemble: Ensemble, rows: Floats) -> Floats:
    forest = forest_of([ensemble])
    return forest.departures(forest.reach(rows))[:, 0]
