"""What was known at a site on a past day, and what has changed since."""

from dataclasses import dataclass

from models.daily_values import DailyValue, as_tuples, known_days, same_value, seen_days
from models.days import local_day
from models.forecast.target import HORIZONS
from models.record import STALE_AFTER_DAYS, Variable
from models.variable_kinds import is_toxin
from store import issued
from store.data import annotations, records
from store.data.annotations import Event, Exclusion
from store.data.records import ValueHistory
from store.forecast import edit_log, versions
from store.forecast.edit_log import LogEntry
from store.issued import Decision, Issued
from workflows.forecast.predict import require_past
from workflows.home import Home
from workflows.sites import read_site
from workflows.typed_values import parse_day


@dataclass(frozen=True)
class KnownValue:
    variable: Variable
    then: DailyValue
    correction: DailyValue | None  # the current value, if that differs
    exclusion: Exclusion | None

    @property
    def is_absent_taxon(self) -> bool:
        is_zero = self.variable.group == "taxa" and not self.then.value
        return is_zero and not (self.correction or self.exclusion)


@dataclass(frozen=True)
class Known:
    day: int
    in_force: Issued | None  # the newest forecast that covers the day and was issued by its end
    decisions: list[Decision]
    issued_later: Issued | None  # failing that, one that covers it and was issued afterwards
    values: list[KnownValue]  # recent ones: the target first, then toxins
    edits: list[LogEntry]
    events: list[Event]
    has_model: bool
    simulated: bool


def known_on(home: Home, name: str, typed: str) -> Known:
    day = require_past(parse_day(typed))
    with read_site(home, name) as (db, site):
        histories, delays = records.histories_of(db, site), records.delays_of(db, site)
        exclusions, events = annotations.exclusions_of(db, site), annotations.events_of(db, site)
        covering = issued.issued_between(db, site, day - max(HORIZONS), day)
        log, version = edit_log.entries_of(db, site), versions.current_version(db, site)
        decisions = issued.decisions_at(db, site)
    in_force = next((each for each in covering if local_day(each.issued_at) <= day), None)
    found = (
        _latest(variable, history, delays.get(variable.group, 0), exclusions, day)
        for variable, history in histories.items()
    )
    target = version.target if version else ""
    return Known(
        day=day,
        in_force=in_force,
        decisions=decisions.get(in_force.id, []) if in_force else [],
        issued_later=None if in_force else next(iter(covering), None),
        values=sorted(
            filter(None, found), key=lambda v: (v.variable.name != target, not is_toxin(v.variable))
        ),
        edits=[each for each in log if 0 <= day - local_day(each.saved_at) <= STALE_AFTER_DAYS],
        events=[each for each in events if 0 <= day - each.day <= STALE_AFTER_DAYS],
        has_model=version is not None,
        simulated=site.simulated,
    )


def _latest(
    variable: Variable, history: ValueHistory, delay: int, exclusions: list[Exclusion], day: int
) -> KnownValue | None:
    values = history.values
    known = seen_days(values, known_days(values, delay), strictly=True)
    then = values[(known <= day) & (values["sampled"] >= day - STALE_AFTER_DAYS)][-1:]
    if not len(then):
        return None
    now = values[values["sampled"] == then["sampled"]][-1:]
    (seen,), (current,) = as_tuples(then), as_tuples(now)
    own = (each for each in exclusions if each.variable == variable.name)
    return KnownValue(
        variable,
        seen,
        None if same_value(then, now)[0] else current,
        next((each for each in own if each.covers(seen.sampled)), None),
    )
