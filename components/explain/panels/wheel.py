"""The wheel: every tree of the meta-ensemble, root inward and leaves outward.

Redrawing a sunburst takes hundreds of milliseconds. So its shape is drawn once for a model, and
what changes with each what-if or edit is sent as paint, which assets/wheel.js puts on the arcs.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from components.charts.figures import BLOOM_SCALE, Figure, bloom_rgb, figure, plain
from components.explain.screen import Screen
from models.arrays import Flags, Ints
from models.explain import rules, words
from models.forecast.edits import Address
from models.forecast.inputs import InputKind
from models.forecast.model import MetaEnsemble
from models.forecast.starting_points import Start
from models.forecast.trees import NONE
from models.memoize import memoize
from workflows.home import RELEASE

HUB = "hub"
_GREY = np.array([176.0, 176.0, 176.0])
_LIT = np.array([240.0, 162.0, 2.0])
_NEW_BRANCH = np.array([224.0, 69.0, 123.0])
_MOST_HUB_LABELS = 20
_GAP = 0.07
_LEAST_NEW_ANGLE = 0.06  # a branch under review must be wide enough to click
# Bits of an arc's state, as assets/wheel.js reads them.
_ON_PATH, _SELECTED, _DECIDES, _CHANGED, _PRUNED, _IS_LIT, _ENSEMBLE, _NEW = (
    1 << n for n in range(8)
)


@dataclass(frozen=True, eq=False)
class _Arcs:
    """The arcs on show, parents first. An ensemble's own arc has NONE for its tree and node."""

    ensemble: Ints
    tree: Ints
    node: Ints
    holds: Flags  # [arcs, nodes]: whether that node of the arc's tree is a leaf under the arc


def key(screen: Screen) -> str:
    """Everything that the drawing depends on."""
    out = "".join(str(int(flag)) for flag in screen.votes.sits_out)
    view, digest = screen.view, screen.site.version.digest
    return f"wheel {RELEASE} {digest} {view.horizon} {view.focus} {out} {screen.visitor.is_embed}"


def drawing(screen: Screen) -> Figure:
    return screen.home.cache.remember(key(screen), lambda: _draw(screen))


def legend(screen: Screen) -> str:
    start, end = screen.colour_axis.ends
    ticks = {(at - start) / (end - start): text for at, text in screen.colour_axis.ticks(4).items()}
    changed = screen.changed_by_discount.any()
    return screen.render("legend", ticks=ticks, scale=", ".join(BLOOM_SCALE), changed=changed)


def paint(screen: Screen) -> dict[str, Any]:
    """For each arc in the order drawn: six hex digits of colour, and its state bits."""
    meta_ensemble, votes, view = screen.meta_ensemble, screen.votes, screen.view
    arcs = _arcs(meta_ensemble, view.focus)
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
    trust *= (edited.weight / original.weight * ~votes.sits_out)[e]
    start, end = screen.colour_axis.ends
    rgb = _GREY + trust[:, None] * (bloom_rgb((log_value - start) / (end - start)) - _GREY)

    rgb[screen.is_offered[e] & (trust > 0)] = _NEW_BRANCH
    lit = _lit(screen, arcs)
    rgb[lit] = _LIT
    on_path = (is_ensemble | arcs.holds[np.arange(len(e)), votes.leaf[e, t]]) & ~votes.sits_out[e]
    decides = (
        ~is_ensemble & (t == votes.deciding[e]) & (n == votes.leaf[e, t]) & (votes.share[e] > 0)
    )
    state = (
        _ON_PATH * on_path
        | _SELECTED * _is_selected(arcs, view.selected)
        | _DECIDES * decides
        | _CHANGED * (~is_ensemble & screen.changed_by_discount[e, t, n])
        | _PRUNED * (trust == 0)
        | _IS_LIT * lit
        | _ENSEMBLE * is_ensemble
        | _NEW * screen.is_offered[e]
    )
    return {"fill": rgb.round().astype(np.uint8).tobytes().hex(), "state": state.tolist()}


@memoize(8)
def _arcs(meta_ensemble: MetaEnsemble, focus: Address | None) -> _Arcs:
    places, holds = [], []
    nodes = meta_ensemble.means.shape[2]
    for e, ensemble in enumerate(meta_ensemble.ensembles):
        if focus and focus.ensemble != e:
            continue
        if not focus or focus.tree is None:
            places.append((e, NONE, NONE))
            holds.append(np.zeros((1, nodes), np.bool_))
        for t, tree in enumerate(ensemble.trees):
            if not focus or focus.tree in (None, t):
                places += [(e, t, node) for node in range(len(tree.column))]
                holds.append(np.zeros((len(tree.column), nodes), np.bool_))
                holds[-1][:, tree.leaves] = tree.holds
    e_of, t_of, n_of = np.array(places).T
    return _Arcs(e_of, t_of, n_of, np.concatenate(holds))


def _is_selected(arcs: _Arcs, selected: Address | None) -> Flags:
    if selected is None:
        return np.zeros(len(arcs.node), np.bool_)
    same = (arcs.ensemble == selected.ensemble) & (
        arcs.tree == (NONE if selected.tree is None else selected.tree)
    )
    return same if selected.node is None else same & (arcs.node == selected.node)


def _lit(screen: Screen, arcs: _Arcs) -> Flags:
    reads = np.append(screen.day_inputs.columns_of(screen.variable.name), False)
    columns = screen.meta_ensemble.columns[arcs.ensemble, arcs.tree, arcs.node]
    return reads[columns] & (arcs.tree != NONE) & screen.view.lit


def _draw(screen: Screen) -> Figure:
    meta_ensemble, focus = screen.meta_ensemble, screen.view.focus
    arcs = _arcs(meta_ensemble, focus)
    ids, parents, sizes, labels, hovers = [], [], [], [], []
    for e, t, n in zip(arcs.ensemble.tolist(), arcs.tree.tolist(), arcs.node.tolist(), strict=True):
        member = meta_ensemble.members[e]
        ensemble = Address(meta_ensemble.horizon, e)
        angle = max(member.weight, _LEAST_NEW_ANGLE if screen.is_offered[e] else 0)
        if t == NONE:
            ids.append(str(ensemble))
            parents.append("" if focus else HUB)
            # A little more than its trees fill, which leaves a gap between ensembles.
            sizes.append(0.0 if focus else _GAP * angle)
            labels.append(_ensemble_label(screen, e))
            hovers.append(_ensemble_hover(screen, e))
            continue
        tree, address = member.ensemble.trees[t], Address(meta_ensemble.horizon, e, t, n)
        ids.append(str(address))
        if n:
            parents.append(str(Address(meta_ensemble.horizon, e, t, int(tree.parent[n]))))
        else:
            parents.append("" if focus and focus.tree is not None else str(ensemble))
        share = angle * tree.weight / sum(each.weight for each in member.ensemble.trees)
        sizes.append(share / 2 ** (len(tree.path(n)) - 1) if tree.column[n] == NONE else 0.0)
        labels.append(_arc_label(screen, address) if focus else "")
        hovers.append(_arc_hover(screen, address))
    if not focus:
        ids.append(HUB)
        parents.append("")
        sizes.append(0.0)
        labels.append(f"<b>{meta_ensemble.horizon}-day<br>peak</b>")
        hovers.append("The weighted average of the ensembles")
    sunburst = {
        "type": "sunburst",
        "ids": ids,
        "parents": parents,
        "values": sizes,
        "labels": labels,
        "hovertext": hovers,
        "hoverinfo": "text",
        "textinfo": "label",
        "sort": False,
        "rotation": 90,
        "leaf": {"opacity": 1},
        "insidetextorientation": "auto" if focus else "radial",
        "textfont": {"size": 12 if focus else 11},
        "marker": {"colors": ["#eef2f5"] * len(ids), "line": {"color": "#fff", "width": 0.6}},
    }
    return figure([sunburst], margin=dict.fromkeys("lrtb", 4))


def _ensemble_label(screen: Screen, e: int) -> str:
    recipe = screen.meta_ensemble.ensembles[e].recipe
    groups = recipe.groups or ("history",)
    if recipe.source:
        groups = (words.SOURCES[recipe.start].lower(), recipe.source)
    if screen.view.focus:
        return f"<b>{plain(screen.ensemble_name(e), 14)}</b>"
    if len(screen.meta_ensemble.ensembles) > _MOST_HUB_LABELS:
        return ""
    return "<br>".join(plain(group[:10]) for group in ("NEW",) * int(screen.is_offered[e]) + groups)


def _ensemble_hover(screen: Screen, e: int) -> str:
    member = screen.meta_ensemble.members[e]
    fitted, record = member.ensemble, member.held_out
    data = words.listed([*fitted.recipe.groups, "history", "season"], 9)
    lines = [
        f"Data: {'its own training table' if fitted.recipe.start is Start.TABLE else data}",
        f"Starts from {words.STARTS[fitted.recipe.start]}",
        f"Trained on {words.count(fitted.days, 'day')}, {words.day_name(fitted.first_day)} to "
        f"{words.day_name(fitted.last_day)}",
    ]
    if fitted.origin and fitted.origin.reasons:
        lines.append(f"Alike: {words.listed(fitted.origin.reasons[:3])}")
    if record:
        weak = " (weak)" if record.skill <= 0 else ""
        lines.append(f"Held-out R²: {record.r2:.2f}")
        lines.append(f"Skill over the naive forecast: {record.skill:.0%}{weak}")
    else:
        lines.append("Not yet tested on later days")
    widened = screen.is_offered[e] and member.weight < _LEAST_NEW_ANGLE
    lines.append(f"Weight: {member.weight:.0%}{', drawn wider for review' if widened else ''}")
    if screen.is_offered[e]:
        lines.append(f"New branch. The model’s skill with it: {words.trial(member.trial)}")
    if screen.votes.sits_out[e]:
        lines.append("Sits out on this day: its data are missing")
    return "<br>".join([f"<b>{plain(screen.ensemble_name(e))}</b>", *map(plain, lines)])


def _arc_label(screen: Screen, address: Address) -> str:
    tree, node = rules.tree_at(screen.meta_ensemble, address), address.node or 0
    if node == 0:
        return f"<b>Tree {(address.tree or 0) + 1}</b>"
    parent = tree.parent[node]
    item = screen.meta_ensemble.inputs[tree.column[parent]]
    variable, above = screen.variables[item.variable], tree.right[parent] == node
    signs = ("up to", "after") if item.kind is InputKind.DAY_OF_YEAR else ("≤", ">")
    limit = words.input_amount(variable, item.kind, tree.threshold[parent])
    name = words.short_input_name(variable, item.kind)
    return f"{plain(name, 14)}<br><b>{plain(f'{signs[int(above)]} {limit}', 14)}</b>"


def _arc_hover(screen: Screen, address: Address) -> str:
    meta_ensemble, e, t, node = (
        screen.meta_ensemble,
        address.ensemble,
        address.tree or 0,
        address.node or 0,
    )
    tree = rules.tree_at(meta_ensemble, address)
    conditions = rules.conditions_to(meta_ensemble, screen.variables, tree, node)
    days = rules.distinct_days(meta_ensemble, e, t, node)
    lines = [f"{'and' if place else 'If'} {text}" for place, text in enumerate(conditions)]
    lead = "then" if conditions else "Before any rule:"
    lines.append(
        f"{lead} {words.factor(tree.mean[node])} the starting point, as trained on "
        f"{rules.support(days)}."
    )
    if question := rules.question_at(meta_ensemble, screen.variables, tree, node):
        lines.append(f"Next it asks whether {question}.")
    title = plain(f"{screen.ensemble_name(e)}, tree {t + 1}")
    return "<br>".join([f"<b>{title}</b>", *(plain(line, 64) for line in lines)])
