"""How long each group's results take to arrive."""

from collections.abc import Mapping

from models.errors import BloomwheelError
from models.explain import words
from models.record import STALE_AFTER_DAYS
from store.data import records
from workflows.home import Home
from workflows.sites import read_site, write_site

MAX_DELAY_DAYS = STALE_AFTER_DAYS


def set_delays(home: Home, site_name: str, typed: Mapping[str, str]) -> None:
    groups = list(delays_of(home, site_name))
    for group, days in typed.items():
        if group not in groups:
            raise BloomwheelError(f'No group "{group}". Choose from {words.listed(groups, 20)}.')
        if days.strip() not in map(str, range(MAX_DELAY_DAYS + 1)):
            raise BloomwheelError(
                f"The delay for {group} must be a whole number of days from 0 to {MAX_DELAY_DAYS}."
            )
    with write_site(home, site_name) as (db, site):
        delays = {group: int(days) for group, days in typed.items()}
        records.set_delays(db, site, delays)


def delays_of(home: Home, site_name: str) -> dict[str, int]:
    """In days, for every group of the site."""
    with read_site(home, site_name) as (db, site):
        groups = sorted({variable.group for variable in records.variables_of(db, site)})
        return dict.fromkeys(groups, 0) | records.delays_of(db, site)
