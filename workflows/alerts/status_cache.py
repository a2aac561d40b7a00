"""Every site's status, worst first. The worker keeps them in the cache, ready to show."""

import logging

from pydantic import ValidationError

from models.days import today
from models.json_keys import JsonFormat
from models.site_status import SiteStatus, Status
from store import sites
from store.sites import Site
from workflows.alerts.decide_status import status_of_site
from workflows.home import RELEASE, Home
from workflows.sites import site_named

_SITE_STATUS = JsonFormat(SiteStatus)


def site_statuses(home: Home) -> list[SiteStatus]:
    with home.engine.connect() as db:
        every = sites.all_sites(db)
    return sorted((_guarded(home, site) for site in every), key=lambda each: each.rank)


def cached_status(home: Home, name: str) -> SiteStatus:
    return _remembered(home, site_named(home, name))


def _remembered(home: Home, site: Site) -> SiteStatus:
    on = today()
    text = home.cache.remember(
        f"site status {RELEASE} {site} {on}",
        lambda: _SITE_STATUS.to_json(status_of_site(home, site.name, on)).decode(),
    )
    try:
        return _SITE_STATUS.from_json(text)
    except ValidationError:
        return status_of_site(home, site.name, on)


def _guarded(home: Home, site: Site) -> SiteStatus:
    """One site's fault must not hide the others."""
    try:
        return _remembered(home, site)
    except Exception:
        logging.getLogger(__name__).exception("No status for %s", site.name)
        return SiteStatus(
            site=site.name,
            simulated=site.simulated,
            on=today(),
            status=Status.UNKNOWN,
            headline="No forecast",
            level=None,
            severity=0.0,
            cautions=("Bloomwheel failed on this site. The server's log has the details.",),
            silent_groups=(),
            measured=(),
            history=(),
            levels=(),
        )
