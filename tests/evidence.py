"""Check that every arc's sentence and samples are true, by reading them as a person would."""

import re
from datetime import datetime

import numpy as np

from components.explain.panels.rule import sample_rows
from components.explain.screen import Screen
from components.explain.view import View
from components.web.access import Visitor
from models.days import to_day
from models.explain import rules
from models.forecast.edits import Address
from models.forecast.inputs import DATES, InputKind
from workflows.forecast.open_site import open_site

_NUMBER = r"[−+]?[\d,]*\.?\d+"


def untrue_arcs(home, name, horizon, every=1):
    """Yields each arc's address and faults, which are none for a sound arc."""
    site = open_site(home, name)
    screen = Screen(home, site, View(name, horizon=horizon), Visitor())
    arcs = [
        Address(horizon, e, t, node)
        for e, ensemble in enumerate(screen.meta_ensemble.ensembles)
        for t, tree in enumerate(ensemble.trees)
        for node in range(1, len(tree.column))
    ]
    for arc in arcs[::every]:
        yield arc, list(_faults(screen, arc))


def _faults(screen, arc):
    meta_ensemble, variables = screen.meta_ensemble, screen.variables
    whole = rules.conditions_to(meta_ensemble, variables, arc)
    if len({re.sub(rf"(above|at most) {_NUMBER}", "", each) for each in whole}) < len(whole):
        yield f"asks the same thing twice: {whole}"
    if any(re.search(r"by (more than )?0 |no time|\bnan\b", each) for each in whole):
        yield f"nonsense: {whole}"
    split, sentence = (
        rules.split_at(meta_ensemble, arc),
        rules.condition_at(meta_ensemble, variables, arc),
    )
    evidence = rules.evidence_for(meta_ensemble, arc, split)
    is_measured = split.input.kind in (InputKind.LATEST, InputKind.WEEK_MEAN)
    if is_measured and split.limit < screen.site.record[split.input.variable].value.min():
        yield f"is below every value on record: {sentence}"
    for row in sample_rows(screen, split, evidence, np.flatnonzero(evidence.in_arc).tolist(), True):
        if row.value.startswith(("<", ">")):
            continue  # a limit is shown as the lab gave it, and not as it is counted
        if not _meets(sentence, split.input.kind, row.value):
            yield f"{row.value} is listed under: {sentence}"
        if "corrected" in row.source or row.peak_day is None:
            yield f"no sample is found for day {row.day}: {row}"
        if split.input.kind is InputKind.LATEST:
            series = screen.site.record[split.input.variable]
            sampled = _day(row.source.removeprefix("sampled ")) if row.source else row.day
            if not np.isclose(
                series.value[series.sampled == sampled], _read(row.value), 0.01
            ).any():
                yield f"{row.value} was not measured on day {sampled}"


def _meets(sentence, kind, shown):
    if kind in DATES:
        first, *last, day = (
            _day(f"{d} 2001") for d in [*re.findall(r"\d+ \w{3}", sentence), shown]
        )
        last = last[0] if last else first
        return first <= day <= last if first <= last else not last < day < first
    found = re.search(
        rf"(above|at most|rose by more than|did not \w+ by[a-z ]*|fell by) ({_NUMBER})(% of)?",
        sentence,
    )
    limit, value = round(_read(found[2]) / (100 if found[3] else 1), 12), _read(shown.lstrip("×"))
    return {
        "above": value > limit,
        "at most": value <= limit,
        "rose by more than": value > limit,
        "did not rise by more than": value <= limit,
        "fell by": value <= -limit,
        "did not fall by": value > -limit,
    }[found[1]]


def _read(text):
    return float(text.replace(",", "").replace("−", "-"))


def _day(text):
    return to_day(datetime.strptime(text, "%d %b %Y").date())
