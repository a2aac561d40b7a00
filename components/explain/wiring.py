"""Make Dash callbacks of the controls and plots: read the request, admit it, and answer it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, wraps
from inspect import signature
from typing import Any

from dash import Dash, Input, Output, no_update
from pydantic import (
    BaseModel,
    ConfigDict,
    TypeAdapter,
    ValidationError,
    create_model,
)

from components.charts.figures import figure
from components.explain.actions.common import up_to_date
from components.explain.controls import CONTROLS
from components.explain.scene import FIGURES, checksum, draw
from components.explain.screen import Panel, Screen
from components.explain.view import Message, View, query_for
from components.web.access import admit_to_wheel, needs
from components.web.context import current_home
from models.errors import BloomwheelError, ForbiddenError
from workflows.forecast.open_site import naming_no_donor, naming_no_staff, open_site
from workflows.issued.issue import open_issued

Plot = Callable[[Screen], Panel]
# The part of the view that a plot is drawn from, or None while it is out of sight.
PlotInputs = Callable[[Screen], View | None]
_PLOTS: dict[str, PlotInputs] = {}


@dataclass(frozen=True)
class Request:
    view: View
    arguments: dict[str, Any] = field(default_factory=dict)
    # A checksum of the inputs of each part that the browser shows.
    shown: dict[str, int] = field(default_factory=dict)


_REQUEST, _VIEW = TypeAdapter(Request), TypeAdapter(View)


def add_plot(dash: Dash, plot: Plot, name: str, inputs: PlotInputs) -> None:
    @needs(None)  # `_screen_for` admits it
    @wraps(plot)
    def callback(sent: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        drawn: dict[str, Any] = {"plot": name}
        try:
            panel = plot(up_to_date(_screen_for(_REQUEST.validate_python(sent).view)))
        except (BloomwheelError, ValidationError) as error:
            return no_update, drawn | {"failure": _said(error)}
        drawn |= {"html": panel.html, "plotted": panel.figure is not None}
        return panel.figure or figure([]), drawn

    _PLOTS[name] = inputs
    dash.callback(
        Output(f"{name}-plot", "figure"),
        Output(f"{name}-drawn", "data"),
        Input(f"{name}-inputs", "data"),
        prevent_initial_call=True,
    )(callback)


def add_controls(dash: Dash, with_dependence: Mapping[Callable[..., Screen], Plot]) -> None:
    """Register the controls' callbacks.

    It runs after the plots, whose inputs they set. Some controls draw the dependence plot
    themselves.
    """
    for name, function in CONTROLS.items():
        plot = with_dependence.get(function)
        figures = [*FIGURES, "dependence-plot"] if plot else FIGURES
        outputs = [("scene", "data"), *((each, "figure") for each in figures)]
        outputs += [(f"{plot}-inputs", "data") for plot in _PLOTS]
        dash.callback(
            *(Output(*each, allow_duplicate=True) for each in outputs),
            Input(name, "data"),
            prevent_initial_call=True,
        )(_as_callback(function, plot, [component for component, _ in outputs]))


def _as_callback(
    function: Callable[..., Screen], plot: Plot | None, outputs: list[str]
) -> Callable[..., list[Any]]:
    @needs(None)  # `_screen_for` admits it
    @wraps(function)
    def callback(sent: dict[str, Any]) -> list[Any]:
        try:
            request = _REQUEST.validate_python(sent)
            screen = up_to_date(_screen_for(request.view))
            try:
                screen = function(screen, **dict(_arguments_of(function)(**request.arguments)))
            except BloomwheelError as error:  # the view stays as it was
                screen = replace(screen, message=Message(str(error)))
            answer = _answer(screen, request.shown, plot)
        except (BloomwheelError, ValidationError) as error:
            answer = {"scene": {"failure": _said(error)}}
        answer["scene"]["number"] = sent.get("number")
        return [answer.get(component, no_update) for component in outputs]

    return callback


@cache
def _arguments_of(control: Callable[..., Screen]) -> type[BaseModel]:
    """Return a model that checks a control's arguments, after the screen."""
    _, *wanted = signature(control).parameters.values()
    fields: dict[str, Any] = {
        each.name: (each.annotation, ... if each.default is each.empty else each.default)
        for each in wanted
    }
    return create_model(control.__name__, __config__=ConfigDict(extra="forbid"), **fields)


def _answer(screen: Screen, shown: dict[str, int], dependence: Plot | None) -> dict[str, Any]:
    """Return a control's answer, by component."""
    scene, figures = draw(screen, shown)
    scene["view"] = _VIEW.dump_python(screen.view, mode="json")
    scene["query"], scene["awaited"] = query_for(screen.view, screen.day), []
    answer: dict[str, Any] = {"scene": scene, **figures}
    for name, inputs in _PLOTS.items():
        if not (view := inputs(screen)):
            continue
        scene["shown"][f"{name}-plot"] = key = checksum(screen, view)
        if key == shown.get(f"{name}-plot"):
            continue
        if dependence and name == "dependence":
            answer["dependence-plot"] = dependence(replace(screen, view=view)).figure
        else:
            scene["awaited"].append(name)
            answer[f"{name}-inputs"] = {"view": _VIEW.dump_python(view, mode="json")}
    return answer


def screen_from(fields: Mapping[str, object]) -> Screen:
    """Admit the visitor to a view that is given as plain values."""
    return _screen_for(_VIEW.validate_python(fields))


def _screen_for(view: View) -> Screen:
    home = current_home()
    name, who = admit_to_wheel(view.site, view.key)
    if who.is_embed and (view.pinned or view.issued):
        raise ForbiddenError("This link shows the current forecast only.")
    if view.issued:
        site = open_issued(home, name, view.issued, view.target or "")
    else:
        site = open_site(home, name, view.pinned, view.target or "")
    if who.is_embed:
        site = naming_no_donor(site)
    if not who.sees_names:
        site = naming_no_staff(site)
    return Screen(home, site, view, who)


def _said(error: Exception) -> str:
    return str(error) if isinstance(error, BloomwheelError) else "Reload this page."
