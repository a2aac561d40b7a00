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
Edits = Annotated[tuple[Edit, ...], Field(max_length=MAX_DRAFT)]


class Tab(StrEnum):
    DRIVERS = "Drivers"
    RULE = "Rule explanation"
    CONSENSUS = "Consensus"
    SIMILAR = "Similar days"
    SURFACE = "Two variables"
    SCENARIOS = "Scenarios"
    EDITS = "Edits"


@dataclass(frozen=True)
class View:
    site: str
    pinned: Annotated[int, Field(ge=1, lt=2**31)] | None = None  # a model version to look at
    issued: Annotated[int, Field(ge=1, lt=2**31)] | None = None  # or an issued forecast
    key: str | None = None  # an embed link's
    version: int = 0  # of the model that the addresses below refer to
    day: Annotated[int, Field(ge=-50_000, le=100_000)] | None = None  # None: the latest
    horizon: Literal[7, 14] = 7
    tab: Tab = Tab.DRIVERS
    outline: bool = False
    selected: Address | None = None
    focus: Address | None = None
    rule_page: Annotated[int, Field(ge=0)] = 0
    variable: str | None = None
    lit: bool = False  # whether the arcs that use `variable` are lit
    second_variable: str | None = None
    what_if: dict[str, FiniteFloat] = field(default_factory=dict)
    compared: str | None = None  # a saved scenario
    proposal: Edit | None = None  # shown with its effect, and not yet made
    draft: Edits = ()
    undone: Edits = ()
    seen: Annotated[int, Field(ge=0)] = 0  # entries in the log when the draft was begun


@dataclass(frozen=True)
class Action:
    """One thing that the user did. `do` names a function in `actions`."""

    do: str
    key: str = ""
    value: str = ""
    numbers: tuple[FiniteFloat, ...] = ()
    form: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Message:
    text: str
    is_problem: bool = True
    variable: str | None = None  # shown at this variable's field
    typed: str = ""


def query_for(view: View, day: int) -> str:
    """The query string that reproduces a day, horizon and what-if. Drafts stay private."""
    fixed = {"key": view.key, "version": view.pinned, "issued": view.issued}
    query: dict[str, object] = {name: value for name, value in fixed.items() if value}
    if view.day is not None or view.what_if:
        query["day"] = to_date(day)
    if view.horizon != 7:
        query["days"] = view.horizon
    if view.what_if:
        query["model"] = view.version
    query |= {WHAT_IF_PREFIX + name: repr(value) for name, value in view.what_if.items()}
    return f"?{urlencode(query)}" if query else ""
