"""Fitted trees and ensembles as flat arrays. A node of a tree is an arc of the wheel."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.arrays import Flags, Floats, Ints
from models.forecast.starting import Start

NONE = -1


@dataclass(frozen=True, eq=False)
class Tree:
    """One entry a node, parents before children. A row goes left when input <= threshold."""

    column: Ints  # the input that the node splits on; NONE at a leaf
    threshold: Floats
    left: Ints
    right: Ints
    mean: Floats  # the mean departure from the starting point of the node's draws
    draws: Ints  # how often each training row was drawn for this tree
    weight: float

    @cached_property
    def splits(self) -> Ints:
        return np.flatnonzero(self.column != NONE)

    @cached_property
    def leaves(self) -> Ints:
        return np.flatnonzero(self.column == NONE)

    @cached_property
    def parent(self) -> Ints:
        parent = np.full(len(self.column), NONE)
        parent[self.left[self.splits]] = parent[self.right[self.splits]] = self.splits
        return parent

    @cached_property
    def holds(self) -> Flags:
        """[nodes, leaves]: whether the leaf is at or below the node."""
        holds = np.arange(len(self.column))[:, None] == self.leaves
        for node in self.splits[::-1]:
            holds[node] = holds[self.left[node]] | holds[self.right[node]]
        return np.asarray(holds)

    def path(self, node: int) -> list[int]:
        """The nodes from the root to `node`."""
        return [node] if node == 0 else [*self.path(int(self.parent[node])), node]


@dataclass(frozen=True)
class Recipe:
    """What an ensemble is made from. It names the same ensemble from one refit to the next."""

    start: Start
    groups: tuple[str, ...]


@dataclass(frozen=True)
class Plan:
    """What a manager has decided about data groups that arrived after the first training.

    A reviewed group reaches the model only through its accepted branches. Every other group
    competes for a place in the usual way.
    """

    reviewed: tuple[str, ...] = ()
    accepted: tuple[Recipe, ...] = ()
    offered: tuple[Recipe, ...] = ()  # branches that wait for a decision

    @property
    def branches(self) -> tuple[Recipe, ...]:
        return self.accepted + self.offered


@dataclass(frozen=True, eq=False)
class Ensemble:
    recipe: Recipe
    trees: tuple[Tree, ...]
    first_day: int
    last_day: int
    days: int

    @property
    def arcs(self) -> int:
        return 1 + sum(len(tree.column) for tree in self.trees)

    @cached_property
    def columns(self) -> Ints:
        """The inputs that its rules read. It sits out when one of them is missing."""
        return np.unique(np.concatenate([tree.column[tree.splits] for tree in self.trees]))
