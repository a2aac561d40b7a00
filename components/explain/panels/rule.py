"""Rule explanation: the chosen arc as a sentence, and the dated samples behind it."""

from dataclasses import dataclass, replace
from math import isnan
from typing import Any

import numpy as np

from components.explain.panels.rule_plot import plot_of
from components.explain.screen import Panel, Screen
from components.explain.view import Tab, View
from models import words
from models.explain import rules
from models.explain.conditions import in_units, value_text
from models.explain.rules import RuleEvidence, Split
from models.forecast.edits import Address
from models.forecast.inputs import AT_SAMPLE, DATES, SEASON, InputKind
from models.forecast.starting_points import Start
from workflows.forecast.current_values import limit_on
from workflows.forecast.rules import day_of_peak, samples_behind
from workflows.training.review import branch_effects

_PAGE = 40


@dataclass(frozen=True)
class SampleRow:
    day: int
    draws: int
    value: str  # of the split's input
    source: str  # the sample that it comes from
    start: str
    peak: str
    peak_day: int | None = None
    excluded: bool = False


def inputs(screen: Screen) -> View | None:
    view = screen.view
    if view.tab is not Tab.RULE:
        return None
    if view.selected is None:
        return screen.view_with("horizon")
    ticked = view.proposal if view.proposal and view.proposal.days else None
    own = screen.view_with("day", "horizon", "what_if", "draft", "selected", "rule", "rule_page")
    return replace(own, proposal=ticked)


def panel(screen: Screen) -> Panel:
    address, meta_ensemble = screen.view.selected, screen.meta_ensemble
    if address is None:
        return Panel(screen.render("rule", address=None))
    member = meta_ensemble.members[address.ensemble]
    if address.tree is None:
        vote = screen.vote_of(address.ensemble)
        offers = branch_effects(screen.forecast).get(member.ensemble.recipe.branch, {})
        html = screen.render(
            "source" if address.is_source else "ensemble",
            address=address,
            member=member,
            vote=vote,
            trees=sum(len(member.ensemble.trees) for member in vote.source.members),
            offer=offers.get(address.horizon),
        )
        return Panel(html)
    values = _about_arc(screen, address)
    split = rules.split_at(meta_ensemble, address, screen.day_inputs.row)
    if split is None or not values["days"]:
        return Panel(screen.render("rule", split=None, **values))
    evidence = rules.evidence_for(meta_ensemble, address, split)
    listed, is_own = np.flatnonzero(evidence.in_arc), not member.ensemble.origin
    page = min(screen.view.rule_page, (len(listed) - 1) // _PAGE)
    rows, samples = listed[page * _PAGE :][:_PAGE].tolist(), None
    if is_own and split.input.variable != SEASON.name:
        days = evidence.days[listed]
        behind = samples_behind(
            screen.site.model_and_data, meta_ensemble, split.input.variable, days
        )
        samples = None if np.isnan(behind.sampled).any() else len(np.unique(behind.sampled))
    html = screen.render(
        "rule",
        split=split,
        variable=screen.variables[split.input.variable],
        evidence=evidence,
        samples=samples,
        rows=sample_rows(screen, split, evidence, rows, is_own),
        page=page,
        first=page * _PAGE,
        ticked=set(screen.view.proposal.days if screen.view.proposal else ()),
        **values,
    )
    return Panel(html, plot_of(screen, split, evidence, member.ensemble.origin))


def _about_arc(screen: Screen, address: Address) -> dict[str, Any]:
    meta_ensemble, row = screen.meta_ensemble, screen.day_inputs.row
    member, tree = meta_ensemble.members[address.ensemble], rules.tree_at(meta_ensemble, address)
    e, t, node = address.ensemble, address.tree or 0, address.node or 0
    # A borrowed ensemble's samples are another site's.
    is_withheld = screen.visitor.is_embed and member.ensemble.recipe.start is Start.BORROWED
    leading = [rule for rule in screen.day_rules if rule.number == screen.view.rule]
    to_start = screen.meta_ensemble.evaluator.start_steps(row)[0, e]
    return {
        "address": address,
        "member": member,
        "leading": leading[0] if leading else None,
        "conditions": rules.conditions_to(meta_ensemble, screen.variables, address, row),
        "question": rules.question_at(meta_ensemble, screen.variables, address, row),
        "departure": screen.edited.departure[e, t, node],
        "as_trained": tree.mean[node],
        "step": tree.mean[node] - (tree.mean[tree.parent[node]] if node else -to_start),
        "days": None if is_withheld else rules.distinct_days(meta_ensemble, e, t, node),
        "few_days": rules.FEW_DAYS,
        "on_path": node in tree.path(int(screen.votes.leaf[e, t])),
    }


def sample_rows(
    screen: Screen, split: Split, evidence: RuleEvidence, rows: list[int], is_own: bool
) -> list[SampleRow]:
    kind, model_and_data = split.input.kind, screen.site.model_and_data
    found = [
        SampleRow(
            day=int(evidence.days[row]),
            draws=int(evidence.draws[row]),
            value=value_text(
                kind, float(in_units(kind, evidence.value[row], screen.offset)), split.limit
            ),
            source="",
            start=words.number(evidence.start[row], 3),
            peak=words.number(evidence.peak[row], 3),
        )
        for row in rows
    ]
    if not is_own:
        return found
    name, days = split.input.variable, evidence.days[rows]
    behind = samples_behind(model_and_data, screen.meta_ensemble, name, days)
    exclusions = [
        each
        for each in model_and_data.excluded_since_training
        if each.variable in (name, screen.target.name)
    ]
    target, series = model_and_data.target_series, model_and_data.record.get(name)
    starts = samples_behind(model_and_data, screen.meta_ensemble, screen.target.name, days)
    shows_sample = kind in (InputKind.LOG_VALUE, InputKind.LATEST)
    for place, row in enumerate(found):
        sampled, peak = behind.sampled[place], evidence.peak[rows[place]]
        peak_day = day_of_peak(target, row.day, screen.view.horizon, peak)
        starts_at_sample = np.isclose(starts.value[place], evidence.start[rows[place]])
        found[place] = replace(
            row,
            value=(shows_sample and series and limit_on(series, sampled)) or row.value,
            source=_source(split, row.day, behind.value[place], sampled),
            start=(starts_at_sample and limit_on(target, starts.sampled[place])) or row.start,
            peak=(peak_day and limit_on(target, peak_day)) or row.peak,
            peak_day=peak_day,
            excluded=any(exclusion.covers(row.day) for exclusion in exclusions),
        )
    return found


def _source(split: Split, day: int, value: float, sampled: float) -> str:
    """Say where a value came from, unless it was plainly measured on the day itself."""
    kind = split.input.kind
    if isnan(sampled):
        when = "since corrected or removed"
    else:
        when = "" if sampled == day else f"sampled {words.day_name(int(sampled))}"
    if kind in (InputKind.LOG_VALUE, InputKind.LATEST):
        return when
    # The target's own value has a column of its own.
    if not when and kind not in (InputKind.WEEK_MEAN, InputKind.WEEK_CHANGE, *AT_SAMPLE):
        return ""
    latest = "latest sample" if kind in (*DATES, InputKind.USUAL_CHANGE) else "latest"
    return ", ".join(filter(None, [f"{latest} {words.number(value, 3)}", when]))
