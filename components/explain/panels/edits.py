"""Edits: the private draft, what is in force, and the log."""

from dataclasses import dataclass

from components.explain.screen import Panel, Screen
from models.forecast.edits import Overlay
from workflows.forecast.edits import PastErrors, describe, past_errors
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
    for place, edit in enumerate(draft):
        scores = None
        if place >= len(draft) - _SCORED:
            scores = effect(site.saved.after(draft[:place]), site.saved.after(draft[: place + 1]))
        drafted.append((describe(model_and_data, edit), scores))

    version = site.version.number
    logged = []
    for place, entry in enumerate(site.log):
        scores = None
        if entry.version == version and place >= len(site.log) - _SCORED:
            previous = saved_overlay(site.log[:place], version)
            scores = effect(previous, saved_overlay(site.log[: place + 1], version))
        logged.append((entry, scores))
    before = latest_forecast(site)
    after = before.under(screen.forecast.overlay)
    html = screen.render(
        "edits",
        drafted=drafted[::-1],
        logged=logged[::-1],
        in_force=[describe(model_and_data, edit) for edit in screen.forecast.overlay.as_edits()],
        before=before,
        after=after,
        lowered=after.lowers(before, site.target_levels),
    )
    return Panel(html)
