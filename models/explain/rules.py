"""An arc's rule in words, and the training days behind it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from models.arrays import Flags, Floats, Ints
from models.explain import words
from models.forecast.edits import Address
from models.forecast.inputs import Input
from models.forecast.model import MetaEnsemble
from models.forecast.scale import from_log
from models.forecast.starting_points import Start
from models.forecast.trees import NONE, Tree
from models.record import Variable

# A leaf that rests on fewer distinct days than this may be an accident of a few samples.
FEW_DAYS = 8


@dataclass(frozen=True)
class Split:
    """The question that an arc asks, or for a leaf, the question that led to it."""

    node: int
    column: int
    input: Input
    threshold: float


@dataclass(frozen=True, eq=False)
class RuleEvidence:
    """The training days drawn into a split, newest first."""

    days: Ints
    draws: Ints
    value: Floats  # of the split's input
    start: Floats  # in the unit of the place where they were measured
    peak: Floats
    followed: Floats  # the step from start to peak, on this site's scale
    above: Flags
    in_arc: Flags  # False on the other side of the threshold from a chosen leaf

    @property
    def mean_followed(self) -> float:
        """The step that really followed the arc's own days, whatever the tree learnt."""
        return float(np.average(self.followed[self.in_arc], weights=self.draws[self.in_arc]))


def tree_at(meta_ensemble: MetaEnsemble, address: Address) -> Tree:
    return meta_ensemble.ensembles[address.ensemble].trees[address.tree or 0]


def split_at(meta_ensemble: MetaEnsemble, address: Address) -> Split | None:
    """None for an ensemble, and for a tree that never splits."""
    tree, node = tree_at(meta_ensemble, address), address.node or 0
    if tree.column[node] == NONE:
        node = int(tree.parent[node])
    if address.tree is None or node == NONE:
        return None
    column = int(tree.column[node])
    return Split(node, column, meta_ensemble.inputs[column], float(tree.threshold[node]))


def condition_at(
    meta_ensemble: MetaEnsemble, variables: Mapping[str, Variable], tree: Tree, node: int
) -> str:
    """What sends a day from the node's parent to the node."""
    parent = tree.parent[node]
    item = meta_ensemble.inputs[tree.column[parent]]
    above = bool(tree.right[parent] == node)
    return words.condition(
        variables[item.variable], item.kind, tree.threshold[parent], above, meta_ensemble.offset
    )


def conditions_to(
    meta_ensemble: MetaEnsemble, variables: Mapping[str, Variable], tree: Tree, node: int
) -> list[str]:
    return [condition_at(meta_ensemble, variables, tree, step) for step in tree.path(node)[1:]]


def question_at(
    meta_ensemble: MetaEnsemble, variables: Mapping[str, Variable], tree: Tree, node: int
) -> str | None:
    """What the node asks next, worded as its "above" side. None at a leaf."""
    if tree.column[node] == NONE:
        return None
    return condition_at(meta_ensemble, variables, tree, int(tree.right[node]))


def name_at(
    meta_ensemble: MetaEnsemble, variables: Mapping[str, Variable], address: Address
) -> str:
    recipe = meta_ensemble.ensembles[address.ensemble].recipe
    # This goes into the log, which embeds show, and they name no other site.
    made_of = words.ensemble_name(recipe) if recipe.start is not Start.BORROWED else "borrowed"
    name = f"ensemble {address.ensemble + 1} ({made_of})"
    if address.tree is not None:
        name = f"tree {address.tree + 1} of {name}"
    if address.node is None:
        return name
    tree = tree_at(meta_ensemble, address)
    if question := question_at(meta_ensemble, variables, tree, address.node):
        return f"the split on whether {question}, in {name}"
    where = conditions_to(meta_ensemble, variables, tree, address.node)[-1:] or ["every day ends"]
    return f"the leaf where {where[0]}, in {name}"


def distinct_days(meta_ensemble: MetaEnsemble, ensemble: int, tree: int, node: int) -> int | None:
    """Draws repeat days, so this is less than the number of draws. None if they were withheld."""
    origin = meta_ensemble.ensembles[ensemble].origin
    if origin and origin.table is None:
        return None
    return int(np.count_nonzero(meta_ensemble.draws_behind(ensemble, tree, node)))


def support(days: int | None) -> str:
    if days is None:
        return "withheld samples"
    text = words.count(days, "day")
    return f"only {text}" if days < FEW_DAYS else text


def evidence_for(meta_ensemble: MetaEnsemble, address: Address, split: Split) -> RuleEvidence:
    ensemble, tree = address.ensemble, address.tree or 0
    draws, own, above = (
        meta_ensemble.draws_behind(ensemble, tree, int(node))
        for node in (
            split.node,
            address.node or 0,
            tree_at(meta_ensemble, address).right[split.node],
        )
    )
    drawn, fitted = np.flatnonzero(draws)[::-1], meta_ensemble.ensembles[ensemble]
    samples = meta_ensemble.samples
    if fitted.origin and (table := fitted.origin.table):
        days, rows, outcome = table.days, table.rows(len(meta_ensemble.inputs)), table.outcome
        start, scale, offset = table.start, fitted.origin.scale, fitted.origin.offset
    else:
        days, rows, outcome = samples.days, samples.rows, samples.outcome
        start, scale, offset = meta_ensemble.sample_starts[:, ensemble], 1.0, meta_ensemble.offset
    return RuleEvidence(
        days=days[drawn],
        draws=draws[drawn],
        value=rows[drawn, split.column],
        start=from_log(start[drawn], offset),
        peak=from_log(outcome[drawn], offset),
        followed=scale * (outcome - start)[drawn],
        above=above[drawn] > 0,
        in_arc=own[drawn] > 0,
    )
