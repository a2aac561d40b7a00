"""The briefing: what an issued forecast keeps of a site's status, and what was overruled."""

from dataclasses import dataclass, field

from models.alerts.measured import Measured
from models.alerts.site_status import SiteStatus
from models.explain import words
from models.forecast.edits import Edit
from models.forecast.summary import Summary
from models.json_keys import json_keys


@json_keys("edit description author reason")
@dataclass(frozen=True)
class Overruled:
    edit: Edit
    description: str
    author: str
    reason: str


@json_keys("label first_day last_day author reason")
@dataclass(frozen=True)
class Excluded:
    label: str
    first_day: int
    last_day: int
    author: str
    reason: str

    @property
    def description(self) -> str:
        days = dict.fromkeys(map(words.day_name, (self.first_day, self.last_day)))
        return f"Excluded {self.label}, {' to '.join(days)}"


@json_keys("day value peak")
@dataclass(frozen=True)
class SimilarDay:
    day: int
    value: float
    peak: float


@json_keys("standing summary inputs similar overruled excluded verdict other_verdicts")
@dataclass(frozen=True)
class Briefing:
    site_status: SiteStatus
    summary: Summary | None
    inputs: tuple[Measured, ...]  # the latest value of every variable that the model reads
    similar: tuple[SimilarDay, ...]
    overruled: tuple[Overruled, ...]
    excluded: tuple[Excluded, ...]
    verdict: str
    other_verdicts: dict[str, str] = field(default_factory=dict)  # by target

    @property
    def set_aside(self) -> tuple[Overruled | Excluded, ...]:
        return self.overruled + self.excluded
