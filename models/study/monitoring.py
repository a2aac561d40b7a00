"""Replay a site's own forecast without a data group, or with fewer samples."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from models.alerts.levels import AlertLevel
from models.arrays import Flags, Floats, Ints
from models.errors import BloomwheelError
from models.forecast.error_distribution import chance_of_reaching
from models.forecast.model import ENOUGH_DAYS, PastForecasts
from models.forecast.neighbours import NEIGHBOURS
from models.forecast.scale import to_log
from models.forecast.scoring.onsets import Events, days_at_level, events_of
from models.forecast.scoring.replay import replay
from models.forecast.target import HORIZONS, learnable_peaks
from models.forecast.training.borrowing import DonorSource
from models.forecast.training.evidence import MIN_SCORED_PEAKS
from models.forecast.training.mornings import Mornings
from models.forecast.training.train import run_walks
from models.forecast.training.training_days import TrainingDays
from models.forecast.training.walk_forward import WalkForward
from models.forecast.training.weighting import better_naive, skill
from models.forecast.trees import BranchPlan
from models.progress import Progress, with_progress
from models.record import STALE_AFTER_DAYS, Record, Series
from models.study.chance import Gain, gain_of, matters
from models.study.problems.site_problem import BLOCK_DAYS, require_horizon

# These arrive whether or not anyone takes a sample.
_UNATTENDED = ("weather", "hydrology", "satellite")
_ON_VISITS = 0.8  # of a variable's days, for it to count as measured with the target
_BREAK = 3  # usual gaps between samples, after which sampling starts afresh, as in spring
_HIGH = 0.75  # the quantile of the target that stands in where no alert level is set


@dataclass(frozen=True, eq=False)
class SiteForecast:
    """How a site's forecast is made, so that it can be made again from less."""

    record: Record
    target: str
    as_of: int
    plan: BranchPlan = field(default_factory=BranchPlan)
    donors: Callable[[Record], DonorSource | None] = lambda record: None

    def track(self, record: Record, horizon: int) -> PastForecasts:
        table = TrainingDays(Mornings(record, self.target), horizon)
        walk = WalkForward(table, self.plan, self.donors(record))
        run_walks([walk], self.as_of)
        return walk.track


@dataclass(frozen=True)
class GroupWorth:
    """Gains in skill, over the days on which the group was being measured."""

    to_history: Gain
    to_the_rest: Gain


@dataclass(frozen=True)
class Warnings:
    level: AlertLevel
    full: Events
    half: Events
    days_lost: Gain  # for each onset, counting a missed one as no days of warning


@dataclass(frozen=True)
class HalfRate:
    gaps: tuple[float, float]  # the usual days between samples: as sampled, and at half the rate
    skills: tuple[float, float]
    loss: Gain
    warnings: list[Warnings]
    # Whether the skipped samples told the forecast anything. If not, a loss is only the luck of
    # training on other days.
    skipped_samples_help: bool

    @property
    def loses_skill(self) -> bool:
        return self.skipped_samples_help and matters(self.loss)

    def loses_warning(self, of_level: Warnings) -> bool:
        return self.skipped_samples_help and of_level.days_lost.beats_chance


class Replays:
    """The days of the track record, on which every variant of the forecast is scored."""

    def __init__(self, forecast: SiteForecast, horizon: int) -> None:
        require_horizon(horizon)
        self.forecast, self.horizon = forecast, horizon
        self.target = forecast.record[forecast.target]
        self.track = track = forecast.track(forecast.record, horizon)
        peaks = learnable_peaks(self.target, track.days, horizon, forecast.as_of)
        predicted = replay({horizon: track}, self.target, horizon).forecast
        self.scored = ~np.isnan(peaks + predicted)
        if len(np.unique(track.sampled[self.scored])) < MIN_SCORED_PEAKS:
            raise BloomwheelError(
                f"Too little history: a study needs {ENOUGH_DAYS} samples of "
                f"{self.target.variable.label} to learn from, and {MIN_SCORED_PEAKS} later "
                "forecasts to score. Import more of its history."
            )
        assert track.offset is not None
        self.offset, self.days = float(track.offset[self.scored][-1]), track.days[self.scored]
        self.outcome = to_log(peaks[self.scored], self.offset)
        rows = track.rows_with(self.offset)[self.scored]
        self.naive = better_naive(rows, self.outcome).predict(rows)

    def group_worth(self, progress: Progress) -> dict[str, GroupWorth]:
        record, target = self.forecast.record, self.forecast.target
        group_of = {name: each.variable.group for name, each in record.items() if name != target}
        every = frozenset(group_of.values())
        wanted = {kept for group in every for kept in (frozenset([group]), every - {group})}
        tracks = {every: self.track}
        for kept in with_progress(list((wanted | {frozenset()}) - {every}), progress):
            less = {n: each for n, each in record.items() if n == target or group_of[n] in kept}
            tracks[kept] = self.forecast.track(less, self.horizon)
        predicted = {
            kept: to_log(track.values(track.forecast)[self.scored], self.offset)
            for kept, track in tracks.items()
        }
        worth, tries = {}, 2 * len(every)
        for group in sorted(every):
            ages = [record[n].recent(self.days, 1)[0] for n in group_of if group_of[n] == group]
            days = np.fmin.reduce(ages) <= STALE_AFTER_DAYS
            worth[group] = GroupWorth(
                self._gain(predicted[frozenset([group])], predicted[frozenset()], days, tries),
                self._gain(predicted[every], predicted[every - {group}], days, tries),
            )
        return worth

    def half_rate(self, levels: Sequence[AlertLevel]) -> HalfRate:
        """Both rates are scored against the peaks of the whole record."""
        thinned = thinned_record(self.forecast.record, self.forecast.target)
        full, full_quantiles = self._in_hand(self.forecast.record)
        half, half_quantiles = self._in_hand(thinned)
        warnings = []
        levels = levels or [self._high_level()]
        for level in levels:
            before = self._events(level, full, full_quantiles)
            after = self._events(level, half, half_quantiles)
            lost = [
                one.days_of_warning - other.days_of_warning
                for one, other in zip(before.onsets, after.onsets, strict=True)
                if one.watched
            ]
            days_lost = gain_of(np.array(lost, np.float64), np.arange(len(lost)), len(levels))
            warnings.append(Warnings(level, before, after, days_lost))
        return HalfRate(
            (_usual_gap(self.target), _usual_gap(thinned[self.forecast.target])),
            (skill(full, self.naive, self.outcome), skill(half, self.naive, self.outcome)),
            self._gain(full, half, np.ones(len(self.days), bool), 1),
            warnings,
            self._gain_from_skipped(thinned[self.forecast.target]).beats_chance,
        )

    def _gain_from_skipped(self, kept: Series) -> Gain:
        """The whole record's forecast, over the one that it gave at the last sample `kept`."""
        predicted = to_log(self.track.values(self.track.forecast), self.offset)
        made = np.flatnonzero(np.isin(self.track.days, kept.sampled) & ~np.isnan(predicted))
        latest = made[np.maximum(self.track.days[made].searchsorted(self.days, "right") - 1, 0)]
        return self._gain(predicted[self.scored], predicted[latest], np.ones(len(latest), bool), 1)

    def _gain(self, predicted: Floats, other: Floats, days: Flags, tries: int) -> Gain:
        ours, theirs, naive = (
            (each - self.outcome)[days] ** 2 for each in (predicted, other, self.naive)
        )
        gains = (theirs - ours) * len(naive) / (naive.sum() + 1e-9)
        return gain_of(gains, self.days[days] // BLOCK_DAYS, tries)

    def _in_hand(self, record: Record) -> tuple[Floats, Floats]:
        """For each scored day, the latest forecast made from `record` and its quantiles."""
        tracks = {
            each: self.forecast.track(record, each) for each in HORIZONS if each < self.horizon
        }
        is_whole = record is self.forecast.record
        tracks[self.horizon] = self.track if is_whole else self.forecast.track(record, self.horizon)
        track = tracks[self.horizon]
        predicted = replay(tracks, record[self.forecast.target], self.horizon)
        values = np.where(
            np.isnan(predicted.forecast), track.values(track.forecast), predicted.forecast
        )
        made = np.flatnonzero(~np.isnan(values))
        latest = made[np.maximum(track.days[made].searchsorted(self.days, "right") - 1, 0)]
        return to_log(values[latest], self.offset), to_log(predicted.quantiles[latest], self.offset)

    def _events(self, level: AlertLevel, forecast: Floats, quantiles: Floats) -> Events:
        threshold = float(to_log(level.threshold, self.offset))
        chance = np.array([chance_of_reaching(each, threshold) for each in quantiles])
        has_range = ~np.isnan(quantiles).any(axis=1)
        warned = np.where(has_range, chance >= level.trigger_chance, forecast >= threshold)
        high = days_at_level(self.target.known_by(self.forecast.as_of), level.threshold)
        return events_of(high, self.horizon, self.days, warned)

    def _high_level(self) -> AlertLevel:
        """It has no name. Only samples from before the first scored day decide it."""
        variable, earlier = self.target.variable, self.target.known_by(int(self.days[0])).value
        high = max(float(np.quantile(earlier, _HIGH)), self.offset)
        return AlertLevel("", float(f"{high:.2g}"), variable.unit, variable.name)


def thinned_record(record: Record, target: str) -> Record:
    """Without every second sample of the target, and what was measured on the same visits."""
    visits = np.unique(record[target].as_seen.sampled)
    place = np.arange(len(visits))
    starts = np.diff(visits, prepend=-np.inf) > _BREAK * _usual_gap(record[target])
    skipped = visits[(place - np.maximum.accumulate(place * starts)) % 2 == 1]
    thinned = {}
    for name, series in record.items():
        days = series.sampled[(series.sampled >= visits[0]) & (series.sampled <= visits[-1])]
        on_visits = np.isin(days, visits).sum() >= _ON_VISITS * len(days)
        if name in (target, NEIGHBOURS.name) or (
            on_visits and series.variable.group not in _UNATTENDED
        ):
            series = _without(series, skipped)
        if len(series.sampled):
            thinned[name] = series
    return thinned


def _without(series: Series, days: Ints) -> Series:
    unrevised = series.unrevised and _without(series.unrevised, days)
    return replace(series.only(~np.isin(series.sampled, days)), unrevised=unrevised)


def _usual_gap(series: Series) -> float:
    return float(np.median(np.diff(np.unique(series.sampled)).astype(np.float64)))
