"""When the daily run is due. It stays due until a run has reached every site."""

from datetime import datetime, time, timedelta

from sqlalchemy import Connection

from models.days import local_day, moment_on, now, today
from store import app_state
from store import jobs as stored_jobs
from store.database import is_recent, writing
from workflows import jobs
from workflows.alerts.digest import DAILY_RUN_DUE
from workflows.home import Home

_PLANNED_TIME = "daily run time of day"
_RETRY_AFTER = timedelta(seconds=20)


def submit_if_due(home: Home) -> None:
    """Add the daily job if it is due: one at a time, however many workers there are."""
    daily_at = home.settings.daily_at
    with writing(home.engine) as db:
        if isinstance(daily_at, str):
            app_state.clear_state(db, DAILY_RUN_DUE)
            return
        if now() < _due(db, daily_at):
            return
        last = stored_jobs.latest_job(db, None, "daily")
        if last and (last.is_open or is_recent(last.touched_at, _RETRY_AFTER)):
            return
        jobs.add(db, "daily", None, {})


def plan_next_run(home: Home) -> None:
    """Make the run due at the worker's next time of day. With no worker, nothing is planned."""
    with writing(home.engine) as db:
        planned = app_state.find_state(db, _PLANNED_TIME)
        if planned and app_state.find_state(db, DAILY_RUN_DUE):
            moments = _moments_around(today(), time.fromisoformat(planned.value))
            coming = min(moment for moment in moments if moment > now())
            app_state.set_state(db, DAILY_RUN_DUE, coming.isoformat())


def _due(db: Connection, daily_at: time) -> datetime:
    """Return when the run is due.

    A plan made by a clock that was ahead, or for another time of day, gives way to today's.
    """
    # Kept apart from the plan, whose hour is another one on the day that the clocks go forward.
    planned = app_state.find_state(db, _PLANNED_TIME)
    if not planned or planned.value != daily_at.isoformat():
        app_state.set_state(db, _PLANNED_TIME, daily_at.isoformat())
    if plan := app_state.find_state(db, DAILY_RUN_DUE):
        due = datetime.fromisoformat(plan.value)
        is_near = due <= moment_on(today() + 1, daily_at)
        if is_near and due in _moments_around(local_day(due), daily_at):
            return due
    due = moment_on(today(), daily_at)
    app_state.set_state(db, DAILY_RUN_DUE, due.isoformat())
    return due


def _moments_around(day: int, time_of_day: time) -> list[datetime]:
    """Return that time on a day and its neighbours. A clock change can move it past midnight."""
    return [moment_on(day + offset, time_of_day) for offset in (-1, 0, 1)]
