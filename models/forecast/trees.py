"""Fitted trees and ensembles as flat arrays. A node of a tree is an arc of the wheel."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from models.arrays import Flags, Floats, Ints
from models.forecast.sensors import SensorLine
from models.forecast.starting_points import LOCAL_STARTS, SeasonalLine, Start
from models.json_keys import json_keys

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
        """Return the nodes from the root to `node`."""
        return [node] if node == 0 else [*self.path(int(self.parent[node])), node]


@dataclass(frozen=True)
class Recipe:
    """What an ensemble is made from. It is shared by a family, and by later refits."""

    start: Start
    groups: tuple[str, ...]
    source: str = ""  # the name of the donor or of the uploaded ensemble

    @property
    def is_local(self) -> bool:
        return self.start in LOCAL_STARTS

    @property
    def branch(self) -> Recipe:
        """The entry of a `BranchPlan` that decides on it: one for all that read the same groups."""
        return replace(self, start=Start.LATEST) if self.is_local else self


HISTORY_RECIPE = Recipe(Start.LATEST, ())
SEASON_RECIPE = Recipe(Start.AVERAGE, ())


@dataclass(frozen=True)
class BranchPlan:
    """What a manager has decided about later data groups, donors and uploaded ensembles.

    A reviewed group reaches the model only through its accepted branches. Every other group
    competes for a place in the usual way.
    """

    reviewed: tuple[str, ...] = ()
    accepted: tuple[Recipe, ...] = ()
    offered: tuple[Recipe, ...] = ()  # branches that wait for a decision
    matching: bool = False  # each refit borrows from whichever donors then match best

    @property
    def branches(self) -> tuple[Recipe, ...]:
        return self.accepted + self.offered

    def renewed(self) -> BranchPlan:
        """Return the plan in today's terms.

        The first release's branches started from the seasonal line. Their groups carry over.
        """

        def renew(recipes: tuple[Recipe, ...]) -> tuple[Recipe, ...]:
            return tuple(recipe.branch for recipe in recipes)

        return replace(self, accepted=renew(self.accepted), offered=renew(self.offered))


@dataclass(frozen=True, eq=False)
class OriginSamples:
    """The training days of an ensemble that was fitted elsewhere. Its trees' draws count these."""

    days: Ints
    columns: Ints  # the inputs that `values` holds
    values: Floats  # [days, columns], on this site's scale
    start: Floats  # log values, on the scale of the place where they were measured
    outcome: Floats

    def rows(self, inputs: int) -> Floats:
        rows = np.full((len(self.days), inputs), np.nan)
        rows[:, self.columns] = self.values
        return rows


@json_keys(scale="stretch")
@dataclass(frozen=True, eq=False)
class Origin:
    """What an ensemble that was fitted elsewhere brings along, so that a model needs no donor."""

    line: SeasonalLine | None  # its starting point, if not the latest sample
    table: OriginSamples | None  # None when the owner withheld it
    unit: str  # of the table's log values
    scale: float = 1.0  # a step in log value here, for each step there
    reasons: tuple[str, ...] = ()  # why the donor matched
    shift_days: int = 0  # by which the donor's seasons were moved
    offset: float = 1.0  # of the table's log values


@dataclass(frozen=True, eq=False)
class Ensemble:
    recipe: Recipe
    trees: tuple[Tree, ...]
    first_day: int
    last_day: int
    days: int
    origin: Origin | None = None
    y_train: Floats | None = None  # for each of the site's training days: the step that it learnt
    average: float | None = None  # the log value that it starts from, with `Start.AVERAGE`
    sensors: SensorLine | None = None  # what gives its start, with `Start.ESTIMATE`

    @property
    def arcs(self) -> int:
        return 1 + sum(len(tree.column) for tree in self.trees)

    @cached_property
    def columns(self) -> Ints:
        """The inputs that its rules read. It sits out when one of them is missing."""
        return np.unique(np.concatenate([tree.column[tree.splits] for tree in self.trees]))

    @cached_property
    def columns_read(self) -> Ints:
        """The inputs that its rules or its starting point read."""
        return np.union1d(self.columns, self.sensors.columns) if self.sensors else self.columns

    def renumbered(self, new_column: Ints) -> Ensemble:
        """Return the same rules for a table in which each input stands at `new_column`."""
        of_node = np.append(new_column, NONE)  # a leaf's column is -1
        trees = tuple(replace(tree, column=of_node[tree.column]) for tree in self.trees)
        origin = self.origin
        if origin and origin.table:
            table = replace(origin.table, columns=new_column[origin.table.columns])
            origin = replace(origin, table=table)
        sensors = self.sensors and replace(self.sensors, columns=new_column[self.sensors.columns])
        return replace(self, trees=trees, origin=origin, sensors=sensors)


def by_arc(
    ensembles: Sequence[Ensemble], part: Callable[[Tree], np.ndarray], padding: float
) -> np.ndarray:
    """Return one of each tree's arrays, padded to [ensembles, trees, nodes]."""
    trees = max(len(ensemble.trees) for ensemble in ensembles)
    nodes = max(len(tree.column) for ensemble in ensembles for tree in ensemble.trees)
    padded = np.full((len(ensembles), trees, nodes), padding)
    for e, ensemble in enumerate(ensembles):
        for t, tree in enumerate(ensemble.trees):
            padded[e, t, : len(tree.column)] = part(tree)
    return padded


def means_of(ensembles: Sequence[Ensemble]) -> Floats:
    return by_arc(ensembles, lambda tree: tree.mean, 0.0)
