"""An arc's rule in words, and the training days behind it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from models import words
from models.arrays import Flags, Floats, Ints
from models.explain import model_words
from models.explain.conditions import Condition, brief, in_units, round_between, sentences
from models.forecast.edits import Address
from models.forecast.inputs import DATES, Input, InputKind
from models.forecast.model import MetaEnsemble, Model
from models.forecast.scale import from_log
from models.forecast.starting_points import Start
from models.forecast.trees import NONE, Tree
from models.memoize import memoize
from models.record import Variable

# A leaf that rests on fewer distinct days than this may be an accident of a few samples.
FEW_DAYS = 8


@dataclass(frozen=True)
class Split:
    """The question that leads to an arc, or for a root, the question that it asks."""

    node: int
    column: int
    input: Input
    threshold: float
    limit: float  # the threshold as it is worded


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
    in_arc: Flags  # False on the other side of the threshold from the chosen arc

    @property
    def mean_followed(self) -> float:
        """The step that really followed the arc's own days, whatever the tree learnt."""
        return float(np.average(self.followed[self.in_arc], weights=self.draws[self.in_arc]))


def tree_at(meta_ensemble: MetaEnsemble, address: Address) -> Tree:
    return meta_ensemble.ensembles[address.ensemble].trees[address.tree or 0]


def split_at(
    meta_ensemble: MetaEnsemble, address: Address, row: Floats | None = None
) -> Split | None:
    """Return the split at an arc, or None for an ensemble and for a tree that never splits."""
    tree = tree_at(meta_ensemble, address)
    node = int(tree.parent[address.node]) if address.node else 0
    if address.tree is None or tree.column[node] == NONE:
        return None
    column = int(tree.column[node])
    limit = _limit(meta_ensemble, replace(address, node=node), row)
    return Split(node, column, meta_ensemble.inputs[column], float(tree.threshold[node]), limit)


def conditions_to(
    meta_ensemble: MetaEnsemble,
    variables: Mapping[str, Variable],
    address: Address,
    row: Floats | None = None,
) -> list[str]:
    """Return what sends a day from the root to the arc.

    Rounding keeps `row` on its own side too.
    """
    path = tree_at(meta_ensemble, address).path(address.node or 0)[1:]
    steps = [_condition(meta_ensemble, replace(address, node=node), row) for node in path]
    return sentences(steps, variables)


def condition_at(
    meta_ensemble: MetaEnsemble,
    variables: Mapping[str, Variable],
    address: Address,
    row: Floats | None = None,
) -> str:
    """Return what sends a day from the arc's parent to the arc."""
    return sentences([_condition(meta_ensemble, address, row)], variables)[0]


def label_at(
    meta_ensemble: MetaEnsemble, variables: Mapping[str, Variable], address: Address
) -> str:
    """Say in a few words what sends a day from the arc's parent to the arc."""
    condition = _condition(meta_ensemble, address, None)
    return brief(condition, variables[condition.input.variable])


def question_at(
    meta_ensemble: MetaEnsemble,
    variables: Mapping[str, Variable],
    address: Address,
    row: Floats | None = None,
) -> str | None:
    """Return what the arc asks next, worded as its "above" side. None at a leaf."""
    tree, node = tree_at(meta_ensemble, address), address.node or 0
    if tree.column[node] == NONE:
        return None
    return condition_at(meta_ensemble, variables, replace(address, node=int(tree.right[node])), row)


def typical_arc(meta_ensemble: MetaEnsemble, arcs: Sequence[Address]) -> Address:
    """Return the one of a rule's arcs that takes the largest weighted step in their direction."""

    def step(arc: Address) -> float:
        tree = tree_at(meta_ensemble, arc)
        before = tree.mean[tree.parent[arc.node]] if arc.node else 0
        return float(meta_ensemble.members[arc.ensemble].weight * (tree.mean[arc.node] - before))

    direction = np.sign(sum(map(step, arcs)))
    return max(arcs, key=lambda arc: direction * step(arc))


def is_one_rule(model: Model, arcs: Sequence[Address]) -> bool:
    meta_ensemble = model.meta_ensembles[arcs[0].horizon]
    if any(arc.node is None or arc.horizon != meta_ensemble.horizon for arc in arcs):
        return False
    return len({meta_ensemble.rules[arc.ensemble, arc.tree, arc.node] for arc in arcs}) == 1


def name_at(
    meta_ensemble: MetaEnsemble, variables: Mapping[str, Variable], address: Address
) -> str:
    recipe = meta_ensemble.ensembles[address.ensemble].recipe
    # This goes into the log, which embeds show, and they name no other site.
    made_of = model_words.source_name(recipe) if recipe.start is not Start.BORROWED else "borrowed"
    if address.is_source:
        return f"the source “{made_of}”"
    number = meta_ensemble.source_of(address.ensemble).places.index(address.ensemble) + 1
    name = f"ensemble {number} of “{made_of}”"
    if address.tree is not None:
        name = f"tree {address.tree + 1} of {name}"
    if address.node is None:
        return name
    if address.node == 0:
        return f"the root of {name}"
    part = "arc" if question_at(meta_ensemble, variables, address) else "leaf"
    return f"the {part} where {condition_at(meta_ensemble, variables, address)}, in {name}"


def distinct_days(meta_ensemble: MetaEnsemble, ensemble: int, tree: int, node: int) -> int | None:
    """Count the days behind a node.

    Draws repeat days, so this is less than the number of draws. None if they were withheld.
    """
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
    samples, rows = meta_ensemble.samples, _rows_of(meta_ensemble, ensemble)
    if fitted.origin and (table := fitted.origin.table):
        days, outcome = table.days, table.outcome
        start, scale, offset = table.start, fitted.origin.scale, fitted.origin.offset
    else:
        days, outcome = samples.days, samples.outcome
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


def _condition(meta_ensemble: MetaEnsemble, address: Address, row: Floats | None) -> Condition:
    split = split_at(meta_ensemble, address, row)
    assert split is not None
    above = bool(tree_at(meta_ensemble, address).right[split.node] == address.node)
    return Condition(split.input, split.limit, above)


def _limit(meta_ensemble: MetaEnsemble, asking: Address, row: Floats | None) -> float:
    tree = tree_at(meta_ensemble, asking)
    column, threshold = tree.column[asking.node], tree.threshold[asking.node]
    kind = meta_ensemble.inputs[column].kind
    if kind in (*DATES, InputKind.AGE):
        return float(np.floor(threshold))
    below, above = _nearest_days(meta_ensemble, asking)
    if row is not None and not np.isnan(value := row[0, column]):
        if np.float32(value) <= threshold:
            below = max(below, value)
        else:
            above = min(above, value)
    with np.errstate(over="ignore"):
        limits = in_units(kind, np.array([threshold, below, above]), meta_ensemble.offset).tolist()
    return round_between(*limits)


@memoize(20_000)
def _nearest_days(meta_ensemble: MetaEnsemble, asking: Address) -> tuple[float, float]:
    """Return values nearest to a split's threshold on each side, among the days drawn into it."""
    if distinct_days(meta_ensemble, asking.ensemble, asking.tree or 0, 0) is None:
        return -np.inf, np.inf
    tree, node = tree_at(meta_ensemble, asking), asking.node or 0
    values = _rows_of(meta_ensemble, asking.ensemble)[:, tree.column[node]]
    left, right = (
        values[meta_ensemble.draws_behind(asking.ensemble, asking.tree or 0, int(side)) > 0]
        for side in (tree.left[node], tree.right[node])
    )
    return float(left.max(initial=-np.inf)), float(right.min(initial=np.inf))


@memoize(64)
def _rows_of(meta_ensemble: MetaEnsemble, ensemble: int) -> Floats:
    """Return the training rows that an ensemble's draws count."""
    origin = meta_ensemble.ensembles[ensemble].origin
    if origin and origin.table:
        return origin.table.rows(len(meta_ensemble.inputs))
    return meta_ensemble.samples.rows
