"""A site's issued forecasts with their outcomes, and whether the team's edits have helped."""

from dataclasses import dataclass
from math import isnan
from typing import Generic, TypeVar

import numpy as np
from sqlalchemy import Connection

from models.days import local_day, today
from models.errors import BloomwheelError
from models.forecast.scale import offset_of, to_log
from models.forecast.target import HORIZONS, peaks
from store import issued
from store.data import records
from store.forecast import edit_log
from store.forecast.edit_log import LogEntry
from store.issued import Decision, Issued, IssuedListing
from store.sites import Site
from workflows.home import Home
from workflows.sites import read_site
from workflows.typed_values import parse_day

__all__ = ["Decision", "Issued"]

_EVER = (-50_000, 100_000)
Kept = TypeVar("Kept", Issued, IssuedListing)


@dataclass(frozen=True)
class Scored(Generic[Kept]):
    issued: Kept
    decisions: list[Decision]
    outcomes: dict[int, float | None]  # the peak that followed, by horizon

    @property
    def is_late(self) -> bool:
        """Issued once its week was over, when its author may have known the outcome."""
        return local_day(self.issued.issued_at) - self.issued.day >= 7


@dataclass(frozen=True)
class Tally:
    """Root mean square errors are in log values."""

    forecasts: int
    in_range: int
    rmse: float
    changed: int  # forecasts that edits had moved
    helped: int
    edited_rmse: float | None  # on those forecasts
    unedited_rmse: float | None


def period(first: str, last: str) -> tuple[int, int]:
    """Typed dates as days. A blank one is no limit."""
    days = (parse_day(first) if first else _EVER[0], parse_day(last) if last else _EVER[1])
    days = (min(days[0], _EVER[1]), max(days[1], _EVER[0]))
    if days[0] > days[1]:
        raise BloomwheelError("The period ends before it starts. Swap the dates.")
    return max(days[0], _EVER[0]), min(days[1], _EVER[1])


def edits_between(home: Home, name: str, first: int, last: int) -> list[LogEntry]:
    """Those saved in the period, or saved while it held the latest forecast."""
    with read_site(home, name) as (db, site):
        log = edit_log.entries_of(db, site)
    return [e for e in log if any(first <= day <= last for day in (e.day, local_day(e.saved_at)))]


def decisions_between(home: Home, name: str, first: int, last: int) -> list[tuple[int, Decision]]:
    """Those noted in the period, oldest first, each with the number of its forecast."""
    with read_site(home, name) as (db, site):
        noted = issued.decisions_at(db, site)
    every = [(number, each) for number, decisions in noted.items() for each in decisions]
    during = [pair for pair in every if first <= local_day(pair[1].noted_at) <= last]
    return sorted(during, key=lambda pair: pair[1].noted_at)


def issued_history(home: Home, name: str, first: int, last: int) -> list[Scored[IssuedListing]]:
    """Those for a day in the period, or issued during it. Newest first."""
    with read_site(home, name) as (db, site):
        return _scored(db, site, issued.listed_between(db, site, first, last))


def history_in_full(
    home: Home, name: str, first: int, last: int, most: int | None = None
) -> list[Scored[Issued]]:
    """The same with their briefings, which take ten times as long to read."""
    with read_site(home, name) as (db, site):
        return _scored(db, site, issued.issued_in_period(db, site, first, last, most))


def tally(history: list[Scored[IssuedListing]], horizon: int) -> Tally | None:
    """Each day counts once, by the last forecast issued for it."""
    by_day = {each.issued.day: each for each in reversed(history) if not each.is_late}
    table = []
    for each in by_day.values():
        observed = each.outcomes[horizon]
        if observed is not None:
            peak = each.issued.summary.horizons[horizon]
            table.append((observed, peak.forecast, peak.unedited.forecast, peak.low80, peak.high80))
    if not table:
        return None
    values = np.array(table)
    outcome, edited, unedited, low, high = to_log(values, offset_of(values[:, :3]) or 1.0).T
    edited_error = (edited - outcome) ** 2
    unedited_error = (unedited - outcome) ** 2
    changed = edited != unedited
    return Tally(
        forecasts=len(table),
        in_range=int(((outcome >= low - 1e-9) & (outcome <= high + 1e-9)).sum()),
        rmse=float(np.sqrt(edited_error.mean())),
        changed=int(changed.sum()),
        helped=int((edited_error < unedited_error).sum()),
        edited_rmse=float(np.sqrt(edited_error[changed].mean())) if changed.any() else None,
        unedited_rmse=float(np.sqrt(unedited_error[changed].mean())) if changed.any() else None,
    )


def _scored(db: Connection, site: Site, found: list[Kept]) -> list[Scored[Kept]]:
    if not found:
        return []  # with no target named, the whole record would be loaded
    noted, targets = issued.decisions_at(db, site), {each.summary.target for each in found}
    record, days = records.load_record(db, site, *targets), np.array([each.day for each in found])
    followed = {
        (name, horizon): peaks(record[name], days, horizon, today()).tolist()
        for name in targets & set(record)
        for horizon in HORIZONS
    }

    def outcome(place: int, horizon: int) -> float | None:
        values = followed.get((found[place].summary.target, horizon))
        return None if values is None or isnan(values[place]) else values[place]

    return [
        Scored(each, noted.get(each.id, []), {h: outcome(place, h) for h in HORIZONS})
        for place, each in enumerate(found)
    ]
