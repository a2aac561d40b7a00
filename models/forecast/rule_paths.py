"""What each rule does. A rule is the arcs on a day's paths that ask one input the same way.

Each arc takes a step from its parent. Pruning a rule takes its arcs' steps away and leaves every
other step, so its effect is its own and not that of the questions that follow it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Ints
from models.forecast.evaluator import Evaluator, leaf_of
from models.forecast.inputs import Input
from models.forecast.starting_points import Start
from models.forecast.trees import NONE, Ensemble
from models.json_keys import json_keys

# Every day meets the roots. They make one rule for each kind of starting point, with these numbers.
ANY_DAY = 0
ROOT_RULES = {Start.AVERAGE: -2, Start.ESTIMATE: -3}


@json_keys("input above days helped root")
@dataclass(frozen=True)
class RuleRecord:
    """How a rule did in each year that followed a refit, on the days whose forecast it moved."""

    input: Input | None  # None for a rule of roots
    above: bool
    days: dict[int, int]  # by year
    helped: dict[int, bool]  # whether the squared error was less with the rule than without it
    root: int = ANY_DAY  # the rule's number, where it has no input


@dataclass(frozen=True, eq=False)
class Paths:
    """[..., arcs from the root], padded with NONE."""

    node: Ints
    rule: Ints  # see `rule_number`


@dataclass(frozen=True, eq=False)
class WithoutRules:
    rules: Ints  # the numbers of those that any row meets
    blended: Floats  # [rules, rows]: the forecast with that rule pruned
    paths: Paths  # [rows, ensembles, trees, ...], with no rule in a tree that takes no part


def rule_number(ensemble: Ensemble, tree_number: int, node: int) -> int:
    """Return the number of the rule that an arc belongs to."""
    if node == 0:
        return ROOT_RULES.get(ensemble.recipe.start, ANY_DAY)
    tree = ensemble.trees[tree_number]
    parent = tree.parent[node]
    return 1 + 2 * int(tree.column[parent]) + (1 if tree.right[parent] == node else 0)


def asked_by(rule: int, inputs: Sequence[Input]) -> tuple[Input | None, bool, int]:
    """Return the input, whether the rule is about being above its thresholds, and its `root`."""
    column, side = divmod(rule - 1, 2)
    return (None, False, rule) if rule <= ANY_DAY else (inputs[column], side == 1, ANY_DAY)


def paths_of(ensembles: Sequence[Ensemble]) -> Paths:
    """[ensembles, trees, leaves, ...]"""
    ways = {
        (e, t, place): tree.path(int(leaf))
        for e, ensemble in enumerate(ensembles)
        for t, tree in enumerate(ensemble.trees)
        for place, leaf in enumerate(tree.leaves)
    }
    shape = (*(np.max(list(ways), axis=0) + 1), max(len(way) for way in ways.values()))
    paths = Paths(np.full(shape, NONE), np.full(shape, NONE))
    for place, way in ways.items():
        paths.node[place][: len(way)] = way
        paths.rule[place][: len(way)] = [
            rule_number(ensembles[place[0]], place[1], node) for node in way
        ]
    return paths


def without_each_rule(
    evaluator: Evaluator, paths: Paths, departure: Floats, rows: Floats
) -> WithoutRules:
    """`departure` is what each arc predicts."""
    forest, shares = evaluator.forest, evaluator.shares(rows)
    reach = forest.reach(rows)
    ensembles, trees = forest.weight.shape
    e, t = np.arange(ensembles)[:, None], np.arange(trees)[None, :]
    leaf = leaf_of(reach)
    takes_part = (shares[:, :, None] > 0) & (forest.weight > 0)
    node = paths.node[e, t, leaf]
    rule = np.where(takes_part[..., None], paths.rule[e, t, leaf], NONE)
    steps = np.diff(departure[e[:, :, None], t[:, :, None], node], prepend=0)
    steps[..., 0] += (evaluator.start_trust * evaluator.start_steps(rows))[:, :, None]
    rules = np.unique(rule[rule != NONE])
    taken_away = np.where(rule == rules[:, None, None, None, None], steps, 0).sum(axis=-1)
    departures = forest.median(forest.answers(reach) - taken_away)
    return WithoutRules(rules, evaluator.blend(rows, departures, shares), Paths(node, rule))
