"""The Explain screen's main callbacks. The lesser controls are in `actions`.

A control changes the view, and the panels whose inputs it changed are drawn in its answer. The two
costly plots are callbacks of their own, which fire only when a control has changed their inputs.
"""

from dataclasses import replace

from dash import ClientsideFunction, Dash, Input, Output

from components.explain import wiring
from components.explain.actions import common, edits, links, navigation, scenarios, what_if
from components.explain.controls import control
from components.explain.panels import dependence, rule
from components.explain.screen import Panel, Screen
from components.explain.view import Message
from models.errors import BloomwheelError
from workflows.typed_values import parse_number

__all__ = ["edits", "links", "navigation", "scenarios", "what_if"]  # they define controls


@control
def select_arc(screen: Screen, arc: str, explain: bool = False) -> Screen:
    """Select an arc.

    A click on the wheel also opens the rule. A click inside a tab stays in that tab.
    """
    return common.with_selection(screen, common.address_in(screen, arc), explain)


@control
def prune_arc(screen: Screen, trust: common.Trust) -> Screen:
    """Give the selection the trust that the button named, so that a repeat changes nothing."""
    proposal = screen.view.proposal
    return common.with_edit(screen, replace(proposal, trust=trust)) if proposal else screen


@control
def prune_rule(screen: Screen, number: int, trust: common.Trust) -> Screen:
    """Set the trust in every arc of a leading rule, as one edit."""
    return common.with_edit(screen, replace(common.day_rule(screen, number).edit, trust=trust))


@control
def type_what_if(screen: Screen, variable: str, value: str) -> Screen:
    name = common.known_variable(screen, variable)
    try:
        return common.changed(common.suppose(screen, name, parse_number(value)), variable=name)
    except BloomwheelError as error:
        return common.changed(screen, Message(str(error), variable=name, typed=value))


def partial_dependence(screen: Screen) -> Panel:
    """Plot how the forecast follows the chosen variable, on this day and on typical ones."""
    return dependence.panel(screen)


def rule_explanation(screen: Screen) -> Panel:
    """Show the chosen arc as a sentence, and the dated samples behind it."""
    return rule.panel(screen)


def register(dash: Dash) -> None:
    wiring.add_plot(dash, partial_dependence, "dependence", dependence.inputs)
    wiring.add_plot(dash, rule_explanation, "rule", rule.inputs)
    # A prune always changes that curve, and a second request would add a fifth to its time.
    wiring.add_controls(dash, dict.fromkeys([prune_arc, prune_rule], partial_dependence))

    def in_browser(function: str, *dependencies: Input | Output, at_start: bool = False) -> None:
        script = ClientsideFunction("bloomwheel", function)
        dash.clientside_callback(script, *dependencies, prevent_initial_call=not at_start)

    in_browser("open", Output("open_link", "data"), Input("opening", "data"), at_start=True)
    in_browser("show", Input("scene", "data"))
    in_browser("showPlot", Input("dependence-drawn", "data"))
    in_browser("showPlot", Input("rule-drawn", "data"))
    in_browser("chooseHorizon", Input("horizon", "value"))
    in_browser("chooseDisplay", Input("display", "value"))
    in_browser("findVariable", Input("search", "value"))
