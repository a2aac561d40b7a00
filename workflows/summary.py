"""The forecast as `bloomwheel forecast --json` and the API both give it."""

from dataclasses import dataclass
from datetime import date

import orjson

from models.alerts import AlertLevel
from models.days import to_date
from models.forecast.outlook import Outlook
from workflows.forecasting import Forecast, forecast_on, parse_day
from workflows.home import Home
from workflows.limits import Limit, limits_of
from workflows.sites import OpenSite, open_site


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


def summarise_site(home: Home, name: str, as_of: str | None) -> Summary:
    site = open_site(home, name)
    day = parse_day(as_of) if as_of else None
    return summarise(site, forecast_on(site.basis, day, site.saved, {}))


def summarise(site: OpenSite, forecast: Forecast) -> Summary:
    target = site.model.target
    known = site.basis.record[target.name].known_by(forecast.day)
    horizons = {
        horizon: HorizonSummary(
            **vars(_peak(site, outlook)),
            has_model=outlook.has_model,
            unedited=_peak(site, forecast.unedited.outlooks[horizon]),
            limits=limits_of(forecast, horizon),
        )
        for horizon, outlook in forecast.outlooks.items()
    }
    return Summary(
        site=site.site.name,
        simulated=site.site.simulated,
        target=target.name,
        label=target.label,
        unit=target.unit,
        as_of=to_date(forecast.day),
        model_version=site.basis.version.number,
        edited=bool(forecast.overlay),
        lowered_by_edits=forecast.lowers(forecast.unedited, site.target_levels),
        latest=Sample(to_date(known.sampled[-1]), float(known.value[-1])),
        horizons=horizons,
    )


def _peak(site: OpenSite, outlook: Outlook) -> Peak:
    chances = [Chance(level, outlook.chance(level.threshold)) for level in site.target_levels]
    return Peak(outlook.forecast, outlook.low80, outlook.high80, chances)
