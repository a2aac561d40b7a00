"""Fit one scikit-learn AdaBoost ensemble and export it, with the rows drawn for each tree."""

import hashlib
import threading
from typing import Any, Self

import numpy as np
from cachetools import LRUCache, cached
from sklearn import config_context
from sklearn.ensemble import AdaBoostRegressor
from sklearn.tree import DecisionTreeRegressor

from models.arrays import Floats, Ints
from models.forecast.evaluator import forest_of
from models.forecast.trees import NONE, Ensemble, Tree

TREES = 3
DEPTH = 3
GREEDY_DEPTH = 4
LEARNING_RATE = 0.1
INPUTS_PER_SPLIT = 0.6
GREEDY_INPUTS_PER_SPLIT = 0.7
LEAF_SHARE = 0.025
LEAF_DRAWS = 3
_BYTES_IN_MEMORY = 100_000_000  # for the fits used last, in each process


class RecordingTree(DecisionTreeRegressor):  # type: ignore[misc]
    """A tree whose last input column is a row number, which it notes and does not learn from.

    AdaBoostRegressor fits each tree on a bootstrap sample that it does not keep.
    """

    def fit(self, X: Floats, y: Floats) -> Self:
        self.drawn_ = X[:, -1].astype(np.int32)
        super().fit(np.asarray(X[:, :-1], np.float32, order="C"), y, check_input=False)
        return self

    def predict(self, X: Floats) -> Any:
        return super().predict(np.asarray(X[:, :-1], np.float32, order="C"), check_input=False)


def boost(
    rows: Floats,
    departure: Floats,
    weight: Floats,
    seed: int,
    depth: int = DEPTH,
    greedy: bool = False,
) -> AdaBoostRegressor:
    """Splits that see only some inputs fit less noise. `greedy` ones find a strong signal."""
    of_tree = {
        "max_depth": depth,
        "max_features": GREEDY_INPUTS_PER_SPLIT if greedy else INPUTS_PER_SPLIT,
        "min_samples_leaf": max(LEAF_DRAWS, int(LEAF_SHARE * len(rows))),
    }
    of_booster = {"n_estimators": TREES, "learning_rate": LEARNING_RATE, "random_state": seed}
    return _fit(np.column_stack([rows, departure, weight]), of_tree, of_booster)


def _digest(table: Floats, *settings: object) -> tuple[str, bytes]:
    return repr((table.shape, settings)), hashlib.sha256(table.tobytes()).digest()


def _size_of(booster: AdaBoostRegressor) -> int:
    return sum(4_000 + tree.drawn_.nbytes for tree in booster.estimators_)


@cached(LRUCache(_BYTES_IN_MEMORY, _size_of), key=_digest, lock=threading.Lock())
def _fit(table: Floats, of_tree: dict[str, Any], of_booster: dict[str, Any]) -> AdaBoostRegressor:
    """`table` ends with the outcome and the weight.

    Fits are kept, because training again and each replay in a study repeat most of them.
    """
    booster = AdaBoostRegressor(RecordingTree(**of_tree), **of_booster)
    numbered = np.column_stack([table[:, :-2], np.arange(len(table))])
    # A training makes hundreds of small fits, and checking the arguments costs more than fitting.
    with config_context(skip_parameter_validation=True, assume_finite=True):
        return booster.fit(numbered, table[:, -2].copy(), table[:, -1].copy())


def export(booster: AdaBoostRegressor, columns: Ints, rows: Ints, total: int) -> tuple[Tree, ...]:
    """`columns` and `rows` say where the fitted data lie in a table of `total` rows."""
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
    """Another unit changes their last bits, and that would be enough to break a tie another way."""
    return log_values.round(6)


def predict_steps(ensemble: Ensemble, rows: Floats) -> Floats:
    forest = forest_of([ensemble])
    return forest.departures(forest.reach(rows))[:, 0]
