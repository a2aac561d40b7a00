"""A variable's recent results, one by one, as levels judge them. No level judges a mean."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import isclose

from models import words
from models.alerts.levels import Judgement, judge
from models.derived import Derived
from models.record import Series, Variable

# A result is still news at this age, since a lab can take weeks.
SLOW_LAB_DAYS = 45
# What tells a day's samples apart. Replicates share it.
SampleKey = tuple[object, ...]


@dataclass(frozen=True)
class Result:
    sampled: int
    value: float
    qualifier: str = ""  # "<" or ">" where `value` is a limit
    undetected: float = 0.0  # in a total: the most that its undetected parts can add
    lacks: str = ""  # in a total: the parts that are missing or excluded
    sample: SampleKey = field(default=(), compare=False)

    @property
    def is_detected(self) -> bool:
        return self.value > 0 and self.qualifier != "<"

    def against(self, threshold: float) -> Judgement:
        least, most = judge(
            [self.value, self.value + self.undetected], [self.qualifier, "<"], threshold
        )
        return Judgement(most if least == Judgement.BELOW and self.undetected else least)

    def text(self, unit: str, thresholds: Sequence[float] = ()) -> str:
        if self.lacks and not self.value:
            return f"incomplete, with no {self.lacks}"
        shown = words.result(self.value, self.qualifier, unit, thresholds)
        return f"{shown} (with no {self.lacks})" if self.lacks else shown

    def is_among(self, results: Iterable[Result]) -> bool:
        """Return whether one of the results is this one. A change of unit rounds the last digit."""
        return any(
            (other.sampled, other.qualifier) == (self.sampled, self.qualifier)
            and isclose(other.value, self.value, rel_tol=1e-8)
            for other in results
        )


@dataclass(frozen=True)
class Results:
    variable: Variable
    by_day: Mapping[int, Sequence[Result]]  # oldest first, and never empty
    is_sensor: bool = False  # each day then has one value, its mean so far

    @property
    def last_day(self) -> int:
        return max(self.by_day)

    @property
    def latest(self) -> Result:
        return highest(self.by_day[self.last_day])

    def all(self) -> list[Result]:
        return [result for results in self.by_day.values() for result in results]

    def since(self, first_day: int) -> Results:
        return replace(
            self, by_day={day: own for day, own in self.by_day.items() if day >= first_day}
        )

    def judged(self, threshold: float) -> dict[int, Judgement]:
        """Judge each day by its worst result, so that it is below only where all of them are."""
        return {
            day: max(result.against(threshold) for result in results)
            for day, results in self.by_day.items()
        }


def highest(results: Iterable[Result]) -> Result:
    return max(results, key=lambda each: (each.is_detected, each.value, each.qualifier == ">"))


def results_in(known: Series) -> Results:
    """Return a series' values as results. `known` has one value for each day."""
    values, qualifiers = known.results
    rows = zip(known.sampled.tolist(), values.tolist(), qualifiers.tolist(), strict=True)
    return Results(known.variable, {row[0]: [Result(*row)] for row in rows})


def results_of_total(
    total: Derived,
    parts: Mapping[str, Results],
    labels: Mapping[str, str],
    excluded: Mapping[int, Sequence[str]],
) -> Results:
    """Add up the parts of each sample. `excluded` names the parts that are left out on each day.

    Where a part is missing, the total is known only to be over the sum of the rest.
    """
    days = sorted({day for part in parts.values() for day in part.by_day if day >= total.first_day})
    by_day = {}
    for day in days:
        given = {name: part.by_day[day] for name, part in parts.items() if day in part.by_day}
        needed = excluded.get(day, ()) if total.absent_is_zero else total.parts
        by_day[day] = [
            _sum(total, day, sample, [labels.get(n, n) for n in needed if n not in sample])
            for sample in _samples(given)
        ]
    is_sensor = bool(parts) and all(part.is_sensor for part in parts.values())
    return Results(total.variable, by_day, is_sensor)


def _samples(given: Mapping[str, Sequence[Result]]) -> list[dict[str, Result]]:
    """Return each sample's highest result of each part.

    Where the parts name their samples in different ways, the whole day counts as one sample.
    """
    samples: dict[SampleKey, dict[str, list[Result]]] = defaultdict(lambda: defaultdict(list))
    for name, results in given.items():
        for result in results:
            samples[result.sample][name].append(result)
    is_alike = any(
        {result.sample for result in results} == set(samples) for results in given.values()
    )
    groups = list(samples.values()) if is_alike else [given]
    return [{name: highest(results) for name, results in group.items()} for group in groups]


def _sum(total: Derived, day: int, parts: Mapping[str, Result], lacking: Sequence[str]) -> Result:
    amounts = [(part.value * total.parts[name], part.qualifier) for name, part in parts.items()]
    detected = sum(amount for amount, qualifier in amounts if qualifier != "<")
    limits = sum(amount for amount, qualifier in amounts if qualifier == "<")
    if lacking or any(qualifier == ">" for _, qualifier in amounts):
        return Result(day, float(detected), ">", lacks=words.listed(lacking, 3))
    return (
        Result(day, limits, "<") if limits and not detected else Result(day, detected, "", limits)
    )
