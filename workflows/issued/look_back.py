"""What was known at a site on a past day, and what has changed since."""

from dataclasses import dataclass

from models.daily_values import DailyValue, as_tuples, known_days, same_value, seen_days
from models.days import local_day, start_of
from models.forecast.target import HORIZONS
from models.record import STALE_AFTER_DAYS, Variable
from models.variable_kinds import is_toxin
from store import issued
from store.data import records
from store.data.annotations import Exclusion
from store.data.imports import Import
from store.data.past_histories import PastHistory, past_histories_of
from store.forecast import versions
from store.issued import Decision, Issued
from workflows.forecast.predict import require_past
from workflows.home import Home
from workflows.issued.corrections import Correction, corrected_since, corrections_of
from workflows.issued.timeline import Entry, timeline_of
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
    later_decisions: list[Decision]  # noted against it after that day
    issued_later: Issued | None  # failing that, one that covers the day and was issued afterwards
    values: list[KnownValue]  # recent ones: the target first, then toxins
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
        histories, delays = past_histories_of(db, site), records.delays_of(db, site)
        exclusions, version = (
            records.exclusions_in_force(db, site),
            versions.current_version(db, site),
        )
        in_force = issued.last_issued(db, site, before=start_of(day + 1))
        covering = [] if in_force else issued.issued_between(db, site, day - max(HORIZONS), day, 1)
        decisions = issued.decisions_at(db, site).get(in_force.id, []) if in_force else []
    found = (
        _latest(each, delays.get(each.variable.group, 0), exclusions, day) for each in histories
    )
    target = version.target if version else ""
    timeline = timeline_of(home, name, day - STALE_AFTER_DAYS, day)
    return Known(
        day=day,
        in_force=in_force,
        corrections=corrected_since(in_force, corrections_of(home, name)) if in_force else [],
        later_decisions=[each for each in decisions if local_day(each.noted_at) > day],
        issued_later=next(iter(covering), None),
        values=sorted(
            filter(None, found), key=lambda v: (v.variable.name != target, not is_toxin(v.variable))
        ),
        that_day=[each for each in timeline if local_day(each.at) == day],
        weeks_before=[each for each in timeline if local_day(each.at) < day],
        has_model=version is not None,
        simulated=site.simulated,
    )


def _latest(
    history: PastHistory, delay: int, exclusions: list[Exclusion], day: int
) -> KnownValue | None:
    values, undone = history.at(start_of(day + 1)), {e.id: e for e, _ in history.before_undo}
    # A file that came later and was undone says nothing about the day.
    for each in undone.values():
        if local_day(each.imported_at) > day:
            values = values[values["import_id"] != each.id]
    if not len(values):
        return None
    known = seen_days(values, known_days(values, delay), strictly=True)
    then = values[(known <= day) & (values["sampled"] >= day - STALE_AFTER_DAYS)][-1:]
    if not len(then):
        return None
    now = history.current[history.current["sampled"] == then["sampled"]][-1:]
    is_corrected = len(now) and not same_value(then, now)[0]
    (seen,) = as_tuples(then)
    own = (each for each in exclusions if each.variable == history.variable.name)
    return KnownValue(
        variable=history.variable,
        then=seen,
        correction=as_tuples(now)[0] if is_corrected else None,
        withdrawn=undone.get(seen.import_id),
        exclusion=next((each for each in own if each.covers(seen.sampled)), None),
    )
