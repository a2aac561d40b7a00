"""A forest's predictions with one variable shuffled, without predicting everything again.

A row reaches another leaf only where its new value breaks a split on its old path, and only from
the first split on that variable down. So just those stretches are retraced, many repeats at once.
"""

from typing import Any

import numpy as np

from models.arrays import Floats, Ints

_PATHS_AT_ONCE = 30_000  # few enough to stay in the processor's cache
_STEPS_BETWEEN_SWEEPS = 4


class Shuffler:
    """For a fitted scikit-learn forest. `variable_of` numbers the variable of each column."""

    def __init__(self, forest: Any, rows: Floats, variable_of: Ints) -> None:
        trees = [each.tree_ for each in forest.estimators_]
        sizes = np.array([tree.node_count for tree in trees])
        roots = np.cumsum(sizes) - sizes
        children = np.concatenate([np.c_[t.children_left, t.children_right] for t in trees])
        # Nodes have even numbers, so that a node plus 0 or 1 finds its child. A leaf leads to
        # itself, so a descent may overshoot.
        own = np.arange(len(children))[:, None]
        shifted = children + np.repeat(roots, sizes)[:, None]
        self._children = 2 * np.where(children >= 0, shifted, own).ravel()
        self._splits = (children >= 0).ravel()
        self._column = np.maximum(np.concatenate([tree.feature for tree in trees]), 0).repeat(2)
        self._threshold = _rounded_down(np.concatenate([t.threshold for t in trees])).repeat(2)
        # A classifier's last value is the share of the upper class.
        self._value = np.concatenate([t.value[:, 0, -1] for t in trees]).repeat(2) / len(trees)
        self._rows = np.ascontiguousarray(rows, np.float32)  # as scikit-learn compares them
        self._variable_of = variable_of

        # A path is one row's way through one tree.
        self._row = np.tile(np.arange(len(rows)), len(trees))
        leaves, path, branch = self._trace(2 * roots.repeat(len(rows)))
        self._reached = self._value[leaves]
        self.predicted = self._reached.reshape(len(trees), -1).sum(axis=0)

        # Sorted by variable, path and then depth, as scikit-learn numbers parents before children.
        meeting = variable_of[self._column[branch]] * len(leaves) + path
        bits = len(self._column).bit_length()
        packed = np.sort(meeting << bits | branch)
        meeting, branch = packed >> bits, packed & (2**bits - 1)
        is_first = np.diff(meeting, prepend=-1) > 0
        first = np.flatnonzero(is_first)
        self._variable, self._path = np.divmod(meeting[first], len(leaves))
        self._node = branch[first] & ~1
        # The values that keep to the path. Deeper splits are tighter, and are written last.
        which = np.cumsum(is_first) - 1
        bounds = np.tile(np.array([np.inf, -np.inf], np.float32), len(first))
        bounds[2 * which + (branch & 1)] = self._threshold.take(branch)
        self._up_to, self._above = bounds.reshape(-1, 2).T.copy()

    def shuffled(self, variable: int, donors: Ints) -> Floats:
        """Return the predictions when each row takes its donor's value, as [repeats, rows]."""
        span = slice(*np.searchsorted(self._variable, [variable, variable + 1]))
        columns, count = np.flatnonzero(self._variable_of == variable), len(self._rows)
        # Only the rows that meet the variable are copied, which matters in a wide table.
        meets = np.bincount(self._row[self._path[span]], minlength=count) > 0
        met, place = np.flatnonzero(meets), np.cumsum(meets) - 1
        table = self._rows[met, None].repeat(len(donors), axis=1)
        table[..., columns] = self._rows[:, columns][donors.T[met]]
        given = table[..., columns[0]].copy() if len(columns) == 1 else None
        change, at_once = np.zeros(len(met) * len(donors)), _PATHS_AT_ONCE // len(donors) + 1
        for first in range(span.start, span.stop, at_once):
            part = slice(first, min(first + at_once, span.stop))
            paths = self._path[part]
            own = place.take(self._row.take(paths))
            strays = np.ones((len(paths), len(donors)), bool)
            if given is not None:
                value = given.take(own, axis=0)
                strays = (value <= self._above[part, None]) | (value > self._up_to[part, None])
            where = np.flatnonzero(strays)
            moved = where // len(donors)
            copy = where + ((own - np.arange(len(own))) * len(donors)).take(moved)
            leaves = self._descend(
                table.ravel(), copy * table.shape[2], self._node[part].take(moved)
            )
            steps = self._value.take(leaves) - self._reached.take(paths).take(moved)
            change += np.bincount(copy, steps, len(change))
        predicted = np.tile(self.predicted, (len(donors), 1))
        predicted[:, met] += change.reshape(len(met), len(donors)).T
        return predicted

    def _branch(self, table: Any, offset: Ints, node: Ints) -> Ints:
        # Every index is in range. "wrap" spares checking that.
        cell = self._column.take(node, mode="wrap")
        cell += offset
        right = table.take(cell, mode="wrap") > self._threshold.take(node, mode="wrap")
        return np.add(node, right, out=cell)

    def _descend(self, table: Any, offset: Ints, node: Ints) -> Ints:
        leaves, descending = node.copy(), np.arange(len(node))
        while len(descending):
            for _ in range(_STEPS_BETWEEN_SWEEPS):
                node = self._children.take(self._branch(table, offset, node), mode="wrap")
            leaves[descending] = node
            going = np.flatnonzero(self._splits.take(node))
            descending, offset, node = descending.take(going), offset.take(going), node.take(going)
        return leaves

    def _trace(self, roots: Ints) -> tuple[Ints, Ints, Ints]:
        """Return each path's leaf. Then, for every step taken, its path and its branch."""
        leaves, descending = roots.copy(), np.arange(len(roots))
        paths, branches = [], []
        while len(descending):
            descending = descending[self._splits[leaves[descending]]]
            offset = self._row[descending] * self._rows.shape[1]
            paths.append(descending)
            branches.append(self._branch(self._rows.ravel(), offset, leaves[descending]))
            leaves[descending] = self._children[branches[-1]]
        return leaves, np.concatenate(paths), np.concatenate(branches)


def _rounded_down(thresholds: Floats) -> Any:
    """Round thresholds down to float32.

    A float32 value is above the result exactly when it is above the original.
    """
    near = thresholds.astype(np.float32)
    return np.where(near > thresholds, np.nextafter(near, np.float32(-np.inf)), near)
