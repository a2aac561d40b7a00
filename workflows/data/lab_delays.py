"""How long each group's results take to arrive."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from models import words
from models.daily_values import NOT_REPORTED, DailyValues
from models.errors import BloomwheelError
from models.record import STALE_AFTER_DAYS, Variable
from store import app_state
from store.data import records
from store.data.derived import derived_of
from store.forecast import versions
from store.sites import Site
from workflows.home import Home
from workflows.sites import read_site, write_site
from workflows.writes import require_unchanged

MAX_DELAY_DAYS = STALE_AFTER_DAYS
_AT_ONCE = ("sonde", "weather", "hydrology", "field")  # groups that go to no lab
_FEWEST_ARRIVALS = 3
_NEWEST_MODEL = "newest model when a delay changed at site"


@dataclass(frozen=True)
class UnsetDelay:
    """A lab's variable whose results count as known on the day of sampling, for want of a delay."""

    variable: Variable
    suggested: int | None  # the usual wait for those that have come in one at a time
    totals: tuple[str, ...]  # that it is a part of


def set_delays(
    home: Home, site_name: str, typed: Mapping[str, str], seen: Sequence[str] | None = None
) -> None:
    groups = list(delays_of(home, site_name))
    for group, days in typed.items():
        if group not in groups:
            raise BloomwheelError(f'No group "{group}". Choose from {words.listed(groups, 20)}.')
        if days.strip() not in map(str, range(MAX_DELAY_DAYS + 1)):
            raise BloomwheelError(
                f"The delay for {group} must be a whole number of days from 0 to {MAX_DELAY_DAYS}."
            )
    with write_site(home, site_name) as (db, site):
        before, new = records.delays_of(db, site), {g: int(days) for g, days in typed.items()}
        require_unchanged(seen, described(before))
        records.set_delays(db, site, new)
        if any(days != before.get(group, 0) for group, days in new.items()):
            newest = versions.newest_number(db, site)
            app_state.set_state(db, f"{_NEWEST_MODEL} {site.id}", str(newest))


def is_older_than_delays(home: Home, site: Site, model_number: int) -> bool:
    """Return whether a delay has changed since one of the site's models was trained."""
    with home.engine.connect() as db:
        newest = app_state.find_state(db, f"{_NEWEST_MODEL} {site.id}")
    return bool(newest and model_number <= int(newest.value))


def delays_of(home: Home, site_name: str) -> dict[str, int | None]:
    """Return the delays in days, for every group of the site.

    None where nobody has said, which counts as none.
    """
    with read_site(home, site_name) as (db, site):
        groups = sorted({variable.group for variable in records.variables_of(db, site)})
        return {**dict.fromkeys(groups), **records.delays_of(db, site)}


def described(delays: Mapping[str, int | None]) -> list[str]:
    return [f"{group}: {words.count(n, 'day')}" for group, n in delays.items() if n is not None]


def unset_delays(home: Home, site_name: str, *names: str) -> list[UnsetDelay]:
    """Return the unset delays of the variables named and their parts, or else of them all."""
    with read_site(home, site_name) as (db, site):
        derived = derived_of(db, site)
        parts = [p for each in derived if each.variable.name in names for p in each.parts]
        delays, histories = (
            records.delays_of(db, site),
            records.histories_of(db, site, *names, *parts),
        )
    return [
        UnsetDelay(
            variable,
            _usual_wait(history.values),
            tuple(e.variable.name for e in derived if variable.name in e.parts),
        )
        for variable, history in histories.items()
        if variable.group not in (*delays, *_AT_ONCE)
        and np.mean(history.values["reported"] == NOT_REPORTED) > 0.5
    ]


def _usual_wait(history: DailyValues) -> int | None:
    """Return the usual wait for a result, from report dates, and from imports that brought only the
    latest few days.
    """
    first = history[np.diff(history["sampled"], prepend=NOT_REPORTED) != 0]
    dated = first["reported"] != NOT_REPORTED
    waits = np.where(dated, first["reported"], first["imported"]) - first["sampled"]
    imports, sizes = np.unique(first["import_id"], return_counts=True)
    telling = (dated | np.isin(first["import_id"], imports[sizes <= 3])) & (waits <= MAX_DELAY_DAYS)
    if telling.sum() < _FEWEST_ARRIVALS:
        return None
    return max(int(np.ceil(np.median(waits[telling]))), 0)
