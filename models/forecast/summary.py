"""The forecast as `bloomwheel forecast --json` and the API both give it."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from models.alerts.levels import AlertLevel
from models.json_keys import JsonFormat, json_keys


class CaveatKind(StrEnum):
    """Issued forecasts keep these values, so none is ever removed."""

    ADJUSTED = "adjusted"
    NOT_VALIDATED = "not_validated"
    OUT_OF_DATE = "out_of_date"
    ROUGH = "rough"
    STALE = "stale"
    TRAINED_ON = "trained_on"
    SPIKE = "spike"
    OUTSIDE_RANGE = "outside_range"
    SITTING_OUT = "sitting_out"
    EXCLUDED_SINCE = "excluded_since"
    TRAINED_WITH_EDITS = "trained_with_edits"
    UNTESTED = "untested"
    LEANS_ON_NAIVE = "leans_on_naive"
    OUT_OF_SEASON = "out_of_season"
    SHORT_RECORD = "short_record"
    CLIMBING = "climbing"


@dataclass(frozen=True)
class Caveat:
    kind: CaveatKind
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


@json_keys(caveats="limits")
@dataclass(frozen=True)
class HorizonSummary(Peak):
    has_model: bool  # False: every ensemble is dropped, and this is the naive forecast
    unedited: Peak
    caveats: list[Caveat]


@dataclass(frozen=True)
class Sample:
    sampled: date
    value: float
    qualifier: str  # "<" or ">" where `value` is a limit of the method


@json_keys(is_rough="rough")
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
    estimate: float | None = None  # of the value on `as_of`, from sensors since the latest sample
    is_rough: bool = False  # there is no recent sample, so the conditions alone give the horizons

    def caveats(self, *horizons: int) -> list[Caveat]:
        """Return the caveats to show beside some horizons, or beside them all.

        One that a shorter horizon also has is given once. That the model was trained on the day
        matters only to someone testing it, and is left out.
        """
        shown: dict[tuple[CaveatKind, str], Caveat] = {}
        for horizon in horizons or sorted(self.horizons):
            for caveat in self.horizons[horizon].caveats:
                # Each adjustment has a caveat of its own.
                key = caveat.kind, caveat.detail if caveat.kind is CaveatKind.ADJUSTED else ""
                if caveat.kind is not CaveatKind.TRAINED_ON:
                    shown.setdefault(key, caveat)
        return list(shown.values())

    @property
    def has_edits_built_in(self) -> bool:
        return any(each.kind is CaveatKind.TRAINED_WITH_EDITS for each in self.caveats())


SUMMARY_JSON = JsonFormat(Summary)


def summary_for(summaries: Iterable[Summary], target: str) -> Summary | None:
    """Return a target's summary, or with no target the main forecast's."""
    return next((summary for summary in summaries if target in ("", summary.target)), None)
