"""The shape of the wheel, with its labels. It is drawn again only when those change."""

import math
from textwrap import wrap

from components.charts.figures import Figure, figure, plain
from components.explain.panels.wheel.arcs import Arc, arcs_shown
from components.explain.panels.wheel.hover import hover_of, weight_label
from components.explain.screen import Screen
from models import words
from models.explain import rules
from models.explain.sources import SourceVote
from models.forecast.edits import Address
from models.forecast.trees import NONE
from workflows.home import RELEASE

HUB, UNHEARD = "hub", "group-"  # assets/explain_plots.js knows that these ids are no arcs
# In pixels: the radius of the wheel on a desktop, and a line and a letter of a label.
_RADIUS, _LINE, _LETTER = 255, 11, 5.4
_LETTERS, _NO_BREAK = 11, "\N{NO-BREAK SPACE}"
_GAP = 0.03  # of a source's or an ensemble's angle, which its trees leave free


def key(screen: Screen) -> str:
    """Return everything that the drawing depends on."""
    view = screen.view
    if view.focus:  # leaves are labelled in the target's unit
        start = screen.value_at(screen.votes.start[view.focus.ensemble])
        labels = [words.number(start, 3), screen.vote_of(view.focus.ensemble).name]
    else:
        labels = [f"{vote.name} {weight_label(screen, vote)}" for vote in _unedited(screen)]
        labels += screen.unheard_groups.values()
    digest = screen.site.version.digest
    drawn = [view.horizon, view.focus, labels, list(screen.unheard_groups), screen.visitor.is_embed]
    return f"wheel {RELEASE} {digest} {drawn}"


def drawing(screen: Screen) -> Figure:
    return screen.home.cache.remember(key(screen), lambda: _draw(screen))


def _draw(screen: Screen) -> Figure:
    focus, horizon = screen.view.focus, screen.view.horizon
    arcs = arcs_shown(screen.meta_ensemble, focus, len(screen.unheard_groups))
    ring_width = _RADIUS / (1 + max(arc.ring for arc in arcs.listed))
    # The id, parent, own size, label and hover text of each slice. The paint fills in a source's.
    slices = [
        (
            str(arc.address),
            str(arc.parent or ("" if focus else HUB)),
            _own_size(arc),
            _label(screen, arc, ring_width),
            "" if arc.address.tree is None else hover_of(screen, arc.address),
        )
        for arc in arcs.listed
    ]
    if not focus:
        for place, (group, reason) in enumerate(screen.unheard_groups.items()):
            name = words.capital(group)
            label = f"<b>{plain(name, 12)}</b><br>no say"
            hover = f"<b>{plain(name)}</b><br>{plain(reason, 64)}"
            slices.append((f"{UNHEARD}{place}", HUB, arcs.least_angle, label, hover))
        hover = "The weighted average of the sources"
        slices.append((HUB, "", 0.0, f"<b>{horizon}-day<br>peak</b>", hover))
    ids, parents, sizes, labels, hovers = map(list, zip(*slices, strict=True))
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
        "insidetextorientation": "auto",
        "textfont": {"size": 11},
        "marker": {"colors": ["#eef2f5"] * len(ids), "line": {"color": "#fff", "width": 0.6}},
    }
    return figure([sunburst], margin=dict.fromkeys("lrtb", 4))


def _own_size(arc: Arc) -> float:
    """Return what an arc adds to the sizes of those outside it."""
    if arc.is_outermost:
        return arc.angle
    return _GAP * arc.angle if arc.ring and arc.address.tree is None else 0.0


def _label(screen: Screen, arc: Arc, ring_width: float) -> str:
    address, vote = arc.address, screen.vote_of(arc.address.ensemble)
    if address.tree is None and not arc.ring:
        name = vote.name if address.is_source else screen.ensemble_name(address.ensemble)
        return f"<b>{plain(name, _LETTERS)}</b>"
    if address.is_source:
        name = "<br>".join(_lines(vote.name.replace(" + ", f"{_NO_BREAK}+ "), _LETTERS))
        return f"<b>{name}</b><br>{_weight(screen, address.ensemble)}"
    if address.tree is None:
        return str(vote.source.places.index(address.ensemble) + 1)
    room = int(arc.angle * 2 * math.pi * (arc.ring + 0.5) * ring_width / _LINE)
    if not room:
        return ""
    if not address.node:
        return f"<b>Tree {address.tree + 1}</b>"
    label = rules.label_at(screen.meta_ensemble, screen.variables, address)
    lines = _lines(label, max(_LETTERS + 2, int(ring_width / _LETTER)))
    if screen.view.focus and _is_leaf(screen, address):
        value = f"<b>{_leaf_value(screen, address)}</b>"
        lines = [*lines, value] if len(lines) <= room else [value]
    return "<br>".join(lines) if len(lines) <= room + 1 else ""  # plotly shrinks a label to fit


def _lines(text: str, letters: int) -> list[str]:
    return [plain(line) for line in wrap(text, letters, break_long_words=False)]


def _weight(screen: Screen, ensemble: int) -> str:
    """Return a source's weight before edits. The paint writes over it, which needs no redraw."""
    vote = next(each for each in _unedited(screen) if ensemble in each.source.places)
    return weight_label(screen, vote)


def _unedited(screen: Screen) -> list[SourceVote]:
    return screen.forecast.unedited.as_measured.source_votes(screen.view.horizon)


def _is_leaf(screen: Screen, address: Address) -> bool:
    return bool(rules.tree_at(screen.meta_ensemble, address).column[address.node] == NONE)


def _leaf_value(screen: Screen, address: Address) -> str:
    """Return the peak that a leaf gives from this day's starting point, as it was trained."""
    step = rules.tree_at(screen.meta_ensemble, address).mean[address.node]
    return words.number(screen.value_at(screen.votes.start[address.ensemble] + step))
