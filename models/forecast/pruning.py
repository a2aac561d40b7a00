"""Prune arcs and discount days: the evaluator that a model has under an overlay of edits."""

from dataclasses import dataclass, replace
from math import isnan

import numpy as np

from models.arrays import Floats
from models.forecast.edits import Overlay
from models.forecast.evaluator import Evaluator
from models.forecast.model import MetaEnsemble, Model, trust_in_days
from models.forecast.trees import NONE, Tree


@dataclass(frozen=True, eq=False)
class Edited:
    """A meta-ensemble under an overlay. Arrays by arc are [ensembles, trees, nodes], padded."""

    evaluator: Evaluator
    departure: Floats  # what each arc predicts
    own_trust: Floats  # given to the arc itself, or to the variable that it splits on
    trust: Floats  # the share of its step from its parent that each arc still takes


def apply_overlay(model: Model, horizon: int, overlay: Overlay) -> Edited:
    meta_ensemble = model.meta_ensembles[horizon]
    original = meta_ensemble.evaluator
    mean = meta_ensemble.means
    if not overlay.changes_trees:
        return Edited(original, mean, np.ones(mean.shape), np.ones(mean.shape))

    ensemble_trust, tree_weight = original.trust.copy(), original.forest.weight.copy()
    by_input = [overlay.variables.get(item.variable, 1.0) for item in meta_ensemble.inputs]
    own_trust = np.array([*by_input, 1.0])[meta_ensemble.columns]  # a leaf's column is -1
    own_step = np.ones(mean.shape)
    for arc, trust in overlay.steps.items():
        if arc.horizon == horizon:
            own_step[arc.ensemble, arc.tree, arc.node] = trust
    for address, trust in overlay.addresses.items():
        if address.horizon != horizon:
            continue
        if address.is_source:
            ensemble_trust[list(meta_ensemble.source_of(address.ensemble).places)] *= trust
        elif address.tree is None:
            ensemble_trust[address.ensemble] *= trust
        elif address.node is None:
            tree_weight[address.ensemble, address.tree] *= trust
        else:
            own_trust[address.ensemble, address.tree, address.node] *= trust

    kept = _kept_days(model, meta_ensemble, overlay)
    discounting = bool((kept < 1).any())
    departure, step_trust = mean.copy(), np.ones(mean.shape)
    answer = original.forest.answer.copy()
    for e, t in zip(*np.nonzero((own_trust * own_step < 1).any(axis=2) | discounting), strict=True):
        if t >= len(trees := meta_ensemble.ensembles[e].trees):
            continue
        tree = trees[t]
        nodes = slice(len(tree.column))
        # An ensemble from elsewhere was not fitted on this site's days.
        refit = discounting and meta_ensemble.ensembles[e].recipe.is_local
        means = _means_after_discount(meta_ensemble, e, t, kept) if refit else tree.mean
        if np.isnan(means[0]):
            tree_weight[e, t] = 0
        departure[e, t, nodes], step_trust[e, t, nodes] = _descend(
            tree, means, own_trust[e, t], own_step[e, t]
        )
        answer[e, t, : len(tree.leaves)] = departure[e, t, tree.leaves]

    ensemble_trust[~tree_weight.any(axis=1)] = 0
    forest = replace(original.forest, answer=answer, weight=tree_weight)
    evaluator = replace(
        original,
        forest=forest,
        trust=ensemble_trust,
        start_trust=np.average(
            own_step[:, :, 0], axis=1, weights=tree_weight + 1e-12 * original.forest.weight
        ),
        sensors={
            replace(line, slopes=line.slopes * np.take(by_input, line.columns[0])): places
            for line, places in original.sensors.items()
        },
    )
    return Edited(evaluator, departure, own_trust, step_trust)


def _kept_days(model: Model, meta_ensemble: MetaEnsemble, overlay: Overlay) -> Floats:
    """Return each training day's discount, beyond any that training already made."""
    samples = meta_ensemble.samples
    wanted, made = (
        trust_in_days(each, samples.days, samples.sampled)
        for each in (overlay.days, model.discounts)
    )
    return np.minimum(wanted / np.where(made > 0, made, 1), 1)


def _means_after_discount(meta_ensemble: MetaEnsemble, e: int, t: int, kept: Floats) -> Floats:
    """Return each node's mean once days are discounted. It is NaN for a node with nothing left."""
    ensemble = meta_ensemble.ensembles[e]
    tree, leaf = ensemble.trees[t], meta_ensemble.sample_leaves[:, e, t]
    weight = tree.draws * kept
    weighted = weight * meta_ensemble.y_train(e)
    total, count, lost = (
        tree.holds @ np.bincount(leaf, part, len(tree.leaves))
        for part in (weighted, weight, tree.draws - weight)
    )
    # Untouched nodes keep their stored mean, to the last bit.
    return np.where(lost > 0, total / np.where(count > 0, count, np.nan), tree.mean)


def _descend(
    tree: Tree, mean: Floats, own_trust: Floats, own_step: Floats
) -> tuple[list[float], Floats]:
    """Return what each node predicts, and the share of its step that it takes."""
    means, own, step = mean.tolist(), own_trust.tolist(), own_step.tolist()
    departure, trust = [0.0 if isnan(each) else each for each in means], [1.0] * len(means)
    departure[0] *= step[0]
    for node, (parent, column) in enumerate(zip(tree.parent.tolist(), tree.column, strict=True)):
        if parent == NONE:
            continue
        trust[node] = trust[parent] * own[parent] * (own[node] if column == NONE else 1)
        share = trust[node] * step[node]
        if isnan(means[node]):
            trust[node], departure[node] = 0.0, departure[parent]
        elif share < 1 or departure[parent] != means[parent]:
            departure[node] = departure[parent] + share * (means[node] - means[parent])
    return departure, np.array(trust) * own_step[: len(trust)]
