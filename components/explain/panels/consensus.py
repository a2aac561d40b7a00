"""Consensus: what each source says, on one axis with the latest sample and the levels."""

import numpy as np

from components.charts.axes import log_axis
from components.charts.figures import (
    ACCENT,
    INK,
    MUTED,
    SOFT,
    WARM,
    Figure,
    figure,
    plain,
    rule_line,
    scatter,
)
from components.explain.screen import Panel, Screen
from models import words
from models.explain import rules
from models.explain.sources import SourceVote
from models.forecast.edits import Address
from models.forecast.inputs import latest_log_value
from models.forecast.scale import to_log

_NEAR_LEVEL = 0.7  # a level further than this step from every source would only squeeze the axis
_NOTICEABLE_SHARE = 0.01


def panel(screen: Screen) -> Panel:
    votes, meta_ensemble = screen.votes, screen.meta_ensemble
    heard = sorted(
        (vote for vote in screen.source_votes if vote.share), key=lambda vote: -vote.share
    )
    if not heard:
        return Panel(screen.render("consensus", heard=heard))
    thin = []
    for e, t in np.argwhere(votes.tree_share >= _NOTICEABLE_SHARE).tolist():
        days = rules.distinct_days(meta_ensemble, e, t, votes.leaf[e, t])
        if days is not None and days < rules.FEW_DAYS:
            thin.append((Address(meta_ensemble.horizon, e, t, int(votes.leaf[e, t])), days))
    weighty = [vote for vote in heard if vote.share >= _NOTICEABLE_SHARE]
    html = screen.render(
        "consensus",
        heard=heard,
        by_value=sorted(weighty, key=lambda vote: vote.log_value or 0),
        weak=[v for v in weighty if v.source.held_out is None or v.source.held_out.r2 <= 0],
        thin=sorted(thin, key=lambda item: item[1]),
    )
    return Panel(html, _plot(screen, heard))


def _plot(screen: Screen, heard: list[SourceVote]) -> Figure:
    votes, selected = screen.votes, screen.view.selected
    says = np.maximum([vote.log_value or 0 for vote in heard], 0)
    latest, forecast = float(latest_log_value(screen.day_inputs.row)[0]), screen.outlook.log_value
    lines = [(forecast, INK, "Forecast")]
    if not screen.outlook.is_rough:
        lines.append((latest, MUTED, "Latest sample"))
    for level in screen.site.target_levels:
        at = float(to_log(level.threshold, screen.offset))
        if says.min() - _NEAR_LEVEL < at < says.max() + _NEAR_LEVEL:
            lines.append((at, WARM, level.name))
    row_of = {e: row for row, vote in enumerate(heard) for e in vote.source.places}
    e, t = np.nonzero(votes.tree_share)
    trees = np.maximum(votes.tree_log_value[e, t], 0)
    axis = log_axis(says, trees, np.array([at for at, _, _ in lines]), offset=screen.offset)
    hover = [
        f"<b>{plain(vote.name)}</b><br>{plain(words.amount(screen.value_at(at), screen.target))}"
        for vote, at in zip(heard, says, strict=True)
    ]
    chosen = [bool(selected and selected.ensemble in vote.source.places) for vote in heard]
    traces = [
        scatter(
            trees,
            [row_of[each] for each in e.tolist()],
            mode="markers",
            marker={"color": SOFT, "size": 5},
        ),
        scatter(
            says,
            np.arange(len(heard)),
            hover,
            marker={
                "color": np.where(chosen, WARM, ACCENT).tolist(),
                "opacity": 0.9,
                "size": [7 + 14 * vote.share**0.5 for vote in heard],
            },
            customdata=[str(screen.source_address(vote.source.places[0])) for vote in heard],
        ),
    ]
    return figure(
        traces,
        xaxis=axis.layout(f"{screen.view.horizon}-day peak, {screen.target.unit}".rstrip(", "), 4),
        yaxis={
            "range": [len(heard) - 0.4, -0.7],
            "tickvals": list(range(len(heard))),
            "ticktext": [plain(f"{vote.name[:26]}, {words.weight(vote.share)}") for vote in heard],
        },
        shapes=[rule_line("x", at, colour) for at, colour, _ in lines],
        # Neighbouring names take turns on two rows, so that they do not overlap.
        annotations=[
            {
                "x": at,
                "y": 1,
                "yref": "paper",
                "yanchor": "bottom",
                "yshift": 12 * (place % 2),
                "showarrow": False,
                "text": plain(name),
                "font": {"size": 10, "color": colour},
            }
            for place, (at, colour, name) in enumerate(sorted(lines))
        ],
        margin={"t": 32},
    )
