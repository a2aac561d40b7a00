"""What was known at a site on a past day, and what has changed since."""

from collections.abc import Callable
from dataclasses import dataclass

from models.daily_values import DailyValue, DailyValues, as_tuples, current_values, same_value
from models.days import local_day, start_of
from models.forecast.target import HORIZONS
from models.record import STALE_AFTER_DAYS, Variable
from models.site_log import Entry
from models.variable_kinds import is_toxin
from store import issued, site_log
from store.data import records
from store.data.exclusions import Exclusion
from store.data.imports import Import
from store.data.past_histories import PastHistory, past_histories_of
from store.forecast import versions
from store.issued import Issued
from workflows.forecast.predict import require_past
from workflows.home import Home
from workflows.issued.corrections import Correction, corrected_since, corrections_of
from workflows.issued.timeline import timeline_of
from workflows.sites import read_site
from workflows.typed_values import parse_day


@dataclass(frozen=True)
class KnownValue:
    variable: Variable
    then: DailyValue
    correction: DailyValue | None  # the current value, if that differs
    withdrawn: Import | None  # its import, if that has been undone since
    exclusion: Exclusion | None

    @property
    def is_absent_taxon(self) -> bool:
        is_zero = self.variable.group == "taxa" and not self.then.value
        return is_zero and not (self.correction or self.withdrawn or self.exclusion)


@dataclass(frozen=True)
class Known:
    day: int
    in_force: Issued | None  # the last one issued by the end of the day
    corrections: list[Correction]  # of its values, made since
    later_decisions: list[Entry]  # noted against it after that day
    issued_later: Issued | None  # failing that, one that covers the day and was issued afterwards
    values: list[KnownValue]  # recent ones that it held: the target first, then toxins
    came_later: list[KnownValue]  # sampled by then, and imported afterwards
    alarms: list[
        Entry
    ]  # the last word on each that was open at the end of the day, and its answers
    that_day: list[Entry]
    weeks_before: list[Entry]
    has_model: bool
    simulated: bool

    @property
    def has_run_out(self) -> bool:
        """Whether the forecast in force no longer reached to the day."""
        return self.in_force is not None and self.day - self.in_force.day > max(HORIZONS)


def known_on(home: Home, name: str, typed: str) -> Known:
    day = require_past(parse_day(typed))
    with read_site(home, name) as (db, site):
        histories = past_histories_of(db, site)
        open_then = site_log.of_alarms_open_at(db, site, start_of(day + 1))
        exclusions, version = (
            records.exclusions_in_force(db, site),
            versions.current_version(db, site),
        )
        in_force = issued.last_issued(db, site, before=start_of(day + 1))
        covering = [] if in_force else issued.issued_between(db, site, day - max(HORIZONS), day, 1)
        decisions = [
            e for e in site_log.decisions_of(db, site) if in_force and e.issued_id == in_force.id
        ]
    target = version.target if version else ""

    def latest(values_of: Callable[[PastHistory, int], DailyValues]) -> list[KnownValue]:
        known = filter(None, (_latest(one, values_of(one, day), exclusions) for one in histories))
        return sorted(known, key=lambda v: (v.variable.name != target, not is_toxin(v.variable)))

    timeline = timeline_of(home, name, day - STALE_AFTER_DAYS, day)
    return Known(
        day=day,
        in_force=in_force,
        corrections=corrected_since(in_force, corrections_of(home, name)) if in_force else [],
        later_decisions=[decision for decision in decisions if local_day(decision.at) > day],
        issued_later=next(iter(covering), None),
        values=latest(_held_on),
        came_later=latest(_came_later),
        alarms=_last_words(open_then),
        that_day=[each for each in timeline if local_day(each.at) == day],
        weeks_before=[each for each in timeline if local_day(each.at) < day],
        has_model=version is not None,
        simulated=site.simulated,
    )


def _last_words(entries: list[Entry]) -> list[Entry]:
    """Keep each alarm's latest entry of each kind."""
    latest = {(entry.alarm_id, entry.kind): entry for entry in entries}
    return sorted(latest.values(), key=lambda entry: (entry.alarm_id, entry.id))


def _held_on(history: PastHistory, day: int) -> DailyValues:
    """Return the recent values as Bloomwheel held them at the end of the day."""
    values = history.at(start_of(day + 1))
    is_recent = (values["sampled"] >= day - STALE_AFTER_DAYS) & (values["sampled"] <= day)
    return current_values(values[is_recent & (values["imported"] <= day)])


def _came_later(history: PastHistory, day: int) -> DailyValues:
    """Return the recent values whose day had been sampled, but had not reached Bloomwheel."""
    values = current_values(history.current)
    last_held = _held_on(history, day)["sampled"].max(initial=day - STALE_AFTER_DAYS - 1)
    return values[(values["sampled"] > last_held) & (values["sampled"] <= day)]


def _latest(
    history: PastHistory, values: DailyValues, exclusions: list[Exclusion]
) -> KnownValue | None:
    if not len(then := values[-1:]):
        return None
    now = history.current[history.current["sampled"] == then["sampled"]][-1:]
    is_corrected = len(now) and not same_value(then, now)[0]
    (seen,) = as_tuples(then)
    own = (exclusion for exclusion in exclusions if exclusion.variable == history.variable.name)
    return KnownValue(
        variable=history.variable,
        then=seen,
        correction=as_tuples(now)[0] if is_corrected else None,
        withdrawn=next(
            (each for each, _ in history.before_undo if each.id == seen.import_id), None
        ),
        exclusion=next((each for each in own if each.covers(seen.sampled)), None),
    )
