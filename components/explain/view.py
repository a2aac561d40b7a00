"""All that one browser tab is looking at. The tab keeps it; the server keeps nothing."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated, Literal
from urllib.parse import urlencode

from pydantic import Field, FiniteFloat

from models.days import to_date
from models.forecast.edits import Address, Edit
from workflows.forecast.edits import MAX_DRAFT

WHAT_IF_PREFIX = "set."
MOST_COMPARED = 3
Edits = Annotated[tuple[Edit, ...], Field(max_length=MAX_DRAFT)]


class Tab(StrEnum):
    """The first four stay in view, and the rest are under "More"."""

    DRIVERS = "Drivers"
    RULE = "Rule explanation"
    CONSENSUS = "Consensus"
    EDITS = "Edits"
    SIMILAR = "Similar days"
    SURFACE = "Two variables"
    SCENARIOS = "Scenarios"


@dataclass(frozen=True)
class View:
    site: str
    pinned: Annotated[int, Field(ge=1, lt=2**31)] | None = None  # a model version to look at
    issued: Annotated[int, Field(ge=1, lt=2**31)] | None = None  # or an issued forecast
    target: str | None = None  # of a forecast beside the main one
    key: str | None = None  # an embed link's
    version: int = 0  # of the model that the addresses below refer to
    day: Annotated[int, Field(ge=-50_000, le=100_000)] | None = None  # None: the latest
    horizon: Literal[7, 14] = 7
    tab: Tab = Tab.DRIVERS
    outline: bool = False
    selected: Address | None = None
    rule: int | None = None  # the number of the leading rule that `selected` stands for
    focus: Address | None = None
    rule_page: Annotated[int, Field(ge=0)] = 0
    variable: str | None = None
    lit: bool = False  # whether the arcs that use `variable` are lit
    second_variable: str | None = None
    what_if: dict[str, FiniteFloat] = field(default_factory=dict)
    compared: Annotated[tuple[str, ...], Field(max_length=MOST_COMPARED)] = ()  # saved scenarios
    proposal: Edit | None = None  # shown with its effect, and not yet made
    draft: Edits = ()
    undone: Edits = ()
    seen: Annotated[int, Field(ge=0)] = 0  # entries in the log when the draft was begun
    token: Annotated[str, Field(max_length=40)] = ""  # stays with a draft until it is saved


@dataclass(frozen=True)
class Message:
    text: str
    is_problem: bool = True
    variable: str | None = None  # shown at this variable's field
    typed: str = ""


def query_for(view: View, day: int) -> str:
    """Return the query string that reproduces what is on screen. Drafts stay private."""
    is_of_model = view.what_if or view.selected or view.focus
    query: dict[str, object] = {
        "key": view.key,
        "target": view.target,
        "version": view.pinned,
        "issued": view.issued,
        "day": to_date(day) if view.day is not None or view.what_if else None,
        "days": view.horizon if view.horizon != 7 else None,
        "model": view.version if is_of_model else None,
        "show": "outline" if view.outline else None,
        "focus": view.focus,
        "rule": view.rule,
        "arc": view.selected,
        "variable": view.variable,
        "against": view.second_variable,
        "compare": view.compared or None,
        # An arc alone opens its rule.
        "tab": view.tab.name.lower() if view.tab is not Tab.DRIVERS or view.selected else None,
    }
    query |= {WHAT_IF_PREFIX + name: repr(value) for name, value in view.what_if.items()}
    given = {name: value for name, value in query.items() if value is not None}
    return f"?{urlencode(given, doseq=True)}" if given else ""
