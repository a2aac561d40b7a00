"""Whether the service is well. It names no site, since anyone may ask."""

from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy.exc import SQLAlchemyError

from models.days import today
from models.json_keys import json_keys
from store import app_state, sites
from store.data.records import newest_sampled_days
from store.database import now, writing
from workflows.home import Home

_PULSE = "worker pulse"
_WORKER_SILENT_AFTER = timedelta(seconds=90)


@json_keys("status worker sites oldest_data_days")
@dataclass(frozen=True)
class Health:
    status: str  # "ok", or "failing" when the database does not answer
    worker: str = "unknown"  # "ok", "silent" or "never seen"
    sites: int | None = None
    # Days since the newest value, at the site where that is longest.
    oldest_data_days: int | None = None


def health_of(home: Home) -> Health:
    try:
        with home.engine.connect() as db:
            pulse, every = app_state.find_state(db, _PULSE), sites.all_sites(db)
            newest = newest_sampled_days(db)
    except SQLAlchemyError:
        return Health("failing")
    worker = "never seen"
    if pulse:
        worker = "ok" if now() - pulse.set_at < _WORKER_SILENT_AFTER else "silent"
    return Health("ok", worker, len(every), today() - min(newest) if newest else None)


def pulse(home: Home) -> None:
    with writing(home.engine) as db:
        app_state.set_state(db, _PULSE)
