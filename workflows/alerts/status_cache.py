"""Every site's status, worst first. The worker keeps them in the cache, ready to show."""

import logging
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta

from pydantic import ValidationError
from sqlalchemy.exc import SQLAlchemyError

from models.alerts.site_status import SiteStatus, Status
from models.days import as_on, now, start_of, today
from models.json_keys import JsonFormat
from store import sites
from store.sites import Site
from workflows.alerts.decide_status import status_of_site
from workflows.alerts.keep_alarms import catch_up
from workflows.alerts.undelivered import sites_owed_a_warning
from workflows.forecast.every_forecast import FAULT
from workflows.home import RELEASE, Home
from workflows.sites import site_named

_SITE_STATUS = JsonFormat(SiteStatus)
_AHEAD = timedelta(minutes=30)


def site_statuses(home: Home) -> list[SiteStatus]:
    """Return every site's status, worst first.

    A simulated warning never comes before a real site.
    """
    behind = catch_up(home)
    with home.engine.connect() as db:
        every, owed = sites.all_sites(db), sites_owed_a_warning(home, db)
    found = [_unless_held_up(remembered_status(home, site), owed, behind) for site in every]
    return sorted(found, key=lambda each: (each.simulated, each.rank))


def prepare_tomorrow(home: Home) -> None:
    """Work out tomorrow's statuses in the day's last half hour, so that nobody waits for every site
    just after midnight.
    """
    if start_of(today() + 1) - now() < _AHEAD:
        with home.engine.connect() as db:
            every = sites.all_sites(db)
        with as_on(today() + 1):
            for site in every:
                remembered_status(home, site)


def cached_status(home: Home, name: str) -> SiteStatus:
    return current_status(home, name, lambda: remembered_status(home, site_named(home, name)))


def current_status(home: Home, name: str, work_out: Callable[[], SiteStatus]) -> SiteStatus:
    """Work out a status once the site's alarms are up to date, and allow for its unsent notices."""
    behind = catch_up(home, name)
    site_status = work_out()
    with home.engine.connect() as db:
        return _unless_held_up(site_status, sites_owed_a_warning(home, db), behind)


def remembered_status(home: Home, site: Site) -> SiteStatus:
    """Return a site's status, ignoring its unsent notices. Its fault hides no other site."""
    on = today()
    try:
        return _remembered(home, site, on)
    except SQLAlchemyError:
        raise
    except Exception:
        logging.getLogger(__name__).exception("No status for %s", site.name)
        failed = SiteStatus(site.name, site.simulated, on, Status.UNKNOWN, "No forecast")
        return replace(failed, cautions=(FAULT,), concerns=(failed.headline,))


def _remembered(home: Home, site: Site, on: int) -> SiteStatus:
    text = home.cache.remember(
        f"site status {RELEASE} {site} {on}",
        lambda: _SITE_STATUS.to_json(status_of_site(home, site.name, on)).decode(),
    )
    try:
        return _SITE_STATUS.from_json(text)
    except ValidationError:
        return status_of_site(home, site.name, on)


def _unless_held_up(site_status: SiteStatus, owed: set[str], behind: list[str]) -> SiteStatus:
    """Withhold good news while a warning is on its way, or the alarms cannot be worked out."""
    headline = "A warning has not reached everyone yet" if site_status.site in owed else ""
    if site_status.site in behind:
        headline = "Its alarms could not be brought up to date"
        site_status = replace(site_status, cautions=(f"{headline}. {FAULT}", *site_status.cautions))
    if headline and site_status.status in (Status.CLEAR, Status.NO_LEVELS):
        return replace(site_status, status=Status.UNKNOWN, headline=headline)
    return site_status
