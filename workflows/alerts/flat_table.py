"""Every forecast in one flat table, for Excel, Power BI and SCADA."""

import os
from collections.abc import Iterator, Sequence
from datetime import timedelta

from sqlalchemy import Connection

from models.alerts.levels import AlertLevel, levels_for
from models.alerts.site_status import SiteStatus
from models.days import now, to_date
from models.forecast.summary import HorizonSummary, Summary
from models.forecast.target import HORIZONS
from models.record import Variable
from models.variable_kinds import is_toxin
from store import app_state
from store.database import is_recent, writing
from workflows.alerts.levels import MAX_LEVELS
from workflows.alerts.status_cache import site_statuses
from workflows.data.csv_files import csv_bytes, csv_from_dicts
from workflows.home import Home

Row = dict[str, object]
FILE_NAME = "bloomwheel-forecasts.csv"
_WRITTEN = "forecast table written"
_OVERDUE = timedelta(minutes=10)
_FEWEST_LEVELS = 4
_COLUMNS = (
    "site lake variable label unit horizon_days status status_code headline as_of latest_value "
    "latest_qualifier latest_sampled latest_age_days forecast low80 high80 unedited_forecast "
    "caveats is_main simulated generated_at_utc"
)


def forecast_rows(home: Home) -> list[Row]:
    """Return the table's rows, worst site first. A site with no forecast has rows too."""
    generated = now().replace(microsecond=0)
    rows = [
        row | {"generated_at_utc": generated} for each in site_statuses(home) for row in _rows(each)
    ]
    blank = dict.fromkeys(_columns_of(rows, _FEWEST_LEVELS))
    return [blank | row for row in rows]


def forecast_csv(home: Home) -> str:
    """Return the table with room for many levels: Power Query keeps the columns it first saw."""
    rows = forecast_rows(home)
    blank = dict.fromkeys(_columns_of(rows, MAX_LEVELS))
    return csv_from_dicts(list(blank), (blank | row for row in rows))


def _columns_of(rows: Sequence[Row], fewest_levels: int) -> list[str]:
    levels = chance_columns(None, fewest=fewest_levels)
    return list(
        dict.fromkeys([*_COLUMNS.split(), *levels, *(name for row in rows for name in row)])
    )


def peak_columns(peak: HorizonSummary | None) -> Row:
    """Return a forecast's numbers under the names that every CSV file gives them."""
    return {
        "forecast": peak and peak.forecast,
        "low80": peak and peak.low80,
        "high80": peak and peak.high80,
        "unedited_forecast": peak and peak.unedited.forecast,
    }


def chance_columns(
    peak: HorizonSummary | None, levels: Sequence[AlertLevel] = (), fewest: int = _FEWEST_LEVELS
) -> Row:
    """Return each level's name, threshold and chance, lowest first. With no forecast, no chance."""
    chances = {one.level: round(one.chance, 4) for one in peak.chances} if peak else {}
    listed, columns = list(chances or levels), Row()
    for place in range(max(len(listed), fewest)):
        level = listed[place] if place < len(listed) else None
        columns[f"level_{place + 1}"] = level and level.name
        columns[f"threshold_{place + 1}"] = level and level.threshold
        columns[f"chance_{place + 1}"] = level and chances.get(level)
    return columns


def write_to_folder(home: Home) -> None:
    """Write the table to the export folder.

    A reader finds the old table or the new one, and never part of either.
    """
    folder = home.settings.export_folder
    if folder is None:
        return
    with writing(home.engine) as db:
        if not app_state.find_state(db, _WRITTEN):
            app_state.set_state(db, _WRITTEN)
    partial = folder / f".{FILE_NAME}.{os.getpid()}"
    try:
        partial.write_bytes(csv_bytes(forecast_csv(home)))
        partial.replace(folder / FILE_NAME)
    finally:
        partial.unlink(missing_ok=True)
    with writing(home.engine) as db:
        app_state.set_state(db, _WRITTEN)


def is_folder_overdue(home: Home, db: Connection) -> bool:
    """Return whether the table has failed to reach its folder for too long.

    It counts from the last success, or else from the first try.
    """
    written = app_state.find_state(db, _WRITTEN)
    return bool(home.settings.export_folder and written and not is_recent(written.set_at, _OVERDUE))


def _rows(site: SiteStatus) -> Iterator[Row]:
    """Yield the rows of each forecast, and then of each other result that is judged."""
    subjects: list[tuple[Variable | None, Summary | None]] = []
    for part in site.forecasts:
        first = next((latest.variable for latest in part.measured), None)
        subjects.append((part.target or first, part.summary))
    judged = {level.variable for level in site.levels} | {a.variable.name for a in site.active}
    subjects += [
        (latest.variable, None)
        for latest in site.measured
        if (is_toxin(latest.variable) or latest.variable.name in judged)
        and all(latest.variable != variable for variable, _ in subjects)
    ]
    for place, (variable, summary) in enumerate(subjects):
        latest = next((own for own in site.measured if own.variable == variable), None)
        own_levels = levels_for(variable.name, site.levels) if variable else []
        for horizon in HORIZONS:
            peak = summary.horizons[horizon] if summary else None
            caveats = [each.headline for each in summary.caveats(horizon)] if summary else []
            yield {
                "site": site.site,
                "lake": site.lake,
                "variable": variable and variable.name,
                "label": variable and variable.label,
                "unit": variable and variable.unit,
                "horizon_days": horizon,
                "status": site.status.value,
                "status_code": site.status.code,
                "headline": site.headline,
                "as_of": summary and summary.as_of,
                "latest_value": latest and latest.value,
                "latest_qualifier": latest and latest.qualifier,
                "latest_sampled": latest and to_date(latest.sampled),
                "latest_age_days": latest and site.on - latest.sampled,
                **peak_columns(peak),
                "caveats": "; ".join([*caveats, *site.cautions]),
                "is_main": place == 0,
                "simulated": site.simulated,
                **chance_columns(peak, own_levels),
            }
