"""The daily run: take in new data, issue forecasts, send notices, and retrain when due.

Every step changes nothing when it is repeated, so a run that was interrupted simply starts again.
"""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta

from sqlalchemy.exc import OperationalError

from models.days import local_day, today
from models.errors import BloomwheelError, ConflictError, DatabaseDownError, NoModelError
from models.progress import Progress
from store import app_state
from store.alerts import faults
from store.database import is_recent, writing
from store.forecast import versions
from workflows.alerts.send_notices import send_notices
from workflows.alerts.write_notices import write_notices
from workflows.data.feeds import fetch_feeds
from workflows.data.files.watched_folder import import_folder
from workflows.forecast.open_site import open_site
from workflows.forecast.targets import targets_of
from workflows.home import Home
from workflows.issued.issue import issue_if_changed
from workflows.schedule.daily_schedule import plan_next_run
from workflows.schedule.heartbeat import HEARTBEAT_SECONDS, beating
from workflows.sites import find_site, site_names, write_site

AUTHOR = "The daily run"
_RUNNING = "daily run under way"
# A run renews its claim with every heartbeat, so one that is silent for this long has died.
CLAIM = timedelta(seconds=4 * HEARTBEAT_SECONDS)


@dataclass
class SiteRun:
    """What happened at one site."""

    site: str
    done: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    @contextmanager
    def step(self) -> Iterator[None]:
        """Run one step.

        A failure is noted and stops nothing else, unless it is the database that has failed.
        """
        try:
            yield
        except DatabaseDownError, OperationalError:
            raise
        except NoModelError:
            pass
        except BloomwheelError as error:
            self.faults.append(str(error))
        except Exception as error:
            logging.getLogger(__name__).exception("The daily run failed at %s", self.site)
            self.faults.append(f"A fault in Bloomwheel ({type(error).__name__}); see its log.")


def run_daily(home: Home, progress: Progress) -> list[SiteRun]:
    """Do the daily run at every site.

    Training comes last, so that it delays no other site's forecast.
    """
    with _one_run_at_a_time(home):
        names, reports = site_names(home), {}
        for place, name in enumerate(names):
            progress(place, 2 * len(names))
            reports[name] = _visit(home, name)
        _notify(home, reports)
        plan_next_run(home)
        for place, report in enumerate(reports.values(), len(names)):
            progress(place, 2 * len(names))
            _retrain_if_due(home, report)
    # A site that was removed meanwhile has only that to report.
    return [
        r for r in reports.values() if (site := find_site(home, r.site)) and not site.archived_at
    ]


def daily_job(home: Home, progress: Progress) -> str:
    reports = run_daily(home, progress)
    if failures := [f"{each.site}: {fault}" for each in reports for fault in each.faults]:
        raise BloomwheelError(" ".join(failures))
    return "The daily run is done."


@contextmanager
def _one_run_at_a_time(home: Home) -> Iterator[None]:
    """Hold the claim on the daily run, after waiting long enough for a dead run's to lapse."""

    def renew() -> None:
        with writing(home.engine) as db:
            app_state.set_state(db, _RUNNING)

    deadline = time.monotonic() + CLAIM.total_seconds() + 1
    while not _claim(home):
        if time.monotonic() > deadline:
            raise ConflictError("The daily run is already under way. Try again when it has ended.")
        time.sleep(0.5)
    try:
        with beating(renew):
            yield
    finally:
        with writing(home.engine) as db:
            app_state.clear_state(db, _RUNNING)


def _claim(home: Home) -> bool:
    with writing(home.engine) as db:
        claim = app_state.find_state(db, _RUNNING)
        if claim and is_recent(claim.set_at, CLAIM):
            return False
        app_state.set_state(db, _RUNNING)
        return True


def _visit(home: Home, name: str) -> SiteRun:
    report = SiteRun(name)
    not_taken_in: list[str] = []  # the site's status already reports these
    with report.step():
        for file in import_folder(home, name):
            (not_taken_in if file.failed else report.done).append(str(file))
    with report.step():
        for feed in fetch_feeds(home, name):
            if feed.failed:
                not_taken_in.append(str(feed))
            elif feed.brought_data:
                report.done.append(str(feed))
    with report.step():
        if number := issue_if_changed(home, name, AUTHOR):
            report.done.append(f"issued forecast {number}")
    with report.step(), write_site(home, name) as (db, site):
        faults.set_fault(db, site, faults.DAILY_RUN, " ".join(report.faults))
    report.faults += not_taken_in
    return report


def _notify(home: Home, reports: dict[str, SiteRun]) -> None:
    """Send what is owed, for a home that has no worker to do it."""
    write_notices(home)
    for delivery, failure in send_notices(home, at_once=True).items():
        name, recipient = delivery.notice.site, delivery.recipient
        report = reports.setdefault(name, SiteRun(name))
        if failure:
            report.faults.append(f"A notice did not reach {recipient}. {failure}")
        else:
            report.done.append(f"notified {recipient}")


def _retrain_if_due(home: Home, report: SiteRun) -> None:
    targets = []
    with report.step():
        targets = targets_of(home, report.site)
    for target in targets:
        with report.step():
            if _is_due_for_training(home, report.site, target.name):
                from workflows.training.train import train_for_review

                outcome = train_for_review(home, lambda *_: None, report.site, target.name, AUTHOR)
                report.done.append(outcome)


def _is_due_for_training(home: Home, name: str, target: str) -> bool:
    """Return whether the last training is old, newer data exist, and none waits for review."""
    site = open_site(home, name, target=target)
    with home.engine.connect() as db:
        waiting = versions.waiting_version(db, site.site, site.version.forecast)
        last = versions.last_trained(db, site.site, site.version.forecast)
    is_old = today() - local_day(last) >= home.settings.retrain_days
    has_news = site.record[target].known.max() > site.model.as_of
    return bool(is_old and has_news and not waiting)
