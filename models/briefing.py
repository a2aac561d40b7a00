"""The briefing: what an issued forecast keeps of a site's status, and what was overruled."""

from dataclasses import dataclass, field

from models import words
from models.alerts.measured import Measured
from models.alerts.site_status import SiteStatus
from models.forecast.edits import Edit
from models.forecast.summary import Summary
from models.json_keys import json_keys


@dataclass(frozen=True)
class Overruled:
    edit: Edit
    description: str
    author: str
    reason: str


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


@dataclass(frozen=True)
class SimilarDay:
    day: int
    value: float
    peak: float


@json_keys(site_status="standing")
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
