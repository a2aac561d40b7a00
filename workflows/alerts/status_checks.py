"""Reasons why a site with no open alarm is still not an all-clear."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from models import words
from models.alerts.alarms import Alarm, Cause
from models.alerts.levels import AlertLevel, Judgement, levels_for
from models.alerts.measured import latest_of
from models.alerts.results import SLOW_LAB_DAYS, Results
from models.alerts.site_status import Status
from models.days import YEAR, local_day
from models.record import STALE_AFTER_DAYS, Record, Series, Variable
from models.site_log import ALGAECIDE
from models.variable_kinds import is_toxin
from store import site_log
from store.alerts import faults
from store.data import sources
from store.forecast import versions
from store.sites import Site
from workflows.data.feeds import title_of
from workflows.data.import_log import open_doubts
from workflows.forecast.caveats import NOTICEABLE_WEIGHT, is_out_of_date, is_target_unseen
from workflows.forecast.open_site import OpenSite, model_of
from workflows.forecast.predict import Forecast
from workflows.home import Home

ALL_CLEAR = "No alert level expected"
_NOT_TAKEN_IN = "Data could not be taken in"
TREATMENT_DAYS = 21
_GRACE_DAYS = 2
_REFUSED_DAYS = 7
_JUMP_TIMES = 1_000
_ROUTINE_TESTS = 3  # in a year, for a toxin with no level to count as monitored
_SENSOR_SILENT_DAYS, _LONGEST_GAP_DAYS = 7, 60


@dataclass(frozen=True)
class StatusCheck:
    status: Status
    headline: str
    caution: str = ""  # shown whatever the status
    about: str = ""  # tells it from another with the same headline, so that each is listed
    notifies: bool = True  # whether it goes in the daily digest

    @property
    def concern(self) -> str:
        if not self.notifies:
            return ""
        return f"{self.headline} ({self.about})" if self.about else self.headline

    def about_forecast_of(self, target: Variable) -> StatusCheck:
        """Reword the check for a forecast beside the main one, which has to be named."""
        if self.status is Status.CLEAR:
            return self
        headline = f"{target.label}: {self.headline[0].lower()}{self.headline[1:]}"
        return replace(
            self,
            headline=headline,
            caution=self.caution and f"{target.label} forecast. {self.caution}",
        )


def no_forecast(why: str, was_trained: bool) -> StatusCheck:
    """Return the check for a site with no forecast.

    A site that is still being set up is no news.
    """
    return StatusCheck(Status.UNKNOWN, "No forecast", why, notifies=was_trained)


def checks_of_results(
    shown: Iterable[Results], every_level: Sequence[AlertLevel], on: int
) -> Iterator[StatusCheck]:
    """Check for a recent result that leaves a level open. An old one is left to the next check."""
    for results in (results for results in shown if on - results.last_day <= SLOW_LAB_DAYS):
        variable, own = results.variable, levels_for(results.variable.name, every_level)
        open_levels = (
            (level, result)
            for level in own
            for result in results.by_day[results.last_day]
            if result.against(level.threshold) is Judgement.INCONCLUSIVE
        )
        for level, result in islice(open_levels, 1):
            said = result.text(variable.unit, [level.threshold for level in own])
            about = f"{variable.label} {said}, {words.day_name(result.sampled)}"
            if result.undetected:
                most = words.number(result.value + result.undetected, 3)
                said += f" was detected, and up to {most} is possible"
            caution = f"{variable.label}: {said}. That does not rule out “{level.name}”."
            yield StatusCheck(Status.UNKNOWN, "A result is not conclusive", caution, about)


def checks_of_stopped_tests(
    shown: Iterable[Results],
    record: Record,
    every_level: Sequence[AlertLevel],
    forecast: Collection[str],
    on: int,
) -> Iterator[StatusCheck]:
    """Check that toxins, and whatever has a level, are still being measured.

    A gap is only pointed out where earlier years had it too, or it has lasted over a year. What is
    `forecast` has checks of its own.
    """
    for results in shown:
        variable, last = results.variable, results.last_day
        has_level = bool(levels_for(variable.name, every_level))
        days = record[variable.name].sampled if variable.name in record else np.array([last])
        days = np.unique(days[days <= last])
        is_routine = is_toxin(variable) and (days > last - YEAR).sum() >= _ROUTINE_TESTS
        if variable.name in forecast or not (has_level or is_routine):
            continue
        gap = float(np.median(np.diff(days[-30:]))) if len(days) > 1 else 0
        patience = _SENSOR_SILENT_DAYS if results.is_sensor else STALE_AFTER_DAYS
        if on - last <= np.clip(2 * gap + _GRACE_DAYS, patience, _LONGEST_GAP_DAYS):
            continue
        caution = f"{variable.label} has not been measured since {words.day_name(last)}."
        earlier = days[days < on - YEAR + STALE_AFTER_DAYS]
        same_season = np.abs((on - earlier + YEAR / 2) % YEAR - YEAR / 2) <= STALE_AFTER_DAYS
        is_off_season = (earlier < on - YEAR).any() and not same_season.any()
        if is_off_season or on - last > YEAR:
            yield StatusCheck(Status.CLEAR, ALL_CLEAR, caution * has_level, notifies=False)
        else:
            yield StatusCheck(Status.UNKNOWN, "Tests have stopped", caution, variable.label)


def checks_of_shelved(live: Iterable[Alarm]) -> Iterator[StatusCheck]:
    """Check for an alarm that a person has ended while its result or its chance still stands."""
    for alarm in live:
        if alarm.is_shelved and not alarm.is_old and alarm.cause is not Cause.JUMP:
            caution = f"Its alarm was ended by hand, but this still stands: {alarm.headline}."
            yield StatusCheck(Status.UNKNOWN, "An alarm was ended by hand", caution, notifies=False)


def checks_of_forecast(
    home: Home, site: OpenSite, forecast: Forecast, silent: dict[str, int], on: int
) -> Iterator[StatusCheck]:
    known = forecast.model_and_data.target_series.known_by(forecast.day)
    is_old = is_out_of_date(forecast, on)
    if forecast.is_rough:
        yield StatusCheck(Status.UNKNOWN, "No recent sample", notifies=not is_old)
    if silent or is_old:
        since = [f"{group} since {words.day_name(day)}" for group, day in silent.items()]
        caution = "" if is_old else f"No new data: {words.listed(since, 9)}."
        groups = words.listed(sorted(silent), 9)
        yield StatusCheck(Status.UNKNOWN, "Data are overdue", caution, groups)
    if caution := _jump(known):
        yield StatusCheck(Status.UNKNOWN, "Check the latest sample", caution, notifies=not is_old)
    if is_target_unseen(forecast):
        headline = "The latest sample is outside the model’s experience"
        yield StatusCheck(Status.UNKNOWN, headline, notifies=not is_old)
    if not all(outlook.has_model for outlook in forecast.outlooks.values()):
        yield StatusCheck(Status.UNKNOWN, "No model left")
    if not site.target_levels:
        yield StatusCheck(Status.NO_LEVELS, "No alert levels are set", notifies=False)
    if site.model.is_from_earlier_release:
        yield StatusCheck(Status.CLEAR, ALL_CLEAR, _about_renewal(home, site), notifies=False)


def checks_of_site(home: Home, site: Site, on: int) -> Iterator[StatusCheck]:
    """Check that a site's data are getting in, and whether it has been treated."""
    with home.engine.connect() as db:
        files, feeds = sources.watched_of(db, site), sources.feeds_of(db, site)
        site_faults, doubted = faults.faults_of(db, site), open_doubts(db, site, on)
        events = site_log.events_of(db, site)
    doubts = [d for each in doubted for d in each.imported.doubts if on - d.day <= SLOW_LAB_DAYS]
    if doubts:
        others = f" The Data screen lists {len(doubts) - 1} more." if len(doubts) > 1 else ""
        text = doubts[0].text
        yield StatusCheck(
            Status.UNKNOWN, "A result needs checking", text + others, text.rstrip(".")
        )
    failed = [file for file in files if file.failed]
    names = [each.file_name for each in failed if on - local_day(each.seen_at) <= _REFUSED_DAYS]
    if names:
        caution = f"Not imported: {words.listed(names)}. The Data screen says why."
        yield StatusCheck(Status.UNKNOWN, "A new file was not imported", caution, names[0])
    for feed in feeds:
        if feed.failed:
            caution = f"Nothing came from {title_of(feed)}. The Data screen says why."
            yield StatusCheck(Status.UNKNOWN, _NOT_TAKEN_IN, caution, title_of(feed))
    if faults.FOLDER in site_faults:
        caution = "Its watched folder cannot be opened, so new results may be waiting there."
        yield StatusCheck(Status.UNKNOWN, _NOT_TAKEN_IN, caution, "the watched folder")
    if why := site_faults.get(faults.DAILY_RUN):
        yield StatusCheck(Status.UNKNOWN, "The daily run failed here", f"The daily run: {why}")
    treated = [event.day for event in events if event.kind == ALGAECIDE]
    if treated and on - treated[-1] <= TREATMENT_DAYS:
        yield StatusCheck(
            Status.TREATED,
            "Treated: test for toxins",
            f"Algaecide was applied on {words.day_name(treated[-1])}. Dying cells can release "
            "toxins, so a falling count is not an all-clear.",
        )


def silent_groups(site: OpenSite, on: int) -> dict[str, int]:
    """Return the groups that the model reads and whose next delivery is overdue, with their last
    day.
    """
    by_group: dict[str, list[tuple[int, bool]]] = {}
    silent = {}
    read = {
        name
        for meta_ensemble in site.model.meta_ensembles.values()
        for source in meta_ensemble.sources
        if source.weight >= NOTICEABLE_WEIGHT
        for name in meta_ensemble.variables_of(source)
    }
    for name in sorted((read | {site.model.target.name}) & set(site.record)):
        series = site.record[name]
        arrivals = series.arrivals(on)[-30:]
        if len(arrivals) < 2:
            continue
        last, gap = int(arrivals[-1]), float(np.median(np.diff(arrivals)))
        # The target is needed on time. Anything else may miss one delivery.
        is_target = name == site.model.target.name
        overdue = on - last > gap * (1 if is_target else 2) + _GRACE_DAYS
        by_group.setdefault(series.variable.group, []).append((last, overdue))
        if is_target and overdue:
            silent[series.variable.group] = last
    for group, members in by_group.items():
        if all(overdue for _, overdue in members):
            silent.setdefault(group, max(last for last, _ in members))
    return silent


def _jump(known: Series) -> str:
    """Say so, where the latest value is a thousand times the last or a thousandth of it.

    A wrong unit or a slipped decimal point looks like this. Zero counts as the least found.
    """
    positive = known.value[known.value > 0]
    if len(known.value) < 2 or not len(positive):
        return ""
    before, latest = np.maximum(known.value[-2:], positive.min())
    if max(before, latest) < _JUMP_TIMES * min(before, latest):
        return ""
    first, second = (latest_of(known.only(np.array([place])), ()).result() for place in (-2, -1))
    return (
        f"{known.variable.label} has {'jumped' if latest > before else 'fallen'} a thousandfold or "
        f"more, from {first} to {second}. Check the value and its unit."
    )


def _about_renewal(home: Home, site: OpenSite) -> str:
    with home.engine.connect() as db:
        waiting = versions.waiting_version(db, site.site, site.version.forecast)
        is_ready = waiting and not model_of(db, waiting).is_from_earlier_release
    fault = (
        "can forecast a first bloom too low"
        if site.model.is_from_first_release
        else "does not hear sensors or conditions between samples"
    )
    why = f"The one in use is from an earlier Bloomwheel, and {fault}."
    if is_ready:
        return f"A new model is waiting for review in Setup. {why}"
    return f"This site needs a new model: see Setup. {why}"
