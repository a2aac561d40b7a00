"""What storing some daily values would do to a site's record."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from sqlalchemy import Connection

from ingest.readings import Doubt as Doubt
from ingest.readings import Rejection
from ingest.values import doubts, samples
from ingest.values.across_files import moved_samples, unlike_stored
from ingest.values.batches import Batch
from ingest.values.daily_values import changes
from ingest.values.mapping import KnownVariable
from ingest.values.recounts import with_withdrawn_taxa
from models import words
from models.arrays import Flags
from models.daily_values import (
    Contribution,
    DailyValues,
    as_tuples,
    completions,
    current_values,
    no_results,
    replacements,
)
from models.days import to_date, today
from models.derived import is_derived
from models.errors import ConflictError
from models.import_choices import Choices, Question
from models.measures.counterparts import measures_alike
from models.measures.units import converts
from models.record import Variable
from store import lakes
from store.data import imports, records
from store.sites import Site
from workflows.data.logged_days import with_earlier_readings
from workflows.data.stored_values import StoredValues, with_contribution, without_overruled
from workflows.lakes import common_variables

# The names under which values that came without a file are kept.
TYPED_IN, POSTED = "Typed in.csv", "Posted to the API.csv"
_MOST_LISTED = 300
_UNSTORED = 2**31 - 1  # as the number of an import that has none yet


@dataclass(frozen=True)
class Replacement:
    variable: Variable
    day: int
    old: float
    new: float
    old_qualifier: str
    new_qualifier: str
    old_import: int

    def __str__(self) -> str:
        old = words.result(self.old, self.old_qualifier, self.variable.unit, digits=6)
        new = words.result(self.new, self.new_qualifier, self.variable.unit, digits=6)
        return f"{self.variable.label} on {words.day_name(self.day)} from {old} to {new}"


@dataclass(frozen=True)
class Imported:
    file: str
    variables: tuple[Variable, ...] = ()
    first_day: int = 0
    last_day: int = 0
    new: int = 0
    corrected: int = 0
    left_out: tuple[str, ...] = ()
    corrected_in: tuple[str, ...] = ()  # the names of those variables
    id: int | None = None  # None where nothing was stored
    replaced: tuple[Replacement, ...] = ()  # the latest of its corrections
    doubts: tuple[Doubt, ...] = ()  # latest first
    checked: bool = False  # a person has looked into its doubts
    layout: str = ""  # its file's signature, and what was remembered of that until then
    layout_before: Choices | None = None

    @property
    def repeated(self) -> bool:
        return not self.variables

    def __str__(self) -> str:
        if self.repeated:
            return "imported before, so nothing changed"
        groups = words.listed(sorted({variable.group for variable in self.variables}), 9)
        return (
            f"{words.count(len(self.variables), 'variable')} ({groups}), "
            f"{to_date(self.first_day)} to {to_date(self.last_day)}, "
            f"{words.count(self.new, 'new value')}, {self.corrected:,} corrected"
            + (f", {len(self.doubts):,} to check" if self.doubts else "")
        )


@dataclass(frozen=True, eq=False)
class ImportEffect:
    summary: Imported
    has_news: bool  # whether any history changes
    outcomes: tuple[tuple[Batch, StoredValues], ...]
    questions: tuple[Question, ...]  # about results that disagree with those that are stored


def known_variables(db: Connection, site: Site) -> list[KnownVariable]:
    stored = records.histories_of(db, site)
    known = {
        variable.name: KnownVariable(variable, history.columns, current_values(history.values))
        for variable, history in stored.items()
    }
    merged = [
        replace(known[into], variable=variable, merged_into=known[into].variable)
        for variable, into in records.merged_variables_of(db, site).items()
    ]
    return [*known.values(), *merged]


def variables_for_import(db: Connection, site: Site | None, lake: str = "") -> list[KnownVariable]:
    """Return the variables that new values can join.

    What a site does not measure yet takes the name and unit that it has in the site's lake.
    """
    known = known_variables(db, site) if site else []
    joined = lakes.find_lake(db, lake) if lake else None
    common = common_variables(db, joined.id if joined else site.lake_id if site else None)
    lacking = (v for v in common if not any(measures_alike(v, own.variable) for own in known))
    return known + [KnownVariable(variable) for variable in lacking if not is_derived(variable)]


def typed_imports(db: Connection, site: Site) -> list[int]:
    return imports.imports_named(db, site, (TYPED_IN, POSTED))


def effect_of(
    db: Connection,
    site: Site,
    file_name: str,
    batches: Sequence[Batch],
    doubtful: Sequence[Doubt] = (),
    held_until: int | None = None,
) -> ImportEffect:
    """Return what storing the batches would change. Its new versions are not yet `numbered`.

    A file that continues another adds only the days that differ, and those from `held_until` on.
    """
    units = {batch.variable.unit for batch in batches if batch.contribution.results["part"].any()}
    rejections = [each for each in doubtful if isinstance(each, Rejection)]
    names = {batch.variable.name for batch in batches} | {
        rejection.variable for rejection in rejections
    }
    names |= {
        v.name for v in records.variables_of(db, site) if any(converts(v.unit, u) for u in units)
    }
    histories, results = (
        records.histories_of(db, site, *names),
        records.results_of(db, site, *names),
    )
    batches = with_withdrawn_taxa(batches, results)
    taken = {variable.name: variable for variable in histories}
    merged = {variable.name for variable in records.merged_variables_of(db, site)}
    typed = typed_imports(db, site) + [_UNSTORED] * (file_name in (TYPED_IN, POSTED))
    found = [each for each in doubtful if not isinstance(each, Rejection)]
    new, has_news, outcomes, corrections, notes = 0, False, [], {}, []
    keys, questions = records.variables_of(db, site), []
    for batch in batches:
        variable = batch.variable
        if taken.get(variable.name, variable) != variable or variable.name in merged:
            raise ConflictError(f"Someone else has just changed {variable.title}. Try again.")
        before = StoredValues()
        if variable in histories:
            before = StoredValues(histories[variable], results.get(variable, no_results()))
        values = batch.contribution.values.copy()
        values["import_id"], values["imported"] = _UNSTORED, today()
        given = replace(batch.contribution, values=values)
        if variable in histories:
            standing = current_values(before.history.values)
            given = given if held_until is None else _not_yet_held(given, standing, held_until)
            if not len(given.values):
                continue
            given = with_earlier_readings(db, keys[variable], variable, given, standing)
        after = with_contribution(before, variable, batch.columns, given, typed)
        if ratio := batch.agrees_within:
            questions += unlike_stored(
                variable, before.results, given.results, after.results, ratio
            )
        found += moved_samples(variable, before.results, given.results)
        outcomes.append((replace(batch, contribution=given), after))

        history, current = after.history.values, current_values(after.history.values)
        is_new = history["import_id"] == _UNSTORED
        has_news |= bool(is_new.any())
        new += len(current) - len(current_values(before.history.values))
        new += int((completions(history) & is_new).sum())
        old, newer = replacements(history)
        is_own: Flags = newer["import_id"] == _UNSTORED
        corrections[variable] = [old[is_own], newer[is_own]]
        notes += [
            f"its {variable.label} of {words.day_name(day)}, which has been corrected by hand"
            for day in without_overruled(before, given, typed)[1][-5:]
        ]
        found += doubts.sudden_changes(variable, current, current["import_id"] == _UNSTORED)
    for variable, held in histories.items():
        untouched = StoredValues(held, results.get(variable, no_results()))
        found += _rejected_but_stored(variable, rejections, untouched, outcomes)
    days = [day for batch in batches for day in batch.contribution.values["sampled"][[0, -1]]]
    named = tuple(batch.variable for batch in batches)
    if not batches:  # all that it does is reject results
        challenged = {doubt.variable for doubt in found}
        named = tuple(variable for variable in histories if variable.name in challenged)
        days = [rejection.day for rejection in rejections]
    replaced = [
        Replacement(
            variable, was.sampled, was.value, now.value, was.qualifier, now.qualifier, was.import_id
        )
        for variable, pair in corrections.items()
        for was, now in zip(*(as_tuples(each[-_MOST_LISTED:]) for each in pair), strict=True)
    ]
    summary = Imported(
        file=file_name,
        variables=named,
        first_day=int(min(days)),
        last_day=int(max(days)),
        new=new,
        corrected=sum(len(old) for old, _ in corrections.values()),
        left_out=tuple(notes),
        corrected_in=tuple(variable.name for variable, (old, _) in corrections.items() if len(old)),
        replaced=tuple(sorted(replaced, key=lambda each: -each.day)[:_MOST_LISTED]),
        doubts=tuple(sorted(dict.fromkeys(found), key=lambda each: -each.day)[:_MOST_LISTED]),
    )
    return ImportEffect(summary, has_news, tuple(outcomes), tuple(questions))


def _not_yet_held(given: Contribution, standing: DailyValues, held_until: int) -> Contribution:
    values = given.values
    differing = changes(standing, values, adds_up=False, whole=True)["sampled"]
    days = np.union1d(differing, values["sampled"][values["sampled"] >= held_until])
    return given.on_days(days)


def numbered(values: DailyValues, import_id: int) -> DailyValues:
    found = values.copy()
    found["import_id"][values["import_id"] == _UNSTORED] = import_id
    return found


def _rejected_but_stored(
    variable: Variable,
    rejections: Sequence[Rejection],
    before: StoredValues,
    outcomes: Sequence[tuple[Batch, StoredValues]],
) -> Iterator[Doubt]:
    """Point out stored results that the lab has rejected.

    Only a person takes a value out of the record.
    """
    if not (own := [rejection for rejection in rejections if rejection.variable == variable.name]):
        return
    batch, after = next((e for e in outcomes if e[0].variable == variable), (None, before))
    current, earlier = current_values(after.history.values), before.history.values["sampled"]
    for each in own:
        given = batch.contribution if batch else None
        if given and each.day in given.values["sampled"]:
            repeats = samples.on_day(given.results, each.day)["value"]
            if np.isnan(each.value) or np.isclose(repeats, each.value, atol=0).any():
                continue  # the file gives a good result in its place
        if each.day in earlier:
            yield from doubts.still_stored(each, variable, current, after.results)
