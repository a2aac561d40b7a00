"""The daily run: take in new data, issue forecasts, retrain when due, and notify."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from models.days import local_day, today
from models.errors import BloomwheelError, ConflictError, NoModelError
from store import app_state, sites
from store.database import now, writing
from store.forecast import versions
from workflows import jobs
from workflows.alerts.notices import notify
from workflows.alerts.status_cache import cached_status
from workflows.data.feeds import fetch_feeds
from workflows.data.watched_folder import FolderImport, import_folder
from workflows.forecast.caveats import is_out_of_date
from workflows.forecast.open_site import open_site
from workflows.forecast.predict import latest_forecast
from workflows.home import Home
from workflows.issued.issue import issue

AUTHOR = "The daily run"
_RUNNING, _SCHEDULED = "daily run under way", "daily run scheduled for"
# A run renews its claim at every site, so one that is silent for this long has died.
_CLAIM = timedelta(minutes=10)


@dataclass
class SiteRun:
    """What happened at one site."""

    site: str
    done: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    @contextmanager
    def step(self) -> Iterator[None]:
        """A failure is noted, and stops neither the site's other steps nor other sites."""
        try:
            yield
        except NoModelError:
            pass
        except BloomwheelError as error:
            self.faults.append(str(error))
        except Exception as error:
            logging.getLogger(__name__).exception("The daily run failed at %s", self.site)
            self.faults.append(f"A fault in Bloomwheel ({type(error).__name__}); see its log.")


def run_daily(home: Home, progress: Callable[[int, int], None]) -> list[SiteRun]:
    with writing(home.engine) as db:
        claim = app_state.find_state(db, _RUNNING)
        if claim and now() - claim.set_at < _CLAIM:
            raise ConflictError("The daily run is already under way. Try again when it has ended.")
        app_state.set_state(db, _RUNNING)
        every = sites.all_sites(db)
    reports: list[SiteRun] = []
    try:
        for site in every:
            progress(len(reports), len(every))
            reports.append(_visit(home, site.name, site.simulated))
            with writing(home.engine) as db:
                app_state.set_state(db, _RUNNING)
    finally:
        with writing(home.engine) as db:
            app_state.clear_state(db, _RUNNING)
    return reports


def daily_job(home: Home, progress: Callable[[int, int], None]) -> str:
    reports = run_daily(home, progress)
    if faults := [f"{each.site}: {fault}" for each in reports for fault in each.faults]:
        raise BloomwheelError(" ".join(faults))
    return "The daily run is done."


def submit_if_due(home: Home, clock: datetime) -> None:
    """Once a day, however many workers there are. `clock` is the local time."""
    due, day = home.settings.daily_at, str(clock.date())
    if isinstance(due, str) or clock.time() < due:
        return
    with writing(home.engine) as db:
        last = app_state.find_state(db, _SCHEDULED)
        if last and last.value >= day:
            return
        app_state.set_state(db, _SCHEDULED, day)
        job = jobs.add(db, "daily", None, {})
    jobs.enqueue(home, job)


def _visit(home: Home, name: str, simulated: bool) -> SiteRun:
    report = SiteRun(name)
    files: list[FolderImport] = []
    with report.step():
        files = import_folder(home, name)
        report.done += [f"{each.file}: {each.message}" for each in files if not each.failed]
        report.faults += [each.message for each in files if not each.file]
    with report.step():
        for feed in fetch_feeds(home, name):
            if feed.failed:
                report.faults.append(str(feed))
            elif feed.brought_data:
                report.done.append(str(feed))
    with report.step():
        if not is_out_of_date(latest_forecast(open_site(home, name)), today()):
            number, is_new = issue(home, name, AUTHOR)
            if is_new:
                report.done.append(f"issued forecast {number}")
    with report.step():
        if not simulated:
            channels = notify(home, cached_status(home, name), list(report.faults))
            report.done += [f"notified by {channel}" for channel in channels]
    # Added after notifying, since the site's status already reports these.
    report.faults += [f"{each.file}: {each.message}" for each in files if each.file and each.failed]
    with report.step():
        if target := _due_for_training(home, name):
            from workflows.training.train import train_for_review

            report.done.append(train_for_review(home, lambda *_: None, name, target, AUTHOR))
    return report


def _due_for_training(home: Home, name: str) -> str | None:
    """The target, if the last training is old, newer data exist, and none waits for review."""
    site = open_site(home, name)
    with home.engine.connect() as db:
        waiting = versions.waiting_version(db, site.site)
        last = versions.last_trained(db, site.site)
    is_old = today() - local_day(last) >= home.settings.retrain_days
    has_news = site.record[site.model.target.name].known.max() > site.model.as_of
    return site.model.target.name if is_old and has_news and not waiting else None
