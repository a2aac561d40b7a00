"""The track record: what the walk forward predicted each morning, scored against what happened."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from models.alerts.levels import AlertLevel
from models.arrays import Flags, Floats, Ints
from models.days import new_year, to_date, years_of
from models.forecast.error_distribution import HIGH80, LOW80, chance_of_reaching
from models.forecast.model import PastForecasts
from models.forecast.scale import offset_of, to_log
from models.forecast.scoring.onsets import Events, days_at_level, events_of, is_followed_by
from models.forecast.scoring.replay import Predictions, replay, usual_for_season, with_own_errors
from models.forecast.target import learnable_peaks, next_sample_days
from models.forecast.training.evidence import MIN_SCORED_PEAKS
from models.forecast.training.weighting import SCORED_YEARS, better_naive, skill
from models.record import Series

_BLOCK_DAYS = 60  # errors closer together than this are not independent
_RESAMPLES = 1_000
_FEWEST_BLOCKS = 5
_CHANCE_BINS = (0.1, 0.3, 0.5, 0.7, 0.9)


class Baseline(StrEnum):
    NAIVE = "naive"
    SEASONAL = "seasonal"  # the usual peak for the time of year
    LINE = "line"  # the smoother, a seasonal line with no trees


@dataclass(frozen=True)
class Score:
    days: int  # mornings
    peaks: int  # the distinct samples that followed them
    skill: dict[Baseline, float]
    coverage: float  # of the 80% range
    rmse: float  # root mean square error, in log values
    interval_score: float  # width of the range plus ten times any overshoot; lower is better
    naive_interval_score: float


@dataclass(frozen=True)
class ChanceBin:
    predicted: float
    happened: float
    days: int


@dataclass(frozen=True)
class LevelScore:
    level: AlertLevel
    reached: int  # forecast days that were followed by a sample at or above the level
    brier: float
    baseline_brier: dict[Baseline, float]
    reliability: tuple[ChanceBin, ...]
    events: Events


@dataclass(frozen=True, eq=False)
class TrackRecord:
    horizon: int
    offset: float
    days: Ints
    forecast: Floats  # log values
    low80: Floats
    high80: Floats
    outcome: Floats
    overall: Score
    skill_interval: tuple[float, float] | None  # 90%, against the naive forecast
    by_year: dict[int, Score]
    levels: tuple[LevelScore, ...]
    excluded: int  # samples in its span that are no peak to score against
    is_sampled: Flags  # False on a morning between samples
    naive: Floats


def first_scored_day(target: Series, as_of: int) -> int:
    """Return the day from which a track record is scored, unless someone asks for another."""
    followed = target.known_by(as_of).sampled[-2:]  # a last sample has none after it to score
    return new_year(to_date(followed[0] if len(followed) else as_of).year - SCORED_YEARS + 1)


def scoring_offset(target: Series) -> float:
    """Return the offset of every score of a target, so that its models are scored alike."""
    return offset_of(target.known_by(int(target.known.max())).value) or 1.0


def track_record(
    tracks: Mapping[int, PastForecasts],
    target: Series,
    horizon: int,
    first_day: int,
    as_of: int,
    levels: Iterable[AlertLevel],
    offset: float,
) -> TrackRecord | None:
    """Score past forecasts as log values with one `offset`. None while too few have an outcome."""
    track = tracks[horizon]
    predicted, outcome, scored = _replayed(tracks, target, horizon, first_day, as_of, offset)
    known = target.known_by(as_of)
    peak_days = next_sample_days(known, track.days[scored])
    if not _are_enough(peak_days):
        return None
    days, outcome, predicted = track.days[scored], outcome[scored], predicted.on(scored)
    naive = better_naive(track.rows_with(offset)[scored], outcome)
    plain = {
        Baseline.NAIVE: track.values(naive.predict(track.rows)),
        Baseline.SEASONAL: usual_for_season(track, target, horizon, first_day),
        Baseline.LINE: track.values(track.line),
    }
    others = {
        name: with_own_errors(track, forecast, target, horizon, first_day)
        .on(scored)
        .as_log_values(offset)
        for name, forecast in plain.items()
    }
    years = years_of(days)
    return TrackRecord(
        horizon=horizon,
        offset=offset,
        days=days,
        forecast=predicted.forecast,
        low80=np.maximum(predicted.quantiles[:, LOW80], 0),
        high80=predicted.quantiles[:, HIGH80],
        outcome=outcome,
        overall=_score(predicted, others, outcome, peak_days, years > 0),
        skill_interval=_skill_interval(
            peak_days, predicted.forecast, others[Baseline.NAIVE].forecast, outcome
        ),
        by_year={
            y: _score(predicted, others, outcome, peak_days, years == y)
            for y in np.unique(years).tolist()
        },
        levels=tuple(
            _level_score(level, predicted, others, days, known, horizon, offset) for level in levels
        ),
        excluded=int((target.excluded_days > days[0]).sum()),
        is_sampled=np.isin(days, target.as_seen.sampled),
        naive=others[Baseline.NAIVE].forecast,
    )


def level_events(
    tracks: Mapping[int, PastForecasts],
    target: Series,
    horizon: int,
    first_day: int,
    as_of: int,
    levels: Iterable[AlertLevel],
    offset: float,
) -> dict[AlertLevel, Events]:
    """Return only the track record's onsets at each level, which takes a fraction of its time."""
    predicted, _, scored = _replayed(tracks, target, horizon, first_day, as_of, offset)
    days, known = tracks[horizon].days[scored], target.known_by(as_of)
    if not _are_enough(next_sample_days(known, days)):
        return {}
    return {
        level: warnings_of(level, predicted.on(scored), offset, days, known, horizon)
        for level in levels
    }


def _are_enough(peak_days: Ints) -> bool:
    return len(np.unique(peak_days)) >= MIN_SCORED_PEAKS


def warnings_of(
    level: AlertLevel,
    predicted: Predictions,
    offset: float,
    days: Ints,
    target: Series,
    horizon: int,
) -> Events:
    """Count the onsets at a level that some days' predictions, in log values, warned of."""
    warned = _chances(predicted, level, offset) >= level.trigger_chance
    return events_of(days_at_level(target, level.threshold), horizon, days, warned)


def _replayed(
    tracks: Mapping[int, PastForecasts],
    target: Series,
    horizon: int,
    first_day: int,
    as_of: int,
    offset: float,
) -> tuple[Predictions, Floats, Flags]:
    """Return every morning's predictions and outcome as log values, and which can be scored."""
    days = tracks[horizon].days
    predicted = replay(tracks, target, horizon, first_day).as_log_values(offset)
    outcome = to_log(learnable_peaks(target, days, horizon, as_of), offset)
    return predicted, outcome, ~np.isnan(outcome + predicted.forecast) & (days >= first_day)


def _chances(predicted: Predictions, level: AlertLevel, offset: float) -> Floats:
    threshold = float(to_log(level.threshold, offset))
    return np.array([chance_of_reaching(quantiles, threshold) for quantiles in predicted.quantiles])


def _score(
    predicted: Predictions,
    others: Mapping[Baseline, Predictions],
    outcome: Floats,
    peak_days: Ints,
    span: Flags,
) -> Score:
    predicted, outcome = predicted.on(span), outcome[span]
    width, beyond = _range_fit(predicted, outcome)
    naive_width, naive_beyond = _range_fit(others[Baseline.NAIVE].on(span), outcome)
    return Score(
        days=len(outcome),
        peaks=len(np.unique(peak_days[span])),
        skill={
            name: skill(predicted.forecast, other.forecast[span], outcome)
            for name, other in others.items()
        },
        coverage=float(np.mean(beyond <= 1e-9)),
        rmse=float(np.sqrt(np.mean((predicted.forecast - outcome) ** 2))),
        interval_score=float(np.mean(width + 10 * beyond)),
        naive_interval_score=float(np.mean(naive_width + 10 * naive_beyond)),
    )


def _range_fit(predicted: Predictions, outcome: Floats) -> tuple[Floats, Floats]:
    low, high = np.maximum(predicted.quantiles[:, [LOW80, HIGH80]].T, 0)
    return high - low, np.maximum(low - outcome, 0) + np.maximum(outcome - high, 0)


def _skill_interval(
    peak_days: Ints, forecast: Floats, naive: Floats, outcome: Floats
) -> tuple[float, float] | None:
    """Return the 90% interval from a block bootstrap, in which mornings go with their peak."""
    _, block = np.unique(peak_days // _BLOCK_DAYS, return_inverse=True)
    ours, theirs = (np.bincount(block, (each - outcome) ** 2) + 1e-9 for each in (forecast, naive))
    if len(ours) < _FEWEST_BLOCKS:
        return None
    drawn = np.random.default_rng(0).integers(len(ours), size=(_RESAMPLES, len(ours)))
    low, high = np.quantile(1 - ours[drawn].sum(axis=1) / theirs[drawn].sum(axis=1), [0.05, 0.95])
    return float(low), float(high)


def _level_score(
    level: AlertLevel,
    predicted: Predictions,
    others: Mapping[Baseline, Predictions],
    days: Ints,
    target: Series,
    horizon: int,
    offset: float,
) -> LevelScore:
    reached = is_followed_by(days_at_level(target, level.threshold), days, horizon)
    chance = _chances(predicted, level, offset)
    bins = np.digitize(chance, _CHANCE_BINS)
    return LevelScore(
        level=level,
        reached=int(reached.sum()),
        brier=float(np.mean((chance - reached) ** 2)),
        baseline_brier={
            name: float(np.mean((_chances(other, level, offset) - reached) ** 2))
            for name, other in others.items()
        },
        reliability=tuple(
            ChanceBin(chance[inside].mean(), reached[inside].mean(), int(inside.sum()))
            for inside in (bins == number for number in np.unique(bins))
        ),
        events=warnings_of(level, predicted, offset, days, target, horizon),
    )
