"""Reasons why a site with no alert is still not an all-clear."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from models.days import local_day
from models.explain import words
from models.forecast.summary import Summary
from models.record import STALE_AFTER_DAYS, Series
from models.site_status import SiteStatus, Status
from models.variable_kinds import is_toxin
from workflows.data.events import ALGAECIDE, events_of
from workflows.data.watched_folder import watched_of
from workflows.home import Home

TREATMENT_DAYS = 21
_GRACE_DAYS = 2
_REFUSED_DAYS = 7


@dataclass(frozen=True)
class StatusCheck:
    status: Status
    headline: str
    caution: str = ""  # shown whatever the status


def failed_checks(
    home: Home, site_status: SiteStatus, summary: Summary, silent: dict[str, int], is_old: bool
) -> Iterator[StatusCheck]:
    """The most serious first. `site_status` holds the measurements."""
    on, with_levels = site_status.on, {level.variable for level in site_status.levels}
    toxins = [
        each.variable.label
        for each in site_status.measured
        if is_toxin(each.variable) and each.variable.name not in with_levels
        if each.value > 0 and each.qualifier != "<" and on - each.sampled <= STALE_AFTER_DAYS
    ]
    if toxins:
        caution = f"Found, with no alert level to judge it by: {words.listed(toxins)}."
        yield StatusCheck(Status.UNKNOWN, "A toxin was found: set its alert level", caution)
    if silent or is_old:
        since = [f"{group} since {words.day_name(day)}" for group, day in silent.items()]
        caution = "" if is_old else f"No new data: {words.listed(since, 9)}."
        yield StatusCheck(Status.UNKNOWN, "Data are overdue", caution)
    failed = [each for each in watched_of(home, site_status.site) if each.failed]
    names = [each.file_name for each in failed if on - local_day(each.seen_at) <= _REFUSED_DAYS]
    if names:
        caution = f"Not imported: {words.listed(names)}. The Data screen says why."
        yield StatusCheck(Status.UNKNOWN, "A new file was not imported", caution)
    yield from _inconclusive(site_status)
    if not all(peak.has_model for peak in summary.horizons.values()):
        yield StatusCheck(Status.UNKNOWN, "No model left")
    treated = [each.day for each in events_of(home, site_status.site) if each.kind == ALGAECIDE]
    if treated and on - treated[-1] <= TREATMENT_DAYS:
        yield StatusCheck(
            Status.TREATED,
            "Treated: test for toxins",
            f"Algaecide was applied on {words.day_name(treated[-1])}. Dying cells can release "
            "toxins, so a falling count is not an all-clear.",
        )
    if summary.target not in with_levels:
        yield StatusCheck(Status.NO_LEVELS, "No alert levels are set")


def silent_groups(read: Iterable[Series], target: str, on: int) -> dict[str, int]:
    """Groups whose next delivery is overdue, with the day of their last one."""
    by_group: dict[str, list[tuple[int, bool]]] = {}
    silent = {}
    for series in read:
        arrivals = series.arrivals(on)[-30:]
        if len(arrivals) < 2:
            continue
        last, gap = int(arrivals[-1]), float(np.median(np.diff(arrivals)))
        # The target is needed on time. Anything else may miss one delivery.
        is_target = series.variable.name == target
        overdue = on - last > gap * (1 if is_target else 2) + _GRACE_DAYS
        by_group.setdefault(series.variable.group, []).append((last, overdue))
        if is_target and overdue:
            silent[series.variable.group] = last
    for group, members in by_group.items():
        if all(overdue for _, overdue in members):
            silent.setdefault(group, max(last for last, _ in members))
    return silent


def _inconclusive(site_status: SiteStatus) -> Iterator[StatusCheck]:
    """Results that are only a limit, and leave open whether the first level was reached."""
    for each in site_status.measured:
        own = [level for level in site_status.levels if level.variable == each.variable.name]
        first = min(own, key=lambda level: level.threshold, default=None)
        if first is None or each.reached:
            continue
        if each.qualifier == ">" or (each.qualifier == "<" and each.value > first.threshold):
            caution = (
                f"{each.variable.label}: {each.result}. That does not rule out “{first.name}”."
            )
            yield StatusCheck(Status.UNKNOWN, "A result is not conclusive", caution)
