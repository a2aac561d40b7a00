"""Finished water beside the raw water that it came from, with what the plant removed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from math import floor

from models.alerts.results import Result, Results, highest
from models.measures.counterparts import converted, counterparts
from models.measures.finished_water import without_mark
from models.record import Variable

_SAMPLES = 4


@dataclass(frozen=True)
class AcrossPlant:
    variable: Variable  # of finished water. Both results are in its unit.
    finished: Result
    raw: Result | None  # of the same day, or else of the day before

    @property
    def label(self) -> str:
        return without_mark(self.variable).label

    @property
    def removal(self) -> str:
        """The share that was removed, rounded down, as words. Empty where that cannot be said."""
        raw, finished = self.raw, self.finished
        if raw is None or not raw.is_detected:
            return (
                "higher than raw"
                if raw and finished.is_detected and finished.value > raw.value
                else ""
            )
        if finished.qualifier == "<" and not finished.value:
            return "none left to detect"
        is_least = finished.qualifier == "<" or raw.qualifier == ">"
        share = floor(100 * (1 - finished.value / raw.value) + 1e-9)
        if share <= 0 and not is_least:
            return "higher than raw" if finished.value > raw.value else "none"
        if share <= 0 or (is_least and finished.qualifier == ">"):
            return ""
        return f"{'over ' if is_least else 'under ' if finished.qualifier else ''}{share}%"


def across_plant(finished: Results, raw: Iterable[Results]) -> Iterator[AcrossPlant]:
    """Pair each of the last days' highest result with the raw water's, newest first."""
    by_variable = {results.variable: results for results in raw}
    own = [by_variable[v] for v in counterparts(without_mark(finished.variable), by_variable, {})]
    unit = finished.variable.unit
    for day in list(finished.by_day)[: -_SAMPLES - 1 : -1]:
        near = ((r, highest(r.by_day[d])) for d in (day, day - 1) for r in own if d in r.by_day)
        in_unit = (
            replace(one, value=converted(one.value, r.variable.unit, unit)) for r, one in near
        )
        yield AcrossPlant(finished.variable, highest(finished.by_day[day]), next(in_unit, None))
