"""When the daily run is due. It stays due until a run has reached every site."""

from datetime import datetime, time, timedelta

from sqlalchemy import Connection

from models.days import local_day, local_time, moment_on, now, today
from store import app_state
from store import jobs as stored_jobs
from store.database import is_recent, writing
from workflows import jobs
from workflows.alerts.digest import DAILY_RUN_DUE
from workflows.home import Home

_RETRY_AFTER = timedelta(seconds=20)


def submit_if_due(home: Home) -> None:
    """One job at a time, however many workers there are."""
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
        job = jobs.add(db, "daily", None, {})
    jobs.enqueue(home, job)


def plan_next_run(home: Home) -> None:
    """Only where a worker keeps the schedule, at the time of day that it has planned for."""
    with writing(home.engine) as db:
        if plan := app_state.find_state(db, DAILY_RUN_DUE):
            planned = local_time(datetime.fromisoformat(plan.value))
            coming = (moment_on(day, planned.time()) for day in (today(), today() + 1))
            app_state.set_state(db, DAILY_RUN_DUE, next(e for e in coming if e > now()).isoformat())


def _due(db: Connection, daily_at: time) -> datetime:
    """A plan made by a clock that was ahead, or for another time of day, gives way to today's."""
    if plan := app_state.find_state(db, DAILY_RUN_DUE):
        due = datetime.fromisoformat(plan.value)
        if due == moment_on(local_day(due), daily_at) and local_day(due) <= today() + 1:
            return due
    due = moment_on(today(), daily_at)
    app_state.set_state(db, DAILY_RUN_DUE, due.isoformat())
    return due
