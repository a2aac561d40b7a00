"""The daily digest: housekeeping, such as overdue data, in at most one notice a day."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import time

from sqlalchemy import Connection

from models.alerts.notices import Channel, Recipient
from models.alerts.site_status import SiteStatus
from models.days import moment_on, now, today
from store import app_state, sites
from store.alerts import outbox, recipients
from store.alerts.recipients import Told
from store.database import writing
from store.sites import Site
from workflows.alerts.notice_text import digest_notice
from workflows.alerts.recipients import first_list
from workflows.alerts.status_cache import remembered_status
from workflows.home import Home

# Its value is the time, in UTC, of the next daily run that must finish.
DAILY_RUN_DUE = "daily run due"
_NOT_BEFORE = time(6)
# What one recipient knows of some sites.
_Known = dict[Site, Told]


def write_digests(home: Home) -> None:
    """Write a digest for each recipient who has had none today, and has something new to hear."""
    with home.engine.connect() as db:
        if _is_too_early(db):
            return
        told_of = [site for site in sites.all_sites(db) if first_list(home, db, site)]
    statuses = {site.id: remembered_status(home, site) for site in told_of}
    with home.engine.connect() as db:
        if not any(_out_of_step(home, db, statuses)):
            return
    with writing(home.engine) as db:
        for recipient, known, is_due in list(_out_of_step(home, db, statuses)):
            if is_due:
                listed = [s for s in known if _items(statuses[s.id], known[s])] or list(known)
                listed.sort(key=lambda site: statuses[site.id].rank)
                notice = digest_notice(home.settings, [statuses[site.id] for site in listed])
                outbox.add_notice(db, listed[0], notice, [recipient])
            for site, told in known.items():
                items = _items(statuses[site.id], told)
                after = Told(items, today()) if is_due else replace(told, items=told.items & items)
                recipients.set_told(db, site, recipient, after)


def _is_too_early(db: Connection) -> bool:
    """Return whether it is still night, or today's run has yet to take in the newest data."""
    plan = app_state.find_state(db, DAILY_RUN_DUE)
    noon = moment_on(today(), time(12))
    is_run_awaited = plan is not None and now() < noon and plan.value < noon.isoformat()
    return now() < moment_on(today(), _NOT_BEFORE) or is_run_awaited


def _out_of_step(
    home: Home, db: Connection, statuses: dict[int, SiteStatus]
) -> Iterator[tuple[Recipient, _Known, bool]]:
    """Yield each recipient who is due a digest, or knows of something that has been put right."""
    digests: dict[tuple[Recipient, int], _Known] = defaultdict(dict)
    for site in sites.all_sites(db):
        first = first_list(home, db, site) if site.id in statuses else []
        for recipient, told in recipients.told_of(db, site).items():
            if recipient in first:
                # A program goes by a notice's `site` and `status`, so it hears of each site apart.
                is_program = recipient.channel is Channel.WEBHOOK
                digests[recipient, site.id if is_program else 0][site] = told
    for (recipient, of_one_site), known in digests.items():
        pairs = [(told.items, _items(statuses[site.id], told)) for site, told in known.items()]
        has_new = any(items - before for before, items in pairs)
        has_ended = any(before - items for before, items in pairs)
        is_free = all(told.digest_day != today() for told in known.values())
        if is_free and (has_new or (has_ended and of_one_site)):
            yield recipient, known, True
        elif has_ended and not of_one_site:
            yield recipient, known, False


def _items(site_status: SiteStatus, told: Told) -> frozenset[str]:
    """Return the site's housekeeping. One that holds only old history has none that is news."""
    is_dormant = all(latest.is_old(site_status.on) for latest in site_status.measured)
    items = frozenset(site_status.concerns)
    return items & told.items if is_dormant else items
