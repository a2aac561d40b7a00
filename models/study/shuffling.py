"""A forest's predictions with one variable shuffled, without predicting everything again.

A row can reach another leaf only in the trees whose path for it splits on that variable, and only
from the first such split down. So just those stretches are walked, for all repeats at once.
"""

from typing import Any

import numpy as np

from models.arrays import Floats, Ints

_WALKS_AT_ONCE = 50_000  # few enough to stay in the processor's cache
_STEPS_BETWEEN_SWEEPS = 2


class Shuffler:
    """For a fitted scikit-learn forest. `variable_of` numbers the variable of each column."""

    def __init__(self, forest: Any, rows: Floats, variable_of: Ints) -> None:
        trees = [each.tree_ for each in forest.estimators_]
        sizes = np.array([tree.node_count for tree in trees])
        roots = np.cumsum(sizes) - sizes
        children = np.concatenate([np.c_[t.children_left, t.children_right] for t in trees])
        self._splits = children[:, 0] >= 0
        # A leaf leads to itself, so a walk may overshoot.
        own = np.arange(len(children))[:, None]
        shifted = children + np.repeat(roots, sizes)[:, None]
        self._children = np.where(self._splits[:, None], shifted, own).ravel()
        self._column = np.maximum(np.concatenate([tree.feature for tree in trees]), 0)
        self._threshold = np.concatenate([tree.threshold for tree in trees])
        # A classifier's last value is the share of the upper class.
        self._value = np.concatenate([tree.value[:, 0, -1] for tree in trees]) / len(trees)
        self._rows = np.ascontiguousarray(rows, np.float32)  # as scikit-learn compares them
        self._variable_of = variable_of

        self._row = np.tile(np.arange(len(rows)), len(trees))
        leaves, self._variable, self._walk, self._node = self._trace(np.repeat(roots, len(rows)))
        self._reached = self._value[leaves]
        self.said = self._reached.reshape(len(trees), -1).sum(axis=0)

    def shuffled(self, variable: int, donors: Ints) -> Floats:
        """[repeats, rows]: the predictions when each row takes its donor's value."""
        span = slice(*np.searchsorted(self._variable, [variable, variable + 1]))
        walks, nodes = self._walk[span], self._node[span]
        row, (count, width) = self._row[walks], self._rows.shape
        columns = np.flatnonzero(self._variable_of == variable)
        others = self.said - np.bincount(row, self._reached[walks], count)
        if not len(walks):
            return np.tile(others, (len(donors), 1))
        # Only the rows that meet the variable are copied, which matters in a wide table.
        met, place = np.unique(row, return_inverse=True)
        said = []
        at_once = max(_WALKS_AT_ONCE // max(len(walks), len(met) * width // 16), 1)
        for first in range(0, len(donors), at_once):
            some = donors[first : first + at_once]
            table = np.tile(self._rows[met], (len(some), 1))
            table[:, columns] = self._rows[:, columns][some[:, met].ravel()]
            repeat = np.arange(len(some))[:, None]
            offset = ((repeat * len(met) + place) * width).ravel()
            values = self._value[self._descend(table.ravel(), offset, np.tile(nodes, len(some)))]
            sums = np.bincount((repeat * count + row).ravel(), values, len(some) * count)
            said.append(others + sums.reshape(len(some), count))
        return np.concatenate(said)

    def _step(self, table: Any, offset: Ints, node: Ints) -> Ints:
        right = table.take(offset + self._column.take(node)) > self._threshold.take(node)
        return self._children.take(2 * node + right)

    def _descend(self, table: Any, offset: Ints, node: Ints) -> Ints:
        leaves, walking = node.copy(), np.arange(len(node))
        while len(walking):
            for _ in range(_STEPS_BETWEEN_SWEEPS):
                node = self._step(table, offset, node)
            leaves[walking] = node
            going = np.flatnonzero(self._splits.take(node))
            walking, offset, node = walking.take(going), offset.take(going), node.take(going)
        return leaves

    def _trace(self, roots: Ints) -> tuple[Ints, Ints, Ints, Ints]:
        """Each walk's leaf. Then, in order of variable, every walk's first split on each."""
        leaves, walking = roots.copy(), np.arange(len(roots))
        walks, nodes = [], []
        while len(walking):
            walking = walking[self._splits[leaves[walking]]]
            walks.append(walking)
            nodes.append(leaves[walking])
            offset = self._row[walking] * self._rows.shape[1]
            leaves[walking] = self._step(self._rows.ravel(), offset, nodes[-1])
        walk, node = np.concatenate(walks), np.concatenate(nodes)
        variable = self._variable_of[self._column[node]]
        first = np.unique(variable * len(roots) + walk, return_index=True)[1]
        return leaves, variable[first], walk[first], node[first]
