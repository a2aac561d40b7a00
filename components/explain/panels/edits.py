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
    site, draft, model_and_data = screen.site, screen.view.draft, screen.site.model_and_data

    def effect(previous: Overlay, current: Overlay) -> EditScores:
        overlays = (Overlay(), previous, current)
        return EditScores(
            *(past_errors(model_and_data, screen.view.horizon, each) for each in overlays)
        )

    drafted = [
        (
            describe(model_and_data, edit),
            effect(site.saved.after(draft[:place]), site.saved.after(draft[: place + 1]))
            if place >= len(draft) - _SCORED
            else None,
        )
        for place, edit in enumerate(draft)
    ]
    version = model_and_data.version.number
    logged = [
        (
            entry,
            effect(*(saved_overlay(site.log[:end], version) for end in (place, place + 1)))
            if entry.version == version and place >= len(site.log) - _SCORED
            else None,
        )
        for place, entry in enumerate(site.log)
    ]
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
