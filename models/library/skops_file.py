"""Read fitted AdaBoostRegressors from a skops file.

Only the types that such an ensemble is made of are loaded. Nothing loaded is ever asked to
predict: its arrays are copied out and checked.
"""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

import numpy as np
import orjson

from models.errors import BloomwheelError
from models.forecast.trees import NONE, Tree
from models.library.checks import MAX_DEPTH, check_tree, checked_name
from models.library.uploaded import Fitted

MAX_BYTES = 20_000_000  # packed or unpacked
MAX_ENSEMBLES, MAX_TREES, MAX_ARCS, MAX_FEATURES = 8, 100, 3_000, 60
_TREE = "sklearn.tree._tree.Tree"
_TYPES = {
    _TREE,
    "sklearn.ensemble._weight_boosting.AdaBoostRegressor",
    "sklearn.tree._classes.DecisionTreeRegressor",
    "numpy.random.mtrand.RandomState",
    *(f"builtins.{name}" for name in ("dict", "list", "tuple", "str", "int")),
    *(f"numpy.{name}" for name in ("ndarray", "int32", "int64", "float32", "float64")),
}
_WANTED = "Save a fitted AdaBoostRegressor of trees, or a list or dict of them, with skops.io.dump."


def read_ensembles(content: bytes, name: str) -> list[Fitted]:
    """Read the ensembles in a skops file.

    A dict's keys name its ensembles. Others are called `name`, numbered if there are several.
    """
    try:
        _require_known_types(content)
        from skops.io import loads

        loaded = loads(content, trusted=[_TREE])
        if isinstance(loaded, list | tuple):
            loaded = {f"{name} {place}": each for place, each in enumerate(loaded, 1)}
        named = loaded if isinstance(loaded, dict) else {name: loaded}
        if not 0 < len(named) <= MAX_ENSEMBLES:
            raise BloomwheelError(f"A file may hold 1 to {MAX_ENSEMBLES} ensembles. {_WANTED}")
        return [_fitted(checked_name(str(key)), booster) for key, booster in named.items()]
    except BloomwheelError:
        raise
    except Exception as error:  # skops and NumPy raise all kinds on a damaged file
        raise BloomwheelError(f"This is not a readable skops file. {_WANTED}") from error


def _require_known_types(content: bytes) -> None:
    too_large = f"This file is too large: a skops file may hold {MAX_BYTES // 10**6} MB, unpacked."
    if len(content) > MAX_BYTES:
        raise BloomwheelError(too_large)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
            raise BloomwheelError(too_large)
        schema = orjson.loads(archive.read("schema.json"))
    if strangers := sorted(set(_types_in(schema)) - _TYPES):
        raise BloomwheelError(
            f"This file holds a {strangers[0]:.100}, which Bloomwheel does not load. {_WANTED}"
        )


def _types_in(node: object) -> Iterator[str]:
    if isinstance(node, dict) and "__loader__" in node:
        yield f"{node.get('__module__')}.{node.get('__class__')}"
    if isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _types_in(child)


def _fitted(name: str, booster: Any) -> Fitted:
    if type(booster).__name__ != "AdaBoostRegressor" or not getattr(booster, "estimators_", None):
        raise BloomwheelError(f'"{name}" is not a fitted AdaBoostRegressor. {_WANTED}')
    count, nodes = int(booster.n_features_in_), [each.tree_ for each in booster.estimators_]
    if (
        len(nodes) > MAX_TREES
        or count > MAX_FEATURES
        or sum(n.node_count for n in nodes) > MAX_ARCS
    ):
        raise BloomwheelError(
            f'"{name}" is too large for the wheel, which takes {MAX_TREES} trees of depth '
            f"{MAX_DEPTH}, {MAX_ARCS:,} nodes and {MAX_FEATURES} features. Fit a smaller one."
        )
    # Early stopping pads the weights, and can leave a single tree whose weight is zero.
    weights = booster.estimator_weights_[: len(nodes)] if len(nodes) > 1 else [1.0]
    try:
        trees = tuple(
            _tree(each, weight, count) for each, weight in zip(nodes, weights, strict=True)
        )
    except ValueError as error:
        raise BloomwheelError(f'"{name}" cannot be used: {error}.') from error
    names = getattr(booster, "feature_names_in_", None)
    features = None if names is None else tuple(map(str, names))
    if features is not None and len(features) != count:
        raise BloomwheelError(f'"{name}" cannot be used: its feature names do not match its trees.')
    return Fitted(name, features, count, trees)


def _tree(nodes: Any, weight: float, features: int) -> Tree:
    # scikit-learn takes the count from the file on trust, and would read past its array.
    if not 0 < nodes.node_count <= nodes.capacity or nodes.n_outputs != 1:
        raise ValueError("a tree's count of nodes or outputs is wrong")
    split = nodes.children_left != NONE
    tree = Tree(
        column=np.where(split, nodes.feature, NONE).astype(np.int64),
        threshold=np.where(split, nodes.threshold, 0.0),
        left=nodes.children_left.astype(np.int64),
        right=nodes.children_right.astype(np.int64),
        mean=nodes.value[:, 0, 0].copy(),
        draws=np.zeros(0, np.int64),
        weight=float(weight),
    )
    check_tree(tree, features)
    return tree
