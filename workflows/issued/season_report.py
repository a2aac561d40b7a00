"""The season report of a site, or of each site of a lake."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from models.alerts.levels import AlertLevel, levels_for
from models.alerts.measured import Measured, latest_result
from models.alerts.results import Results, highest
from models.days import FIRST_YEAR, today
from models.errors import BloomwheelError, NoModelError
from models.forecast.scale import offset_of
from models.forecast.scoring.track_record import TrackRecord, track_record
from models.measures.counterparts import counterparts
from models.measures.units import convert
from models.record import Record, Series, Variable
from models.season import (
    Season,
    SeasonSummary,
    blooms_in_southern_summer,
    detected_value,
    season_holding,
    stand_in_level,
    summarise_season,
)
from models.site_log import TREATMENTS, Entry, Event
from models.variable_kinds import is_toxin, likeliest_targets
from store import library, site_log
from store.alerts import levels
from store.alerts.levels import moved_to
from store.data import records
from store.data.derived import derived_of
from store.sites import Site
from workflows.alerts.leading_genera import leading_genera
from workflows.data.single_results import results_at
from workflows.forecast.open_site import open_site
from workflows.forecast.targets import find_target, targets_at
from workflows.home import Home
from workflows.issued.history import Tally, decisions_between, issued_history, tally
from workflows.lakes import sites_of_lake
from workflows.sites import read_site

HORIZON = 7
_MOST_SITES_IN_FULL = 4  # more would not fit on two pages


@dataclass(frozen=True)
class ToxinSeason:
    highest: Measured
    result: str
    samples: int
    detected: int


@dataclass(frozen=True, eq=False)
class SiteSeason:
    site: Site
    colour: int  # its place among the lake's sites
    known: Series  # of the report's variable, in every year
    levels: list[AlertLevel]
    summary: SeasonSummary
    years: list[SeasonSummary]  # every season with a sample, to the same date, oldest first
    toxins: list[ToxinSeason]
    genera: list[tuple[str, float]]  # each one's share, largest first
    genera_of: str  # what the shares are of, as words
    treatments: list[Event]
    decisions: list[Entry]
    issued: int
    issued_tally: Tally | None
    is_forecast: bool
    replayed: TrackRecord | None  # what the model's method would have said, knowing no later day

    @property
    def ranked(self) -> list[SeasonSummary]:
        """Highest peak first, without the seasons that were sampled too thinly to tell."""
        sound = (each for each in self.years if not each.is_thin)
        return sorted(sound, key=lambda each: -detected_value(each.peak))

    @property
    def rank(self) -> int | None:
        """Equal peaks share a rank."""
        own = detected_value(self.summary.peak)
        higher = sum(detected_value(each.peak) > own for each in self.ranked)
        return None if self.summary.is_thin or len(self.ranked) < 2 else higher + 1


@dataclass(frozen=True, eq=False)
class SeasonReport:
    name: str
    is_lake: bool
    season: Season
    to_day: int  # its last day, or today
    variable: Variable
    sites: list[SiteSeason]  # intakes first
    unmeasured: list[str]  # a lake's sites that have never measured the variable
    seasons: list[Season]  # those with data
    variables: list[Variable]  # those that are forecast or have levels

    @property
    def is_brief(self) -> bool:
        """Whether each site gets only a row of a table."""
        return len(self.sites) > _MOST_SITES_IN_FULL


@dataclass(frozen=True, eq=False)
class _Held:
    site: Site
    record: Record  # as it stands today
    levels: tuple[AlertLevel, ...]
    targets: list[Variable]
    latitude: float | None
    events: list[Event]
    parts: set[str]  # of its totals


def site_report(home: Home, name: str, year: str, target: str = "") -> SeasonReport:
    return _report(home, name, False, [_held(home, name)], year, target)


def lake_report(home: Home, lake: str, year: str, target: str = "") -> SeasonReport:
    own = sites_of_lake(home, lake)
    return _report(
        home, own[0].lake or lake, True, [_held(home, e.name) for e in own], year, target
    )


def has_southern_seasons(home: Home, name: str) -> bool:
    return _is_southern([_held(home, name)])


def _held(home: Home, name: str) -> _Held:
    with read_site(home, name) as (db, site):
        known = {n: each.known_by(today()) for n, each in records.load_record(db, site).items()}
        return _Held(
            site=site,
            record={name: each for name, each in known.items() if len(each.sampled)},
            levels=levels.levels_of(db, site),
            targets=targets_at(db, site),
            latitude=library.facts_of(db, site).latitude,
            events=site_log.events_of(db, site),
            parts={part for each in derived_of(db, site) for part in each.parts},
        )


def _report(
    home: Home, name: str, is_lake: bool, every: list[_Held], year: str, target: str
) -> SeasonReport:
    pooled = _pooled(every)
    if not pooled:
        raise BloomwheelError(f"{name} has no data yet, so there is no season to report.")
    variables = _reported(every)
    variable = pooled[find_target(pooled, target)].variable if target else variables[0]
    every = [_in_unit_of(variable, held) for held in every]
    measuring = [each for each in every if variable.name in each.record]
    is_southern = _is_southern(every)
    seasons = _seasons_of([each.record[variable.name] for each in measuring], is_southern)
    season = _chosen(year, is_southern) if year else seasons[-1]
    return SeasonReport(
        name=name,
        is_lake=is_lake,
        season=season,
        to_day=min(season.last, today()),
        variable=variable,
        sites=[
            _site_season(home, each, variable.name, season, every.index(each)) for each in measuring
        ],
        unmeasured=[each.site.name for each in every if each not in measuring],
        seasons=seasons,
        variables=list(dict.fromkeys([*variables, variable])),
    )


def _in_unit_of(variable: Variable, held: _Held) -> _Held:
    """Give a site that measures the variable under another name or unit that one too."""
    same = counterparts(variable, (series.variable for series in held.record.values()), {})
    if not same or same[0].name == variable.name:
        return held
    own = held.record[same[0].name]
    series = replace(own, variable=variable, value=convert(own.value, same[0].unit, variable.unit))
    moved = tuple(moved_to(variable, level) for level in levels_for(same[0].name, held.levels))
    return replace(held, record={**held.record, variable.name: series}, levels=held.levels + moved)


def _pooled(every: Sequence[_Held]) -> Record:
    """Return each variable from the first site that has it."""
    return {name: series for each in reversed(every) for name, series in each.record.items()}


def _reported(every: Sequence[_Held]) -> list[Variable]:
    pooled = _pooled(every)
    wanted = [one.name for each in every for one in each.targets]
    wanted += [level.variable for each in every for level in each.levels]
    variables = [pooled[name].variable for name in dict.fromkeys(wanted) if name in pooled]
    return variables or likeliest_targets(each.variable for each in pooled.values())[:1]


def _is_southern(every: Sequence[_Held]) -> bool:
    latitude = next((each.latitude for each in every if each.latitude is not None), None)
    return any(
        blooms_in_southern_summer(_pooled(every)[each.name], latitude)
        for each in _reported(every)[:1]
    )


def _chosen(year: str, is_southern: bool) -> Season:
    latest = season_holding(today(), is_southern).year
    if year.strip() not in map(str, range(FIRST_YEAR, latest + 1)):
        raise BloomwheelError(f"Give a year from {FIRST_YEAR} to {latest}.")
    return Season(int(year), is_southern)


def _seasons_of(every: Sequence[Series], is_southern: bool) -> list[Season]:
    found = {season_holding(day, is_southern) for each in every for day in each.sampled.tolist()}
    return sorted(found, key=lambda each: each.year)


def _site_season(home: Home, held: _Held, name: str, season: Season, colour: int) -> SiteSeason:
    known, own_levels, site = held.record[name], levels_for(name, held.levels), held.site
    own_levels = own_levels or stand_in_level(known)
    length = today() - season.first + 1
    during = {
        name: own
        for name, each in held.record.items()
        if len(
            (own := each.only((each.sampled >= season.first) & (each.sampled <= season.last))).value
        )
    }
    genera, genera_of = leading_genera(during)
    with read_site(home, site.name) as (db, _):
        toxins = [v.name for v in records.every_variable_of(db, site) if is_toxin(v)]
        since = dict.fromkeys([name, *toxins], season.first)
        singles = results_at(db, site, since, min(season.last, today()), since)
    singles = {
        name: results
        for name, whole in singles.items()
        if (results := whole.since(season.first)).by_day
    }
    history = issued_history(home, site.name, season.first, season.last, name)
    history = [each for each in history if season.holds(each.issued.day)]
    return SiteSeason(
        site=site,
        colour=colour,
        known=known,
        levels=own_levels,
        summary=summarise_season(known, season, own_levels, length, singles.get(name)),
        years=[
            summarise_season(known, each, [], length)
            for each in _seasons_of([known], season.is_southern)
        ],
        toxins=[
            _toxin(each, held.levels)
            for name, each in singles.items()
            if is_toxin(each.variable) and (name not in held.parts or levels_for(name, held.levels))
        ],
        genera=genera,
        genera_of=genera_of,
        treatments=[
            event for event in held.events if event.kind in TREATMENTS and season.holds(event.day)
        ],
        decisions=decisions_between(home, site.name, season.first, season.last),
        issued=len(history),
        issued_tally=tally(history, HORIZON),
        is_forecast=known.variable in held.targets,
        replayed=_replayed(home, site, name, season) if known.variable in held.targets else None,
    )


def _toxin(own: Results, every_level: Sequence[AlertLevel]) -> ToxinSeason:
    every = own.all()
    top = highest(every)
    peak = latest_result(replace(own, by_day={top.sampled: [top]}), every_level)
    return ToxinSeason(
        peak, peak.result(every_level), len(every), sum(r.is_detected for r in every)
    )


def _replayed(home: Home, site: Site, name: str, season: Season) -> TrackRecord | None:
    try:
        opened = open_site(home, site.name, target=name)
    except NoModelError:
        return None
    model, target = opened.model, opened.model_and_data.target_series
    tracks = {horizon: each.track for horizon, each in model.meta_ensembles.items()}
    until, offset = min(season.last, model.as_of), offset_of(target.value) or 1.0
    scored = (
        track_record(tracks, target, each, season.first, until, opened.target_levels, offset)
        for each in tracks
    )
    return next(filter(None, scored), None)  # a season can have too few samples a week apart
