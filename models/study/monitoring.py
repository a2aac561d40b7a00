"""Replay a site's own forecast without a data group, or with fewer samples."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from models.alerts.levels import AlertLevel
from models.arrays import Flags, Floats, Ints
from models.errors import BloomwheelError
from models.forecast.model import ENOUGH_DAYS, PastForecasts
from models.forecast.neighbours import NEIGHBOURS
from models.forecast.scale import to_log
from models.forecast.scoring.onsets import Events
from models.forecast.scoring.replay import Predictions, replay
from models.forecast.scoring.track_record import (
    first_scored_day,
    scoring_offset,
    track_record,
    warnings_of,
)
from models.forecast.target import HORIZONS
from models.forecast.training.borrowing import DonorSource
from models.forecast.training.evidence import MIN_SCORED_PEAKS
from models.forecast.training.mornings import Mornings
from models.forecast.training.train import run_walks
from models.forecast.training.training_days import TrainingDays
from models.forecast.training.walk_forward import WalkForward
from models.forecast.training.weighting import skill
from models.forecast.trees import BranchPlan
from models.progress import Progress, with_progress
from models.record import STALE_AFTER_DAYS, Record, Series
from models.study.chance import Gain, gain_of, matters
from models.study.problems.site_problem import BLOCK_DAYS, require_horizon

# These arrive whether or not anyone takes a sample.
_UNATTENDED = ("weather", "hydrology", "satellite")
_ON_VISITS = 0.8  # of a variable's days, for it to count as measured with the target
_BREAK = 3  # usual gaps between samples, after which sampling starts afresh, as in spring
_USEFUL = 0.05  # a gain in skill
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

    def tracks(self, record: Record, horizon: int) -> dict[int, PastForecasts]:
        """Return a horizon's track with the shorter ones, which it may never fall below."""
        return {days: self.track(record, days) for days in HORIZONS if days <= horizon}


@dataclass(frozen=True)
class GroupWorth:
    """Gains in skill, over the days on which the group was being measured."""

    to_history: Gain
    to_the_rest: Gain
    holds: tuple[str, ...]  # the labels of its variables

    @property
    def pays(self) -> bool:
        return matters(self.to_history) or matters(self.to_the_rest)

    @property
    def is_unsettled(self) -> bool:
        """Whether it shows no gain, on so few samples that a useful one could be hidden."""
        return not (self.pays or self.to_history.high < _USEFUL)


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
    """A forecast's track record, on whose mornings every variant of it is scored."""

    def __init__(
        self,
        forecast: SiteForecast,
        horizon: int,
        stored: Mapping[int, PastForecasts] | None = None,
    ) -> None:
        """Score the `stored` tracks of a model in use, or else make them again."""
        require_horizon(horizon)
        self.forecast, self.horizon = forecast, horizon
        self.target = target = forecast.record[forecast.target]
        self.tracks = stored or forecast.tracks(forecast.record, horizon)
        self.track, self.offset = self.tracks[horizon], scoring_offset(target)
        first_day = first_scored_day(target, forecast.as_of)
        record = track_record(
            self.tracks, target, horizon, first_day, forecast.as_of, (), self.offset
        )
        if record is None:
            raise BloomwheelError(
                f"Too little history: a study needs {ENOUGH_DAYS} samples of "
                f"{target.variable.label} to learn from, and {MIN_SCORED_PEAKS} later "
                "forecasts to score. Import more of its history."
            )
        self.days, self.outcome, self.naive = record.days, record.outcome, record.naive
        self.scored = np.isin(self.track.days, record.days)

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
                tuple(record[n].variable.label for n in group_of if group_of[n] == group),
            )
        return worth

    def half_rate(self, levels: Sequence[AlertLevel]) -> HalfRate:
        """Compare the forecast at the full and at half the sampling rate.

        Both rates are scored against the peaks of the whole record.
        """
        thinned = thinned_record(self.forecast.record, self.forecast.target)
        as_sampled = self._in_hand(self.tracks, self.target)
        thinned_tracks = self.forecast.tracks(thinned, self.horizon)
        at_half = self._in_hand(thinned_tracks, thinned[self.forecast.target])
        full, half = as_sampled.forecast, at_half.forecast
        known = self.target.known_by(self.forecast.as_of)
        warnings = []
        levels = levels or [self._high_level()]
        for level in levels:
            before, after = (
                warnings_of(level, predicted, self.offset, self.days, known, self.horizon)
                for predicted in (as_sampled, at_half)
            )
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
        """Return the gain of the whole record's forecast over the one at the last sample `kept`."""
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

    def _in_hand(self, tracks: Mapping[int, PastForecasts], target: Series) -> Predictions:
        """Return, for each scored morning, the latest forecast in some tracks, as log values.

        Before their first one with a range, a forecast is taken as certain.
        """
        track, predicted = tracks[self.horizon], replay(tracks, target, self.horizon)
        is_blank = np.isnan(predicted.forecast)
        values = np.where(is_blank, track.values(track.forecast), predicted.forecast)
        quantiles = np.where(is_blank[:, None], values[:, None], predicted.quantiles)
        made = np.flatnonzero(~np.isnan(values))
        latest = made[np.maximum(track.days[made].searchsorted(self.days, "right") - 1, 0)]
        return Predictions(values, quantiles).on(latest).as_log_values(self.offset)

    def _high_level(self) -> AlertLevel:
        """Return a level for a site that has none.

        It has no name. Only samples from before the first scored day decide it.
        """
        variable, earlier = self.target.variable, self.target.known_by(int(self.days[0])).value
        high = max(float(np.quantile(earlier, _HIGH)), self.offset)
        return AlertLevel("", float(f"{high:.2g}"), variable.unit, variable.name)


def thinned_record(record: Record, target: str) -> Record:
    """Return a record without every second sample of the target, and what was measured on the same
    visits.
    """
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
