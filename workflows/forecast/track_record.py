"""The track record of a site's current model."""

from collections.abc import Callable

from models import words
from models.alerts.levels import AlertLevel
from models.days import to_date
from models.forecast.scale import from_log
from models.forecast.scoring.track_record import (
    TrackRecord,
    first_scored_day,
    level_events,
    scoring_offset,
    track_record,
)
from models.memoize import memoize
from workflows.data.csv_files import csv_text
from workflows.data.lab_delays import is_older_than_delays
from workflows.forecast.open_site import ModelAndData, OpenSite
from workflows.home import Home


def track_record_of(site: OpenSite, horizon: int) -> TrackRecord | None:
    return _scored(site.model_and_data, horizon, site.target_levels, track_record)


def past_rises(site: OpenSite, horizon: int) -> dict[str, tuple[int, int]]:
    """Return, by level name, how many rises in the track record were warned of, out of how many."""
    levels = site.target_levels
    events = _scored(site.model_and_data, horizon, levels, level_events) if levels else None
    return {
        level.name: (rises.caught, len(rises.onsets)) for level, rises in (events or {}).items()
    }


def why_out_of_date(home: Home, site: OpenSite) -> str:
    """Return why training again would change a model's scores, or nothing if it would not."""
    if is_older_than_delays(home, site.site, site.version.number):
        return "A lab delay has changed since the scores were worked out."
    target, as_of = site.model_and_data.target_series, site.model.as_of
    newer = set(target.sampled.tolist()) - set(target.known_by(as_of).sampled.tolist())
    left_out = words.count(len(newer), "newer sample")
    return f"The scores end on {words.day_name(as_of)}, before {left_out}." if newer else ""


def scored_days_csv(record: TrackRecord | None) -> str:
    """Return every scored day, in the target's unit. Skill is on log(value / offset + 1)."""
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
    if not len(model.meta_ensembles[horizon].samples.days):
        return None
    target, as_of = model_and_data.target_series, model.as_of
    first_day, offset = first_scored_day(target, as_of), scoring_offset(target)
    return score(tracks, target, horizon, first_day, as_of, levels, offset)
