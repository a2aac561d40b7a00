"""A site's issued forecasts with their outcomes, and whether the team's edits have helped."""

from dataclasses import dataclass
from math import isnan

import numpy as np
from sqlalchemy import Connection

from models.days import local_day, to_day, today
from models.errors import BloomwheelError
from models.forecast.scale import offset_of, to_log
from models.forecast.summary import Summary, summary_for
from models.forecast.target import HORIZONS, peaks
from models.site_log import Entry
from store import issued, site_log
from store.data import records
from store.forecast import edit_log
from store.forecast.edit_log import LogEntry
from store.issued import Issued, IssuedListing
from store.sites import Site
from workflows.home import Home
from workflows.sites import read_site
from workflows.typed_values import parse_day

__all__ = ["Issued"]

_EVER = (-50_000, 100_000)


@dataclass(frozen=True)
class Scored[Kept: (Issued, IssuedListing)]:
    issued: Kept
    decisions: list[Entry]
    summary: Summary | None  # of the forecast that was asked for; None if it held no forecast
    peaks: dict[tuple[str, int], float | None]  # that followed, by target and horizon

    @property
    def outcomes(self) -> dict[int, float | None]:
        target = self.summary.target if self.summary else ""
        return {horizon: self.peaks.get((target, horizon)) for horizon in HORIZONS}

    @property
    def is_late(self) -> bool:
        """Issued once its week was over, when its author may have known the outcome."""
        day = to_day(self.summary.as_of) if self.summary else self.issued.day
        return local_day(self.issued.issued_at) - day >= 7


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
    """Return typed dates as days. A blank one is no limit."""
    days = (parse_day(first) if first else _EVER[0], parse_day(last) if last else _EVER[1])
    days = (min(days[0], _EVER[1]), max(days[1], _EVER[0]))
    if days[0] > days[1]:
        raise BloomwheelError("The period ends before it starts. Swap the dates.")
    return max(days[0], _EVER[0]), min(days[1], _EVER[1])


def edits_between(home: Home, name: str, first: int, last: int) -> list[LogEntry]:
    """Return the edits saved in the period, or saved while it held the latest forecast."""
    with read_site(home, name) as (db, site):
        log = edit_log.entries_of(db, site)
    return [e for e in log if any(first <= day <= last for day in (e.day, local_day(e.saved_at)))]


def decisions_between(home: Home, name: str, first: int, last: int) -> list[Entry]:
    """Return those noted in the period, oldest first."""
    with read_site(home, name) as (db, site):
        noted = site_log.decisions_of(db, site)
    return [decision for decision in noted if first <= local_day(decision.at) <= last]


def issued_history(
    home: Home, name: str, first: int, last: int, target: str = ""
) -> list[Scored[IssuedListing]]:
    """Return the forecasts for a day in the period, or issued during it, newest first."""
    with read_site(home, name) as (db, site):
        return _scored(db, site, issued.listed_between(db, site, first, last), target)


def history_in_full(
    home: Home, name: str, first: int, last: int, most: int | None = None, target: str = ""
) -> list[Scored[Issued]]:
    """Return issued forecasts with their briefings, which take ten times as long to read."""
    with read_site(home, name) as (db, site):
        return _scored(db, site, issued.issued_in_period(db, site, first, last, most), target)


def tally(history: list[Scored[IssuedListing]], horizon: int) -> Tally | None:
    """Score edited against unedited forecasts.

    Each day counts once, by the last forecast issued for it.
    """
    in_time = (each for each in reversed(history) if not each.is_late)
    by_day = {each.summary.as_of: (each, each.summary) for each in in_time if each.summary}
    table = []
    for each, summary in by_day.values():
        observed = each.outcomes[horizon]
        if observed is not None:
            peak = summary.horizons[horizon]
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


def _scored[Kept: (Issued, IssuedListing)](
    db: Connection, site: Site, found: list[Kept], target: str
) -> list[Scored[Kept]]:
    """Score those that hold a forecast of `target`. With none, score each one's main forecast."""
    if not found:
        return []  # with no target named, the whole record would be loaded
    noted, every = (
        site_log.decisions_of(db, site),
        [one for each in found for one in each.summaries],
    )
    record = records.load_record(db, site, *{each.target for each in every}) if every else {}
    days = np.unique([to_day(each.as_of) for each in every])
    followed = {
        (name, horizon, day): None if isnan(peak) else peak
        for name, series in record.items()
        for horizon in HORIZONS
        for day, peak in zip(
            days.tolist(), peaks(series, days, horizon, today()).tolist(), strict=True
        )
    }

    def peaks_after(each: Kept) -> dict[tuple[str, int], float | None]:
        return {
            (one.target, horizon): followed.get((one.target, horizon, to_day(one.as_of)))
            for one in each.summaries
            for horizon in HORIZONS
        }

    return [
        Scored(each, [e for e in noted if e.issued_id == each.id], summary, peaks_after(each))
        for each in found
        if (summary := summary_for(each.summaries, target)) or not target
    ]
