"""What each rule does. A rule is all of a model's arcs that ask about one subject.

Each arc takes a step from its parent. Pruning a rule takes its arcs' steps away and leaves every
other step, so its effect is its own and not that of the questions that follow it. That holds on
every day, whichever thresholds the day meets.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Ints
from models.forecast.evaluator import Evaluator, leaf_of
from models.forecast.inputs import AT_SAMPLE, DATES, Input, InputKind
from models.forecast.starting_points import Start
from models.forecast.trees import NONE, Ensemble, by_arc

# Every day meets the roots. They make one rule for each kind of starting point, with these numbers.
ANY_DAY = 0
ROOT_RULES = {Start.AVERAGE: -2, Start.ESTIMATE: -3}
# Inputs that say much the same are one subject, which the first of them stands for.
_SUBJECTS = (
    (InputKind.LOG_VALUE, InputKind.OVER_YEAR_MEAN),
    (
        InputKind.SINCE_PREVIOUS,
        InputKind.SINCE_WEEK,
        InputKind.OVER_MONTH_MEAN,
        InputKind.OVER_MONTH_LOW,
        InputKind.OVER_RECENT_PEAK,
    ),
    (*DATES, InputKind.USUAL_CHANGE),
    (InputKind.LATEST, InputKind.WEEK_MEAN, *AT_SAMPLE),
)
_STANDS_FOR = {kind: kinds[0] for kinds in _SUBJECTS for kind in kinds}


@dataclass(frozen=True)
class RuleRecord:
    """How a rule did in each year that followed a refit, on the days whose forecast it moved."""

    input: Input | None  # that stands for its subject. None for a rule of roots
    above: bool  # 0.2.0 kept a record for each side of each input. Since then, False
    days: dict[int, int]  # by year
    helped: dict[int, bool]  # whether the squared error was less with the rule than without it
    root: int = ANY_DAY  # the rule's number, where it has no input


@dataclass(frozen=True, eq=False)
class Paths:
    """[ensembles, trees, leaves, arcs from the root], padded with NONE."""

    node: Ints
    rule: Ints


@dataclass(frozen=True, eq=False)
class WithoutRules:
    rules: Ints  # the numbers of those that any row meets
    blended: Floats  # [rules, rows]: the forecast with that rule pruned
    paths: Paths  # [rows, ensembles, trees, ...], with no rule in a tree that takes no part


def rules_of_arcs(ensembles: Sequence[Ensemble], inputs: Sequence[Input]) -> Ints:
    """Return [ensembles, trees, nodes]: the number of each arc's rule, padded with NONE."""
    place = {item: column for column, item in enumerate(inputs)}
    subjects = (Input(item.variable, _STANDS_FOR.get(item.kind, item.kind)) for item in inputs)
    numbers = np.array([1 + place.get(subject, column) for column, subject in enumerate(subjects)])
    rules = by_arc(ensembles, lambda tree: numbers[tree.column[tree.parent]], NONE)
    for e, ensemble in enumerate(ensembles):
        rules[e, : len(ensemble.trees), 0] = ROOT_RULES.get(ensemble.recipe.start, ANY_DAY)
    return rules


def asked_by(rule: int, inputs: Sequence[Input]) -> tuple[Input | None, int]:
    """Return a rule's `input` and `root`, as `RuleRecord` has them."""
    return (None, rule) if rule <= ANY_DAY else (inputs[rule - 1], ANY_DAY)


def paths_of(ensembles: Sequence[Ensemble], inputs: Sequence[Input]) -> Paths:
    ways = {
        (e, t, place): tree.path(int(leaf))
        for e, ensemble in enumerate(ensembles)
        for t, tree in enumerate(ensemble.trees)
        for place, leaf in enumerate(tree.leaves)
    }
    shape = (*(np.max(list(ways), axis=0) + 1), max(len(way) for way in ways.values()))
    paths, rules = (
        Paths(np.full(shape, NONE), np.full(shape, NONE)),
        rules_of_arcs(ensembles, inputs),
    )
    for place, way in ways.items():
        paths.node[place][: len(way)] = way
        paths.rule[place][: len(way)] = rules[place[:2]][way]
    return paths


def without_each_rule(
    evaluator: Evaluator, paths: Paths, departure: Floats, rows: Floats
) -> WithoutRules:
    """Work out the forecast without each rule in turn. `departure` is what each arc predicts."""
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
