"""Rule explanation: the chosen arc as a sentence, and the dated samples behind it."""

from dataclasses import replace
from math import isnan
from typing import Any

import numpy as np

from components.charts.axes import axis_over, factor_axis, log_axis
from components.charts.figures import ACCENT, INK, WARM, Figure, figure, plain, rule_line, scatter
from components.explain.screen import Panel, Screen
from models.arrays import Floats
from models.explain import rules, words
from models.explain.rules import RuleEvidence, Split
from models.forecast.inputs import DATES, InputKind
from models.forecast.scale import from_log
from models.forecast.starting_points import Start
from models.forecast.trees import Origin
from workflows.training.review import branch_effects

_AS_MEASURED = (InputKind.LOG_VALUE, InputKind.LATEST, *DATES)
_PAGE = 40


def panel(screen: Screen) -> Panel:
    address, meta_ensemble = screen.view.selected, screen.meta_ensemble
    if address is None:
        return Panel(screen.render("rule", address=None))
    member = meta_ensemble.members[address.ensemble]
    if address.tree is None:
        reads = dict.fromkeys(meta_ensemble.inputs[c].variable for c in member.ensemble.columns)
        offer = branch_effects(screen.forecast).get(member.ensemble.recipe, {}).get(address.horizon)
        html = screen.render("ensemble", address=address, member=member, reads=reads, offer=offer)
        return Panel(html)
    tree, node = rules.tree_at(meta_ensemble, address), address.node or 0
    place = (address.ensemble, address.tree, node)
    values: dict[str, Any] = {
        "address": address,
        "member": member,
        "conditions": rules.conditions_to(meta_ensemble, screen.variables, tree, node),
        "question": rules.question_at(meta_ensemble, screen.variables, tree, node),
        "departure": screen.edited.departure[place],
        "as_trained": tree.mean[node],
        "days": rules.distinct_days(meta_ensemble, *place),
        "few_days": rules.FEW_DAYS,
        "on_path": node in tree.path(int(screen.votes.leaf[place[:2]])),
    }
    if screen.visitor.is_embed and member.ensemble.recipe.start is Start.BORROWED:
        values["days"] = None  # they are another site's samples
    split = rules.split_at(meta_ensemble, address)
    if split is None or not values["days"]:
        return Panel(screen.render("rule", split=None, **values))
    evidence = rules.evidence_for(meta_ensemble, address, split)
    listed = np.flatnonzero(evidence.in_arc)
    first = min(screen.view.rule_page, (len(listed) - 1) // _PAGE) * _PAGE
    rows = listed[first : first + _PAGE]
    days = evidence.days[rows].tolist()
    is_own = not member.ensemble.origin
    is_plain = split.input.kind in _AS_MEASURED
    html = screen.render(
        "rule",
        split=split,
        is_plain=is_plain,
        measured=_measured(screen, split, days) if is_own and _is_trend(split) else None,
        excluded=[day for day in days if is_own and _is_excluded(screen, split, day)],
        variable=screen.variables[split.input.variable],
        evidence=evidence,
        rows=rows.tolist(),
        first=first,
        ticked=set(screen.view.proposal.days if screen.view.proposal else ()),
        crossing=_crossing(screen, split),
        **values,
    )
    return Panel(html, _plot(screen, split, evidence, member.ensemble.origin))


def _is_trend(split: Split) -> bool:
    """Whether it asks how a measurement compares with something, and not what it is."""
    return split.input.kind not in (*_AS_MEASURED, InputKind.USUAL_CHANGE)


def _measured(screen: Screen, split: Split, days: list[int]) -> list[float]:
    """The values behind a trend, as the model was trained on them."""
    meta_ensemble = screen.meta_ensemble
    lead = screen.day_inputs.columns_of(split.input.variable).argmax()
    values = meta_ensemble.samples.rows[meta_ensemble.samples.days.searchsorted(days), lead]
    if meta_ensemble.inputs[lead].kind is InputKind.LOG_VALUE:
        values = from_log(values, screen.offset)
    return values.tolist()


def _is_excluded(screen: Screen, split: Split, day: int) -> bool:
    return any(
        each.variable in (split.input.variable, screen.target.name) and each.covers(day)
        for each in screen.site.model_and_data.excluded_since_training
    )


def _crossing(screen: Screen, split: Split) -> float | None:
    """For a rule on a trend, the value at which it would switch on this day."""
    if not _is_trend(split):
        return None
    columns, thresholds = np.array([split.column]), np.array([split.threshold])
    crossing = float(screen.day_inputs.crossings(split.input.variable, columns, thresholds)[0])
    return None if isnan(crossing) else crossing


def _plot(screen: Screen, split: Split, evidence: RuleEvidence, origin: Origin | None) -> Figure:
    variable, kind = screen.variables[split.input.variable], split.input.kind
    today = screen.day_inputs.row[0, split.column]
    across = np.append(evidence.value, [split.threshold, today])
    x, xaxis = _across(screen, split, across)
    followed, proposal = evidence.followed, screen.view.proposal
    # Only this site's own training days can be discounted.
    target = replace(screen.target, unit=origin.unit) if origin else screen.target
    discounted = np.isin(evidence.days, () if origin else list(screen.forecast.overlay.days))
    ticked = np.isin(evidence.days, proposal.days if proposal and not origin else ())

    traces, shapes = [], [rule_line("x", float(x[-2]), INK)]
    for above, colour, symbol in ((False, ACCENT, "circle"), (True, WARM, "diamond")):
        side = np.flatnonzero(evidence.above == above)
        if not len(side):
            continue
        hover = [
            f"<b>{words.day_name(evidence.days[row])}</b><br>"
            + plain(words.input_amount(variable, kind, evidence.value[row], screen.offset))
            + plain(f", then a peak of {words.amount(peak, target)}")
            for row, peak in zip(side, evidence.peak[side].tolist(), strict=True)
        ]
        size = 3.5 + 1.8 * np.sqrt(evidence.draws[side]) + np.where(ticked[side], 3, 0)
        outline = np.select([ticked[side], discounted[side]], [2, 1], default=0)
        marker = {
            "color": colour,
            "opacity": 0.6 if evidence.in_arc[side].any() else 0.2,
            "size": size.round(1).tolist(),
            "symbol": np.where(discounted[side], "x-thin-open", symbol).tolist(),
            "line": {"color": INK, "width": outline.tolist()},
        }
        days = [] if origin else evidence.days[side].tolist()
        traces.append(scatter(x[side], followed[side], hover, marker=marker, customdata=days))
        mean = np.average(followed[side], weights=evidence.draws[side])
        edge = x[side].max() if above else x[side].min()
        traces.append(scatter([edge, x[-2]], [mean, mean], line={"color": colour, "width": 2.5}))
    marks = [
        {
            "x": x[-2],
            "y": 1,
            "text": plain(words.input_amount(variable, kind, split.threshold, screen.offset)),
            "yanchor": "bottom",
        }
    ]
    if not isnan(today):
        marks.append({"x": x[-1], "y": 0, "text": "this day<br>▼", "yanchor": "bottom"})
    return figure(
        traces,
        xaxis=xaxis | {"fixedrange": False},
        yaxis=factor_axis(followed, "Peak that followed ÷ starting point") | {"fixedrange": False},
        shapes=shapes,
        annotations=[
            {**mark, "x": float(mark["x"]), "yref": "paper", "showarrow": False} for mark in marks
        ],
        margin={"t": 20},
        dragmode="zoom" if origin else "lasso",
    )


def _across(screen: Screen, split: Split, values: Floats) -> tuple[Floats, dict[str, Any]]:
    """Positions for values of the split's input, and the axis that they lie on."""
    variable, kind = screen.variables[split.input.variable], split.input.kind
    title = words.input_name(variable, kind)
    if kind in words.RATIOS:
        return values, factor_axis(np.nan_to_num(values), title)
    if variable.unit:
        title += f", {variable.unit}"
    if kind is InputKind.LOG_VALUE:
        return values, log_axis(values, offset=screen.offset).layout(title)
    if kind is InputKind.DAY_FROM_JULY:
        months = {1: "Jul", 62: "Sep", 123: "Nov", 184: "Jan", 243: "Mar", 304: "May"}
        return values, {
            "title": {"text": title},
            "tickvals": list(months),
            "ticktext": list(months.values()),
        }
    axis = axis_over(np.sort(values[~np.isnan(values)]), variable)
    return axis.position(values), axis.layout(title)
