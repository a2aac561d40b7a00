"""The colour and state of each arc, which change with every what-if and edit."""

from typing import Any

import numpy as np

from components.charts.figures import PUSH_SCALE, rgb_on
from components.explain.panels.wheel.arcs import Arcs, arcs_shown
from components.explain.panels.wheel.hover import hover_of, weight_label
from components.explain.screen import Screen
from models.arrays import Flags
from models.forecast.inputs import latest_log_value
from models.forecast.trees import NONE

_GREY = np.array([176.0, 176.0, 176.0])
_LIT = np.array([122.0, 63.0, 196.0])
_NEW_BRANCH = np.array([224.0, 69.0, 123.0])

_REACH = np.log10(4)  # the step that has the full colour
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
        reach=_REACH,
        scale=", ".join(PUSH_SCALE),
        changed=screen.changed_by_discount.any(),
    )


def paint(screen: Screen) -> dict[str, Any]:
    """Return each arc's colour, as six hex digits, and its state bits, in the order drawn.

    Sources and ensembles also get their hover text by place, and sources their weight.
    """
    meta_ensemble, votes, view = screen.meta_ensemble, screen.votes, screen.view
    arcs = arcs_shown(meta_ensemble, view.focus, len(screen.unheard_groups))
    e, is_ensemble = arcs.places[0], arcs.places[1] == NONE
    t, n = np.maximum(arcs.places[1:], 0)
    edited, original = screen.edited.evaluator, meta_ensemble.evaluator
    latest = latest_log_value(screen.day_inputs.row)[0]

    step = np.where(is_ensemble, votes.log_value[e] - latest, screen.edited.departure[e, t, n])
    tree_trust = edited.forest.weight[e, t] / original.forest.weight[e, t]
    own_trust = screen.edited.own_trust[e, t, n]
    trust = np.where(
        is_ensemble, 1, tree_trust * np.minimum(screen.edited.trust[e, t, n], own_trust)
    )
    heard = np.where(votes.sits_out, 0, edited.trust)
    trust *= heard[e]
    has_faded = ~is_ensemble & (votes.start[e] + step < screen.outlook.fade_floor)
    trust *= np.where(has_faded, _FADED, 1)
    sits_out, hovers, weights = votes.sits_out[e], {}, {}
    for place in np.flatnonzero(is_ensemble).tolist():
        address = arcs.listed[place].address
        hovers[str(place)] = hover_of(screen, address)
        if address.is_source:
            vote = screen.vote_of(address.ensemble)
            if not view.focus:
                weights[str(place)] = weight_label(screen, vote)
            sits_out[place] = vote.log_value is None
            step[place] = 0 if vote.log_value is None else vote.log_value - latest
            trust[place] = heard[list(vote.source.places)].mean()
    push = np.clip(step / _REACH, -1, 1)
    # The square root gives a small push enough colour to show its direction.
    colour = rgb_on(PUSH_SCALE, 0.5 + 0.5 * np.sign(push) * np.sqrt(np.abs(push)))
    rgb = _GREY + trust[:, None] * (colour - _GREY)

    rgb[screen.is_offered[e] & (trust > 0)] = _NEW_BRANCH
    lit = _lit(screen, arcs)
    rgb[lit & (trust > 0)] = _LIT
    on_path = (is_ensemble | arcs.holds[np.arange(len(e)), votes.leaf[e, t]]) & ~sits_out
    decides = (
        on_path & ~is_ensemble & arcs.is_outermost & (t == votes.deciding[e]) & (votes.share[e] > 0)
    )
    state = (
        np.where(on_path, _ON_PATH, 0)
        | np.where(_is_selected(screen, arcs), _SELECTED, 0)
        | np.where(decides, _DECIDES, 0)
        | np.where(~is_ensemble & screen.changed_by_discount[e, t, n] & on_path, _CHANGED, 0)
        | np.where(trust == 0, _PRUNED, 0)
        | np.where(lit, _IS_LIT, 0)
        | np.where(is_ensemble, _ENSEMBLE, 0)
        | np.where(screen.is_offered[e], _NEW, 0)
    )
    fill = rgb.round().astype(np.uint8).tobytes().hex()
    return {"fill": fill, "state": state.tolist(), "hovers": hovers, "weights": weights}


def _is_selected(screen: Screen, arcs: Arcs) -> Flags:
    """Mark the selected arc, or every arc of a selected tree.

    Where it is too deep to be on show, its source is marked.
    """
    selected = screen.view.selected
    marked = np.array([selected in (arc.address, arc.address.of_tree) for arc in arcs.listed])
    if selected is None or marked.any():
        return marked
    source = screen.source_address(selected.ensemble)
    return np.array([arc.address == source for arc in arcs.listed])


def _lit(screen: Screen, arcs: Arcs) -> Flags:
    """Return the arcs whose condition is the chosen rule's, or is about the lit variable."""
    meta_ensemble, view = screen.meta_ensemble, screen.view
    lit = np.zeros(meta_ensemble.means.shape, np.bool_)
    for rule in screen.day_rules if view.rule is not None else ():
        lit[tuple(rule.places.T)] = rule.number == view.rule
    reads = np.append(screen.day_inputs.columns_of(screen.variable.name), False)
    e, t, n = arcs.places
    asked = reads[meta_ensemble.columns[e, t, arcs.asking]] & view.lit
    return (lit[e, t, n] & (t != NONE)) | (asked & (arcs.asking != NONE))
