"""Edits: the private draft, what is in force, and the log."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from components.explain.screen import Panel, Screen
from models import words
from models.forecast.edits import Overlay
from models.forecast.scale import to_log
from workflows.forecast.edits import (
    LogEntry,
    PastErrors,
    describe,
    describe_draft,
    past_errors,
    peak_after,
)
from workflows.forecast.open_site import saved_overlay
from workflows.forecast.predict import latest_forecast

# Scoring an edit runs every training day through the model, so only the newest are scored.
_SCORED = 12


@dataclass(frozen=True)
class EditScores:
    original: PastErrors
    previous: PastErrors
    current: PastErrors


def panel(screen: Screen) -> Panel:
    site, draft, horizon = screen.site, screen.view.draft, screen.view.horizon
    model_and_data = site.model_and_data

    def effect(previous: Overlay, current: Overlay) -> EditScores:
        return EditScores(
            original=past_errors(model_and_data, horizon, Overlay()),
            previous=past_errors(model_and_data, horizon, previous),
            current=past_errors(model_and_data, horizon, current),
        )

    drafted = []
    for place, (edit, text) in enumerate(zip(draft, describe_draft(site, draft), strict=True)):
        scores = None
        if place >= len(draft) - _SCORED and not edit.adjustment:
            scores = effect(site.saved.after(draft[:place]), site.saved.after(draft[: place + 1]))
        drafted.append((text, scores))

    version = site.version.number
    logged = []
    for place, entry in enumerate(site.log):
        scores = None
        is_of_model = entry.version == version and not all(e.adjustment for e in entry.edits)
        if is_of_model and place >= len(site.log) - _SCORED:
            previous = saved_overlay(site.log[:place], version)
            scores = effect(previous, saved_overlay(site.log[: place + 1], version))
        logged.append((entry, scores, list(_outcomes(screen, entry, site.log[place + 1 :]))))
    before = latest_forecast(site)
    after = before.under(screen.overlay)
    html = screen.render(
        "edits",
        drafted=drafted[::-1],
        logged=logged[::-1],
        in_force=[(e, describe(model_and_data, e)) for e in screen.forecast.overlay.as_edits()],
        before=before,
        after=after,
        lowered=after.lowers(before, site.target_levels),
    )
    return Panel(html)


def _outcomes(screen: Screen, entry: LogEntry, later: Sequence[LogEntry]) -> Iterator[str]:
    """Say how each adjustment in the entry did against the peak that followed."""
    for edit in entry.edits:
        made = edit.adjustment
        if not made or edit.trust == 1 or made.variable != screen.target.name:
            continue
        in_force = Overlay().after([edit])
        for other in later:
            if any(in_force.replaced_by(edit) for edit in other.edits):
                yield f"It ended on {words.day_name(other.day)}, when {other.author} replaced it."
                break
        peak = peak_after(screen.site.model_and_data, entry.day, made.horizon)
        if peak is None:
            yield "It will be scored once its days are over and a sample from them is in."
            continue
        values = [peak, entry.before[made.horizon], entry.after[made.horizon]]
        observed, before, after = to_log(values, screen.offset)
        closer = "closer" if abs(after - observed) < abs(before - observed) else "no closer"
        yield f"The peak was {words.amount(peak, screen.target, 3)}, so it came {closer}."
