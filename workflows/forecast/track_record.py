"""The track record of a site's current model."""

from collections.abc import Callable

from models.alerts.levels import AlertLevel
from models.days import new_year, to_date
from models.forecast.scale import from_log, offset_of
from models.forecast.scoring.track_record import TrackRecord, level_events, track_record
from models.forecast.training.weighting import SCORED_YEARS
from models.memoize import memoize
from workflows.data.csv_files import csv_text
from workflows.forecast.open_site import ModelAndData, OpenSite


def track_record_of(site: OpenSite, horizon: int) -> TrackRecord | None:
    return _scored(site.model_and_data, horizon, site.target_levels, track_record)


def past_rises(site: OpenSite, horizon: int) -> dict[str, tuple[int, int]]:
    """Return, by level name, how many rises in the track record were warned of, out of how many."""
    levels = site.target_levels
    events = _scored(site.model_and_data, horizon, levels, level_events) if levels else None
    return {
        level.name: (rises.caught, len(rises.onsets)) for level, rises in (events or {}).items()
    }


def scored_days_csv(record: TrackRecord | None) -> str:
    """Every scored day, in the target's unit. Skill is on log(value / offset + 1)."""
    header = [
        "date",
        "forecast",
        "low80",
        "high80",
        "observed",
        "naive",
        "offset",
        "sampled_that_day",
    ]
    if record is None:
        return csv_text(header, [])
    columns = [record.forecast, record.low80, record.high80, record.outcome, record.naive]
    table = from_log(columns, record.offset).T.tolist()
    rows = [
        [to_date(day), *(float(f"{each:.10g}") for each in [*values, record.offset]), sampled]
        for day, values, sampled in zip(
            record.days.tolist(), table, record.is_sampled.tolist(), strict=True
        )
    ]
    return csv_text(header, rows)


@memoize(4)
def _scored[Scores](
    model_and_data: ModelAndData,
    horizon: int,
    levels: tuple[AlertLevel, ...],
    score: Callable[..., Scores],
) -> Scores | None:
    model = model_and_data.model
    tracks = {each: meta_ensemble.track for each, meta_ensemble in model.meta_ensembles.items()}
    trained_on = model.meta_ensembles[horizon].samples.days
    if not len(trained_on):
        return None
    first_day = new_year(to_date(trained_on[-1]).year - SCORED_YEARS + 1)
    target = model_and_data.target_series
    # From the record and not the model, so that two models under review are scored alike.
    offset = offset_of(target.value) or 1.0
    return score(tracks, target, horizon, first_day, model.as_of, levels, offset)
