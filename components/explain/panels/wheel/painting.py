"""The colour and state of each arc, which change with every what-if and edit."""

from typing import Any

import numpy as np

from components.charts.figures import PUSH_SCALE, rgb_on
from components.explain.panels.wheel.arcs import Arcs, arcs_shown
from components.explain.screen import Screen
from models.arrays import Flags
from models.forecast.edits import Address
from models.forecast.model import MetaEnsemble
from models.forecast.trees import NONE
from models.memoize import memoize

_GREY = np.array([176.0, 176.0, 176.0])
_LIT = np.array([122.0, 63.0, 196.0])
_NEW_BRANCH = np.array([224.0, 69.0, 123.0])

_LEAST_REACH = 0.05
_FADED = 0.15  # the share of its colour that is left to a rule that no longer applies

# Bits of an arc's state, as assets/wheel.js reads them.
_ON_PATH = 1 << 0
_SELECTED = 1 << 1
_DECIDES = 1 << 2
_CHANGED = 1 << 3
_PRUNED = 1 << 4
_IS_LIT = 1 << 5
_ENSEMBLE = 1 << 6
_NEW = 1 << 7


def legend(screen: Screen) -> str:
    return screen.render(
        "legend",
        reach=_reach(screen.meta_ensemble),
        scale=", ".join(PUSH_SCALE),
        changed=screen.changed_by_discount.any(),
    )


@memoize(1)
def _reach(meta_ensemble: MetaEnsemble) -> float:
    """The step that has the full colour: the same for every day, and passed by few leaves."""
    trees = (tree for ensemble in meta_ensemble.ensembles for tree in ensemble.trees)
    steps = np.concatenate([tree.mean[tree.leaves] for tree in trees])
    return max(float(np.quantile(np.abs(steps), 0.8)), _LEAST_REACH)


def paint(screen: Screen) -> dict[str, Any]:
    """For each arc in the order drawn: six hex digits of colour, and its state bits."""
    meta_ensemble, votes, view = screen.meta_ensemble, screen.votes, screen.view
    arcs = arcs_shown(meta_ensemble, view.focus)
    e, is_ensemble = arcs.ensemble, arcs.tree == NONE
    t, n = np.maximum(arcs.tree, 0), np.maximum(arcs.node, 0)
    edited, original = screen.edited.evaluator, meta_ensemble.evaluator

    log_value = np.where(
        is_ensemble, votes.log_value[e], votes.start[e] + screen.edited.departure[e, t, n]
    )
    tree_trust = edited.forest.weight[e, t] / original.forest.weight[e, t]
    own_trust = screen.edited.own_trust[e, t, n]
    trust = np.where(
        is_ensemble, 1, tree_trust * np.minimum(screen.edited.trust[e, t, n], own_trust)
    )
    trust *= np.where(votes.sits_out, 0, edited.trust)[e]
    has_faded = ~is_ensemble & (log_value < screen.outlook.fade_floor)
    trust *= np.where(has_faded, _FADED, 1)
    push = np.clip((log_value - votes.start[e]) / _reach(meta_ensemble), -1, 1)
    # The square root gives a small push enough colour to show its direction.
    colour = rgb_on(PUSH_SCALE, 0.5 + 0.5 * np.sign(push) * np.sqrt(np.abs(push)))
    rgb = _GREY + trust[:, None] * (colour - _GREY)

    rgb[screen.is_offered[e] & (trust > 0)] = _NEW_BRANCH
    lit = _lit(screen, arcs)
    rgb[lit & (trust > 0)] = _LIT
    on_path = (is_ensemble | arcs.holds[np.arange(len(e)), votes.leaf[e, t]]) & ~votes.sits_out[e]
    decides = (
        ~is_ensemble & (t == votes.deciding[e]) & (n == votes.leaf[e, t]) & (votes.share[e] > 0)
    )
    state = (
        np.where(on_path, _ON_PATH, 0)
        | np.where(_is_selected(arcs, view.selected), _SELECTED, 0)
        | np.where(decides, _DECIDES, 0)
        | np.where(~is_ensemble & screen.changed_by_discount[e, t, n], _CHANGED, 0)
        | np.where(trust == 0, _PRUNED, 0)
        | np.where(lit, _IS_LIT, 0)
        | np.where(is_ensemble, _ENSEMBLE, 0)
        | np.where(screen.is_offered[e], _NEW, 0)
    )
    return {"fill": rgb.round().astype(np.uint8).tobytes().hex(), "state": state.tolist()}


def _is_selected(arcs: Arcs, selected: Address | None) -> Flags:
    if selected is None:
        return np.zeros(len(arcs.node), np.bool_)
    tree = NONE if selected.tree is None else selected.tree
    same = (arcs.ensemble == selected.ensemble) & (arcs.tree == tree)
    return same if selected.node is None else same & (arcs.node == selected.node)


def _lit(screen: Screen, arcs: Arcs) -> Flags:
    """The arcs whose condition is the chosen rule's, or is about the lit variable."""
    meta_ensemble, view = screen.meta_ensemble, screen.view
    lit = np.zeros(meta_ensemble.means.shape, np.bool_)
    for rule in screen.day_rules if view.rule is not None else ():
        lit[tuple(rule.places.T)] = rule.number == view.rule
    reads = np.append(screen.day_inputs.columns_of(screen.variable.name), False)
    asked = reads[meta_ensemble.columns[arcs.ensemble, arcs.tree, arcs.parent]] & view.lit
    of_rule = lit[arcs.ensemble, arcs.tree, arcs.node] & (arcs.tree != NONE)
    return of_rule | (asked & (arcs.parent != NONE))
