"""The shape of the wheel, with its labels and hover text. It is drawn once for a model."""

import math

from components.charts.figures import Figure, figure, plain
from components.explain.panels.wheel.arcs import arcs_shown
from components.explain.screen import Screen
from models.explain import rules, words
from models.explain.conditions import limit_text
from models.forecast.edits import Address
from models.forecast.inputs import DATES, InputKind
from models.forecast.neighbours import NEIGHBOURS
from models.forecast.starting_points import Start
from models.forecast.trees import NONE
from workflows.home import RELEASE

HUB = "hub"
_RADIUS, _LINE = 250, 9  # in pixels: of the wheel on a desktop, and of a line of a label
_BRIEF_NAMES = {
    InputKind.LOG_VALUE: "Sample",
    InputKind.OVER_USUAL: "Usual",
    InputKind.USUAL_CHANGE: "Season",
    **dict.fromkeys(DATES, "Date"),
}
_GAP = 0.07
_LEAST_NEW_ANGLE = 0.06  # a branch under review must be wide enough to click


def key(screen: Screen) -> str:
    """Everything that the drawing depends on."""
    out = "".join(str(int(flag)) for flag in screen.votes.sits_out)
    view, digest = screen.view, screen.site.version.digest
    return f"wheel {RELEASE} {digest} {view.horizon} {view.focus} {out} {screen.visitor.is_embed}"


def drawing(screen: Screen) -> Figure:
    return screen.home.cache.remember(key(screen), lambda: _draw(screen))


def _draw(screen: Screen) -> Figure:
    meta_ensemble, focus = screen.meta_ensemble, screen.view.focus
    arcs = arcs_shown(meta_ensemble, focus)
    ids, parents, sizes, labels, hovers = [], [], [], [], []
    # The length of a whole ring, for each ring from the hub.
    length = 2 * math.pi * _RADIUS / (meta_ensemble.paths.node.shape[-1] + 2) / (1 + _GAP)
    for e, t, n in zip(arcs.ensemble.tolist(), arcs.tree.tolist(), arcs.node.tolist(), strict=True):
        member = meta_ensemble.members[e]
        ensemble = Address(meta_ensemble.horizon, e)
        angle = max(member.weight, _LEAST_NEW_ANGLE if screen.is_offered[e] else 0)
        if t == NONE:
            ids.append(str(ensemble))
            parents.append("" if focus else HUB)
            # A little more than its trees fill, which leaves a gap between ensembles.
            sizes.append(0.0 if focus else _GAP * angle)
            labels.append(_ensemble_label(screen, e, angle * 1.5 * length))
            hovers.append(_ensemble_hover(screen, e))
            continue
        tree, address = member.ensemble.trees[t], Address(meta_ensemble.horizon, e, t, n)
        ids.append(str(address))
        if n:
            parents.append(str(Address(meta_ensemble.horizon, e, t, int(tree.parent[n]))))
        else:
            parents.append("" if focus and focus.tree is not None else str(ensemble))
        share = angle * tree.weight / sum(each.weight for each in member.ensemble.trees)
        depth = len(tree.path(n)) - 1
        sizes.append(share / 2**depth if tree.column[n] == NONE else 0.0)
        room = share / 2**depth * (depth + 2.5) * length
        labels.append(_arc_label(screen, address) if focus else _brief_label(screen, address, room))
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
        "textfont": {"size": 12 if focus else 10},
        "marker": {"colors": ["#eef2f5"] * len(ids), "line": {"color": "#fff", "width": 0.6}},
    }
    return figure([sunburst], margin=dict.fromkeys("lrtb", 4))


def _ensemble_label(screen: Screen, e: int, room: float) -> str:
    """Its number, and what it reads beyond the history and season that all of them read."""
    if screen.view.focus:
        return f"<b>{plain(screen.ensemble_name(e), 14)}</b>"
    recipe = screen.meta_ensemble.ensembles[e].recipe
    lines = ["NEW"] if screen.is_offered[e] else [str(e + 1)]
    lines += (
        [words.SOURCES[recipe.start].lower(), recipe.source] if recipe.source else recipe.groups
    )
    return "<br>".join(plain(_brief(line, 8)) for line in lines[: int(room // _LINE)])


def _brief_label(screen: Screen, address: Address, room: float) -> str:
    """For an arc that is `room` pixels wide. A root shows the question that it asks."""
    if room < 0.8 * _LINE or not (split := rules.split_at(screen.meta_ensemble, address)):
        return ""
    variable, kind = screen.variables[split.input.variable], split.input.kind
    name = _BRIEF_NAMES.get(kind, "Trend" if kind in words.RATIOS else _brief(variable.label, 7))
    if not address.node:
        return plain(f"{name}?")
    return plain(name) if room < 2 * _LINE else f"{plain(name)}<br>{plain(_side(screen, address))}"


def _brief(name: str, letters: int) -> str:
    return "Nearby" if name in (NEIGHBOURS.label, NEIGHBOURS.group) else name[:letters]


def _ensemble_hover(screen: Screen, e: int) -> str:
    member = screen.meta_ensemble.members[e]
    fitted, record = member.ensemble, member.held_out
    data = words.listed([*fitted.recipe.groups, "history", "season"], 9)
    lines = [
        f"Data: {'its own training table' if fitted.recipe.start is Start.TABLE else data}",
        f"Starts from {words.starting_point(fitted)}",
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
    split = rules.split_at(screen.meta_ensemble, address)
    if not (split and address.node):
        return f"<b>Tree {(address.tree or 0) + 1}</b>"
    name = words.short_input_name(screen.variables[split.input.variable], split.input.kind)
    return f"{plain(name, 14)}<br><b>{plain(_side(screen, address), 14)}</b>"


def _side(screen: Screen, address: Address) -> str:
    split = rules.split_at(screen.meta_ensemble, address)
    assert split is not None
    variable, kind = screen.variables[split.input.variable], split.input.kind
    at_most, over = ("up to", "after") if kind in DATES else ("≤", ">")
    above = rules.tree_at(screen.meta_ensemble, address).right[split.node] == address.node
    return f"{over if above else at_most} {limit_text(variable, kind, split.limit)}"


def _arc_hover(screen: Screen, address: Address) -> str:
    meta_ensemble = screen.meta_ensemble
    e, t, node = address.ensemble, address.tree or 0, address.node or 0
    tree = rules.tree_at(meta_ensemble, address)
    conditions = rules.conditions_to(meta_ensemble, screen.variables, address)
    days = rules.distinct_days(meta_ensemble, e, t, node)
    lines = [f"{'and' if place else 'If'} {text}" for place, text in enumerate(conditions)]
    lead = "then" if conditions else "Before any rule:"
    lines.append(
        f"{lead} {words.factor(tree.mean[node])} the starting point, as trained on "
        f"{rules.support(days)}."
    )
    if question := rules.question_at(meta_ensemble, screen.variables, address):
        lines.append(f"Next it asks whether {question}.")
    title = plain(f"{screen.ensemble_name(e)}, tree {t + 1}")
    return "<br>".join([f"<b>{title}</b>", *(plain(line, 64) for line in lines)])
