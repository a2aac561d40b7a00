"""Checks on what comes from a file, before the evaluator is allowed to walk it."""

import unicodedata

import numpy as np

from models.errors import BloomwheelError
from models.forecast.trees import NONE, Tree

MAX_DEPTH = 6  # the evaluator has 64 bits for a tree's leaves
MAX_NAME = 80


def check_tree(tree: Tree, inputs: int) -> None:
    """Raise ValueError, with the fault, unless the arrays make a tree."""
    nodes = len(tree.column)
    parts = (tree.threshold, tree.left, tree.right, tree.mean)
    if not nodes or any(len(part) != nodes for part in parts):
        raise ValueError("a tree's lists are empty or differ in length")
    if ((tree.column < NONE) | (tree.column >= inputs)).any():
        raise ValueError("a tree splits on an input that does not exist")
    children = np.array([tree.left, tree.right])
    if (children[:, tree.leaves] != NONE).any():
        raise ValueError("a leaf has children")
    children = children[:, tree.splits]
    if ((children < 0) | (children >= nodes)).any():
        raise ValueError("a tree points to a node that does not exist")
    if (children <= tree.splits).any():
        raise ValueError("a tree has a cycle, or a child that comes before its parent")
    if not np.array_equal(np.sort(children, axis=None), np.arange(1, nodes)):
        raise ValueError("a node of a tree has no parent, or has two")
    if nodes >= 2 ** (MAX_DEPTH + 1) or max(map(len, map(tree.path, range(nodes)))) > MAX_DEPTH + 1:
        raise ValueError(f"a tree is more than {MAX_DEPTH} splits deep")
    if not (np.isfinite([*tree.threshold, *tree.mean, tree.weight]).all() and tree.weight > 0):
        raise ValueError("a tree has a weight of zero or less, or a number that is not finite")


def checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME or any(unicodedata.category(c)[0] == "C" for c in name):
        raise BloomwheelError(f"Give it a name of 1 to {MAX_NAME} printable characters.")
    return name
