"""Edits: the private draft, what is in force, and the log."""

from dataclasses import dataclass

from components.explain.screen import Panel, Screen
from models.forecast.edits import Overlay
from workflows.forecast.edits import Miss, describe, past_miss
from workflows.forecast.open_site import saved_overlay
from workflows.forecast.predict import latest_forecast

# Scoring an edit runs every training day through the model, so only the newest are scored.
_SCORED = 12


@dataclass(frozen=True)
class Effect:
    original: Miss
    previous: Miss
    current: Miss


def panel(screen: Screen) -> Panel:
    site, draft, basis = screen.site, screen.view.draft, screen.site.basis

    def effect(previous: Overlay, current: Overlay) -> Effect:
        overlays = (Overlay(), previous, current)
        return Effect(*(past_miss(basis, screen.view.horizon, each) for each in overlays))

    drafted = [
        (
            describe(basis, edit),
            effect(site.saved.after(draft[:place]), site.saved.after(draft[: place + 1]))
            if place >= len(draft) - _SCORED
            else None,
        )
        for place, edit in enumerate(draft)
    ]
    version = basis.version.number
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
        in_force=[describe(basis, edit) for edit in screen.forecast.overlay.as_edits()],
        before=before,
        after=after,
        lowered=after.lowers(before, site.target_levels),
    )
    return Panel(html)
