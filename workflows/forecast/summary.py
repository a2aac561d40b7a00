"""Sum up a site's forecast."""

from models.days import to_date
from models.forecast.outlook import Outlook
from models.forecast.summary import Chance, HorizonSummary, Peak, Sample, Summary
from workflows.forecast.caveats import caveats_of
from workflows.forecast.open_site import OpenSite, open_site
from workflows.forecast.predict import Forecast, forecast_on
from workflows.home import Home
from workflows.typed_values import parse_day


def summarise_site(home: Home, name: str, as_of: str | None, target: str = "") -> Summary:
    site = open_site(home, name, target=target)
    day = parse_day(as_of) if as_of else None
    return summarise(site, forecast_on(site.model_and_data, day, site.saved, {}))


def summarise(site: OpenSite, forecast: Forecast) -> Summary:
    target = site.model.target
    known = site.record[target.name].known_by(forecast.day)
    value, qualifier = known.last_result
    horizons = {
        horizon: HorizonSummary(
            **vars(_peak(site, outlook)),
            has_model=outlook.has_model,
            unedited=_peak(site, forecast.unedited.outlooks[horizon]),
            caveats=caveats_of(forecast, horizon, site.target_levels),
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
        model_version=site.version.number,
        edited=bool(forecast.overlay),
        lowered_by_edits=forecast.lowers(forecast.unedited, site.target_levels),
        latest=Sample(to_date(known.sampled[-1]), value, qualifier),
        horizons=horizons,
        estimate=forecast.estimate,
        is_rough=forecast.is_rough,
    )


def _peak(site: OpenSite, outlook: Outlook) -> Peak:
    chances = [Chance(level, outlook.chance(level.threshold)) for level in site.target_levels]
    return Peak(outlook.forecast, outlook.low80, outlook.high80, chances)
