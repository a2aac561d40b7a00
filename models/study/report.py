"""What a study found, as plain data that can be stored, printed and drawn."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal

from models.arrays import Floats
from models.json_keys import json_keys

Cell = str | int | float | None
INTERVAL = (", from", ", to")  # how the names of two columns end, if they bound the one before


class StudyQuestion(StrEnum):
    MONITORING = "monitoring"
    MODELS = "models"
    MEASUREMENTS = "measurements"
    ORGANISMS = "organisms"
    BIOLOGY = "biology"
    COMPOUNDS = "compounds"


QUESTIONS = {
    StudyQuestion.MONITORING: "Which monitoring pays?",
    StudyQuestion.MODELS: "Would another model do better?",
    StudyQuestion.MEASUREMENTS: "Which measurements matter?",
    StudyQuestion.ORGANISMS: "Which organisms move together?",
    StudyQuestion.BIOLOGY: "Does the biology agree?",
    StudyQuestion.COMPOUNDS: "Will this compound break down?",
}
NEW_ROWS = "What about new samples?"  # the last question, for a table without compounds


@dataclass(frozen=True, eq=False)
class Bar:
    """One bar for each label of its plot."""

    name: str
    values: Floats
    spread: Floats | None = None
    interval: Floats | None = None  # [labels, 2]


@dataclass(frozen=True, eq=False)
class Bars:
    axis: str
    labels: list[str]
    bars: list[Bar]
    percent: bool = True
    stressed: tuple[str, ...] = ()  # labels
    kind: Literal["bars"] = "bars"


@json_keys(has_line="joined")
@dataclass(frozen=True, eq=False)
class Curve:
    name: str
    x: Floats
    y: Floats
    has_line: bool = True
    labels: list[str] | None = None


@dataclass(frozen=True, eq=False)
class Curves:
    x_axis: str
    y_axis: str
    curves: list[Curve]
    # "counts" and "doubling" describe x. "levels" means log values on both axes.
    scale: Literal["plain", "counts", "doubling", "levels"] = "plain"
    percent: bool = False
    diagonal: bool = False
    chosen: float | None = None  # on x
    kind: Literal["curves"] = "curves"
    offset: float = 1.0  # of log values


@dataclass(frozen=True, eq=False)
class Surface:
    x_axis: str
    y_axis: str
    z_axis: str
    x: Floats
    y: Floats
    z: Floats  # [y, x]
    best: tuple[float, float]  # the x and y of the best point
    edge: float  # the z that bounds the best region
    kind: Literal["surface"] = "surface"


@json_keys(log_values="levels")
@dataclass(frozen=True, eq=False)
class HeatMap:
    x_axis: str
    z_axis: str
    columns: list[str]
    rows: list[str]
    log_values: Floats  # [rows, columns]
    blocks: list[int]  # how many columns each block holds
    kind: Literal["heat"] = "heat"


@dataclass(frozen=True, eq=False)
class Dendrogram:
    leaves: list[str]
    clusters: list[int]  # of each leaf
    x: Floats  # [joins, 4], in leaves
    height: Floats  # [joins, 4]
    cut: float
    kind: Literal["dendrogram"] = "dendrogram"


Plot = Bars | Curves | Surface | HeatMap | Dendrogram


@dataclass(frozen=True)
class ResultTable:
    """A column whose name ends in "SD" is the spread of the column before it."""

    columns: list[str]
    rows: list[list[Cell]]
    shares: tuple[str, ...] = ()  # the columns that are read as percentages


@dataclass(frozen=True, eq=False)
class Answer:
    key: str
    question: StudyQuestion
    title: str
    sentence: str
    method: str
    plots: list[Plot]
    sheet: ResultTable
    # Whether the sentence states a finding. None where it only describes, and in the first release.
    beats_chance: bool | None = None


@dataclass(frozen=True, eq=False)
class Report:
    about: str  # what was studied, and how it was validated
    notes: list[str]  # what was left out
    answers: list[Answer]
    figures: dict[str, Any]  # what `--json` prints
    record_stamp: str = ""  # of the site's data, as they were studied
    model: int = 0  # the number of the one in use, where that was studied

    @property
    def findings(self) -> dict[str, bool]:
        """For each answer that was tested against chance, whether it passed."""
        return {e.key: e.beats_chance for e in self.answers if e.beats_chance is not None}
