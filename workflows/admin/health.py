"""Whether the service is well: its database, worker, daily run, notices and watched folder."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from models import words
from models.days import now, today
from store import app_state, sites
from store.alerts import faults
from store.data.records import newest_sampled_days
from store.database import is_recent, writing
from workflows.alerts.digest import DAILY_RUN_DUE
from workflows.alerts.flat_table import is_folder_overdue
from workflows.alerts.undelivered import stuck_notices
from workflows.home import Home

_PULSE = "worker pulse"
_AWAITED = "awaited"  # the pulse's value from the first serving until a worker starts
_WORKER_SILENT_AFTER = timedelta(seconds=90)
_DAILY_RUN_LATE_AFTER = timedelta(hours=1)


@dataclass(frozen=True)
class ServiceProblem:
    kind: str
    message: str
    site: str = ""


@dataclass(frozen=True)
class Health:
    """It names no site, since anyone may ask."""

    status: str  # "ok", "degraded" while there are problems, or "failing" with no database
    worker: str = "unknown"  # "ok", "silent" or "never seen"
    sites: int | None = None
    # Days since the newest value, at the site where that is longest.
    oldest_data_days: int | None = None
    problems: tuple[str, ...] = ()  # their kinds


def health_of(home: Home) -> Health:
    try:
        with home.engine.connect() as db:
            pulse, every = app_state.find_state(db, _PULSE), sites.all_sites(db)
            newest = newest_sampled_days(db)
            kinds = tuple(dict.fromkeys(each.kind for each in _problems(home, db)))
    except SQLAlchemyError:
        return Health("failing", problems=("database_down",))
    worker = "never seen"
    if pulse and pulse.value != _AWAITED:
        worker = "silent" if "worker_silent" in kinds else "ok"
    oldest = today() - min(newest) if newest else None
    return Health("degraded" if kinds else "ok", worker, len(every), oldest, kinds)


def problems_of(home: Home) -> list[ServiceProblem]:
    with home.engine.connect() as db:
        return list(_problems(home, db))


def pulse(home: Home) -> None:
    with writing(home.engine) as db:
        app_state.set_state(db, _PULSE)


def await_worker(home: Home) -> None:
    """Start waiting for a worker, so that a worker that never starts counts as silent too."""
    with writing(home.engine) as db:
        if not app_state.find_state(db, _PULSE):
            app_state.set_state(db, _PULSE, _AWAITED)


def _problems(home: Home, db: Connection) -> Iterator[ServiceProblem]:
    pulse = app_state.find_state(db, _PULSE)
    if pulse and not is_recent(pulse.set_at, _WORKER_SILENT_AFTER):
        yield ServiceProblem(
            "worker_silent",
            f"The worker has been silent since {words.moment(pulse.set_at)}. Until it runs, no "
            "notice is sent and no file or feed is taken in.",
        )
    if plan := app_state.find_state(db, DAILY_RUN_DUE):
        due = datetime.fromisoformat(plan.value)
        if now() - max(due, plan.set_at) > _DAILY_RUN_LATE_AFTER:
            message = f"The daily run that was due at {words.moment(due)} has not finished."
            yield ServiceProblem("daily_run_overdue", message)
    for site, message in stuck_notices(home, db):
        yield ServiceProblem("notice_stuck", message, site)
    if is_folder_overdue(home, db):
        yield ServiceProblem(
            "table_not_written", "The table of forecasts is not reaching the export folder."
        )
    missing = faults.faults_from(db, faults.FOLDER)
    for message in dict.fromkeys(missing.values()):
        yield ServiceProblem("folder_missing", f"{message} New files are not being taken in.")
