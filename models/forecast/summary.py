"""The forecast as `bloomwheel forecast --json` and the API both give it."""

from dataclasses import dataclass
from datetime import date

import orjson

from models.alert_levels import AlertLevel


@dataclass(frozen=True)
class Limit:
    kind: str
    headline: str
    detail: str


@dataclass(frozen=True)
class Chance:
    level: AlertLevel
    chance: float


@dataclass(frozen=True)
class Peak:
    forecast: float
    low80: float
    high80: float
    chances: list[Chance]


@dataclass(frozen=True)
class HorizonSummary(Peak):
    has_model: bool  # False: every ensemble is dropped, and this is the naive forecast
    unedited: Peak
    limits: list[Limit]


@dataclass(frozen=True)
class Sample:
    sampled: date
    value: float
    qualifier: str  # "<" or ">" where `value` is a limit of the method


@dataclass(frozen=True)
class Summary:
    site: str
    simulated: bool
    target: str
    label: str
    unit: str
    as_of: date
    model_version: int
    edited: bool
    lowered_by_edits: tuple[str, ...]  # alert levels that only the unedited forecast warns of
    latest: Sample
    horizons: dict[int, HorizonSummary]

    def to_json(self) -> bytes:
        return orjson.dumps(self, option=orjson.OPT_NON_STR_KEYS)
