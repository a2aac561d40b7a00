"""A site's notices as an admin sees them: send a test, try again now, or stop trying."""

import time
from dataclasses import dataclass

from models.alerts.notices import NoticeKind, Recipient
from models.errors import BloomwheelError
from store.alerts import outbox, recipients
from store.alerts.outbox import Delivery
from workflows.alerts.notice_text import trial_notice
from workflows.alerts.recipients import everyone_told_of, recipients_in
from workflows.alerts.status_cache import remembered_status
from workflows.home import Home
from workflows.sites import read_site, site_named, write_site

_LISTED = 12
PATIENCE_SECONDS = 8


@dataclass(frozen=True)
class NoticeLog:
    simulated: bool
    own: dict[int, Recipient]  # by id
    second: dict[int, Recipient]
    from_settings: list[Recipient]
    remind_minutes: int
    deliveries: list[Delivery]  # the newest, and any older one that is still open


def notice_log(home: Home, site_name: str) -> NoticeLog:
    with read_site(home, site_name) as (db, site):
        found = {*outbox.latest_deliveries(db, site, _LISTED), *outbox.open_deliveries(db, site)}
        return NoticeLog(
            simulated=site.simulated,
            own=recipients.recipients_of(db, site),
            second=recipients.recipients_of(db, site, is_second=True),
            remind_minutes=recipients.remind_minutes_of(db, site),
            from_settings=recipients_in(home.settings),
            deliveries=sorted(found, key=lambda each: -each.id),
        )


def send_test(home: Home, site_name: str, author: str) -> None:
    """Send a test notice by way of the worker, as a real warning goes.

    A test that still waits is not repeated.
    """
    status = remembered_status(home, site_named(home, site_name)).status
    with write_site(home, site_name) as (db, site):
        if not (everyone := everyone_told_of(home, db, site)):
            raise BloomwheelError("Add a recipient first.")
        owed = outbox.open_deliveries(db, site)
        waiting = {each.recipient for each in owed if each.notice.kind is NoticeKind.TEST}
        to = [each for each in everyone if each not in waiting]
        outbox.add_notice(db, site, trial_notice(site.name, status, author), to)
    _wait_for_worker(home, site_name)


def try_now(home: Home, site_name: str) -> None:
    with write_site(home, site_name) as (db, site):
        outbox.hurry(db, outbox.open_deliveries(db, site))
    _wait_for_worker(home, site_name)


def stop_trying(home: Home, site_name: str, key: int, author: str) -> None:
    with write_site(home, site_name) as (db, site):
        for each in outbox.open_deliveries(db, site):
            if each.id == key:
                outbox.stop(db, [each], f"{author or 'An admin'} stopped it. {each.reason}".strip())


def _wait_for_worker(home: Home, site_name: str) -> None:
    """Wait for the worker briefly, so that the next page can show what the server answered."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with read_site(home, site_name) as (db, site):
            if not any(each.is_untried for each in outbox.open_deliveries(db, site)):
                return
        time.sleep(0.2)
