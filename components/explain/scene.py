"""The panels that a control's answer draws: each only when its own inputs have changed."""

import zlib
from collections.abc import Callable
from typing import Any

from components.charts.figures import Figure, figure
from components.explain.panels import (
    card,
    consensus,
    dependence,
    drivers,
    edits,
    leading_rules,
    outline,
    proposal,
    scenarios,
    similar,
    surface,
    variables,
    wheel,
)
from components.explain.screen import Panel, Screen
from components.explain.view import Tab

FIGURES = ("wheel", "tab-plot")
_FORECAST = ("day", "horizon", "what_if", "draft")
_MARKS = (*_FORECAST, "focus", "selected", "rule", "proposal", "variable", "lit")

# Each slot of the layout: what draws it, and the fields of the view that it reads.
_FRAGMENTS: dict[str, tuple[Callable[[Screen], str], tuple[str, ...]]] = {
    "day-bar": (lambda screen: screen.render("day_bar"), ("day",)),
    "edit-bar": (lambda screen: screen.render("edit_bar"), ("day", "draft", "undone")),
    "wheel-bar": (lambda screen: screen.render("wheel_bar"), ("selected", "focus")),
    "legend": (wheel.legend, _MARKS),
    "outline": (outline.html, (*_MARKS, "outline")),
    "card": (card.html, _FORECAST),
    "leading-rules": (leading_rules.html, (*_FORECAST, "rule")),
    "proposal": (proposal.html, (*_FORECAST, "proposal")),
    "tabs": (lambda screen: screen.render("tabs", tabs=list(Tab)), ("tab",)),
    "chosen": (dependence.heading, (*_FORECAST, "variable")),
    "reset": (lambda screen: screen.render("reset"), ("what_if",)),
}
_TABS: dict[Tab, tuple[Callable[[Screen], Panel], tuple[str, ...]]] = {
    Tab.DRIVERS: (drivers.panel, ("horizon", "variable", "lit")),
    Tab.CONSENSUS: (consensus.panel, (*_FORECAST, "selected")),
    Tab.EDITS: (edits.panel, (*_FORECAST, "seen")),
    Tab.SIMILAR: (similar.panel, _FORECAST),
    Tab.SURFACE: (surface.panel, (*_FORECAST, "variable", "second_variable")),
}


def checksum(screen: Screen, inputs: object) -> int:
    """Return a checksum of a part's inputs, and of all that is stored for the site."""
    return zlib.crc32(repr(inputs).encode(), screen.stored_checksum)


def draw(screen: Screen, shown: dict[str, int]) -> tuple[dict[str, Any], dict[str, Figure]]:
    """Return what the browser's `show` takes, and the figures that have changed."""
    view, now_shown = screen.view, dict(shown)

    def has_changed(part: str, inputs: object) -> bool:
        now_shown[part] = checksum(screen, inputs)
        return now_shown[part] != shown.get(part)

    def fields(*names: str) -> list[object]:
        return [getattr(view, name) for name in names]

    fragments = {
        slot: html(screen)
        for slot, (html, reads) in _FRAGMENTS.items()
        if has_changed(slot, fields(*reads))
    }
    fragments["message"] = screen.render("message")
    order = variables.grouped(screen)
    is_new_list = has_changed("variables", order)
    if is_new_list:
        fragments["variables"] = screen.render("variables", groups=order)
    for slot, row in variables.rows(screen, order).items():
        if has_changed(slot, row) or is_new_list:
            fragments[slot] = row

    scene: dict[str, Any] = {"shown": now_shown, "fragments": fragments}
    figures, tab = {}, None
    if view.tab is Tab.SCENARIOS:  # colleagues can change these at any time
        now_shown.pop("tab", None)
        tab = scenarios.panel(screen)
    elif view.tab in _TABS and has_changed("tab", fields("tab", *_TABS[view.tab][1])):
        tab = _TABS[view.tab][0](screen)
    if tab:
        fragments["tab"], scene["plotted"] = tab.html, tab.figure is not None
        if has_changed("tab-plot", tab.figure and now_shown["tab"]):
            figures["tab-plot"] = tab.figure or figure([])
    if has_changed("wheel", wheel.key(screen)):
        figures["wheel"] = wheel.drawing(screen)
    if has_changed("paint", fields(*_MARKS)) or "wheel" in figures:
        scene["paint"] = wheel.paint(screen)
    scene["marker"] = dependence.marker(screen)
    return scene, figures
