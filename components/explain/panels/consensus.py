"""Consensus: what every tree and ensemble predicts, and which of them are weak."""

import numpy as np

from components.charts.axes import log_axis
from components.charts.figures import (
    ACCENT,
    INK,
    SOFT,
    WARM,
    Figure,
    figure,
    plain,
    rule_line,
    scatter,
)
from components.explain.screen import Panel, Screen
from models.explain import rules, words
from models.forecast.edits import Address

_BINS = 24
_MOST_NAMED_ROWS = 16


def panel(screen: Screen) -> Panel:
    votes, meta_ensemble = screen.votes, screen.meta_ensemble
    if not screen.outlook.has_model:
        return Panel(screen.render("consensus", middle=None))
    unskilled = [
        (Address(meta_ensemble.horizon, e), member.held_out)
        for e, member in enumerate(meta_ensemble.members)
        if votes.share[e] and (member.held_out is None or member.held_out.skill <= 0)
    ]
    thin = []
    for e, t in np.argwhere(votes.tree_share).tolist():
        days = rules.distinct_days(meta_ensemble, e, t, votes.leaf[e, t])
        if days is not None and days < rules.FEW_DAYS:
            thin.append((Address(meta_ensemble.horizon, e, t, int(votes.leaf[e, t])), days))
    predicted = votes.log_value[votes.share > 0]
    html = screen.render(
        "consensus",
        middle=votes.middle(0.8),
        lowest=predicted.min(),
        highest=predicted.max(),
        ensembles=len(predicted),
        trees=int((votes.tree_share > 0).sum()),
        unskilled=unskilled,
        thin=sorted(thin, key=lambda item: item[1]),
    )
    return Panel(html, _plot(screen))


def _plot(screen: Screen) -> Figure:
    votes, horizon, selected = screen.votes, screen.view.horizon, screen.view.selected
    e, t = np.nonzero(votes.tree_share)
    log_value, share = np.maximum(votes.tree_log_value[e, t], 0), votes.tree_share[e, t]
    active = np.flatnonzero(votes.share)
    ensemble_log_value = np.maximum(votes.log_value[active], 0)
    axis = log_axis(log_value, screen.outlook.log_value, offset=screen.offset)
    weight, edges = np.histogram(
        log_value, _BINS, (axis.ends[0] - 1e-9, axis.ends[1] + 1e-9), weights=share
    )

    def amount_at(at: float) -> str:
        return plain(words.amount(screen.value_at(at), screen.target))

    trees = [Address(horizon, *place) for place in zip(e.tolist(), t.tolist(), strict=True)]
    chosen = [bool(selected and selected.of_tree == tree) for tree in trees]
    traces = [
        {
            "type": "bar",
            "x": ((edges[1:] + edges[:-1]) / 2).tolist(),
            "y": weight.tolist(),
            "yaxis": "y2",
            "marker": {"color": SOFT},
            "hoverinfo": "skip",
        },
        scatter(
            ensemble_log_value,
            active - 0.22,
            [
                f"<b>{plain(screen.ensemble_name(each))}</b><br>"
                f"{amount_at(at)}, weight {votes.share[each]:.0%}"
                for each, at in zip(active.tolist(), ensemble_log_value, strict=True)
            ],
            marker={"symbol": "triangle-down", "size": 9, "color": INK},
            customdata=[str(Address(horizon, each)) for each in active.tolist()],
        ),
        scatter(
            log_value,
            e + 0.14,
            [
                f"{plain(screen.ensemble_name(tree.ensemble))}, tree {number + 1}<br>"
                f"{amount_at(at)}"
                for tree, number, at in zip(trees, t, log_value, strict=True)
            ],
            marker={
                "color": np.where(chosen, WARM, ACCENT).tolist(),
                "opacity": 0.7,
                "size": (4 + 4 * np.sqrt(share / share.max()) + np.where(chosen, 4, 0)).tolist(),
            },
            customdata=list(map(str, trees)),
        ),
    ]
    rows = range(len(votes.share))
    named = list(rows)
    if len(rows) > _MOST_NAMED_ROWS:  # only the first of each family has room
        recipes = [ensemble.recipe for ensemble in screen.meta_ensemble.ensembles]
        named = [row for row in rows if recipes.index(recipes[row]) == row][:_MOST_NAMED_ROWS]
    names = [plain(screen.ensemble_name(row)[:26]) for row in named]
    return figure(
        traces,
        xaxis=axis.layout(f"{horizon}-day peak, {screen.target.unit}".rstrip(", "), 4),
        yaxis={
            "domain": [0, 0.84],
            "range": [len(rows) - 0.4, -0.7],
            "tickvals": named,
            "ticktext": names,
        },
        yaxis2={"domain": [0.86, 1], "visible": False, "fixedrange": True},
        shapes=[rule_line("x", screen.outlook.log_value, INK)],
        bargap=0.08,
    )
