"""The track record of a site's current model."""

from models.alert_levels import AlertLevel
from models.days import new_year, to_date
from models.forecast.scoring.track_record import TrackRecord, track_record
from models.forecast.training.weighting import SCORED_YEARS
from models.memoize import remembered
from workflows.forecast.open_site import Basis, OpenSite


def track_record_of(site: OpenSite, horizon: int) -> TrackRecord | None:
    return _scored(site.basis, horizon, site.target_levels)


@remembered(4)
def _scored(basis: Basis, horizon: int, levels: tuple[AlertLevel, ...]) -> TrackRecord | None:
    model = basis.model
    tracks = {each: forecaster.track for each, forecaster in model.forecasters.items()}
    trained_on = model.forecasters[horizon].samples.days
    if not len(trained_on):
        return None
    first_day = new_year(to_date(trained_on[-1]).year - SCORED_YEARS + 1)
    target = basis.record[model.target.name]
    return track_record(tracks, target, horizon, first_day, model.as_of, levels)
