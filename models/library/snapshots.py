"""Fit a donor's snapshots from its record."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from models.arrays import Ints
from models.days import new_year, to_date
from models.forecast.inputs import COLUMN, OWN, InputKind
from models.forecast.model import ENOUGH_DAYS, TrainingSamples
from models.forecast.starting_points import Start, fit_line, latest_log_value
from models.forecast.target import HORIZONS, peaks
from models.forecast.training.boosting import boost, export
from models.forecast.training.borrowing import typical_change
from models.forecast.training.walk_forward import WalkForward
from models.forecast.trees import BranchPlan
from models.library.donor import LEAST_CHANGE, TREE_COLUMNS, DonorModel, DonorSamples, DonorSnapshot
from models.library.profile import traits_of
from models.record import Record

# Two snapshots that differed by only a few samples would give those samples away.
_FEWEST_NEW_SAMPLES = 8


def snapshots_of(
    record: Record, target: str, until: int, discounts: Mapping[int, float]
) -> tuple[tuple[DonorSnapshot, ...], dict[int, DonorSamples]]:
    """A snapshot for each new year, and one for what was known before the day `until`."""
    # What was excluded never leaves the site.
    series = replace(record[target], unrevised=None)
    walks = [
        WalkForward({target: series}, target, horizon, discounts, BranchPlan())
        for horizon in HORIZONS
    ]
    kept, histories = {}, {}
    for walk in walks:
        outcome = peaks(series, walk.days, walk.horizon, until - 1)
        known = kept[walk.horizon] = ~np.isnan(outcome + latest_log_value(walk.rows))
        histories[walk.horizon] = DonorSamples(walk.days[known], walk.rows[known], outcome[known])

    years = range(to_date(series.sampled[0]).year + 1, to_date(series.known.max()).year + 2)
    snapshots: list[DonorSnapshot] = []
    for cutoff in [*(day for day in map(new_year, years) if day < until), until]:
        traits = traits_of(record, target, cutoff)
        if snapshots and traits.samples < snapshots[-1].traits.samples + _FEWEST_NEW_SAMPLES:
            continue
        models = {}
        for walk in walks:
            samples = walk.samples(np.where(kept[walk.horizon], walk.outcomes(cutoff), np.nan))
            if len(samples.days) >= ENOUGH_DAYS and typical_change(samples) >= LEAST_CHANGE:
                models[walk.horizon] = fit_donor_model(samples, histories[walk.horizon].days)
        if models:
            snapshots.append(DonorSnapshot(cutoff, traits, models))
    return tuple(snapshots), histories


def fit_donor_model(samples: TrainingSamples, all_days: Ints) -> DonorModel:
    """The trees' draws count `all_days`, which hold the samples' days."""
    relative = samples.rows[:, : len(OWN)].copy()
    relative[:, COLUMN[InputKind.LOG_VALUE]] = 0
    change = samples.outcome - latest_log_value(samples.rows)
    line = fit_line(relative, change, samples.weight, samples.days)
    departure = samples.departures(Start.LINE, line)
    booster = boost(samples.rows[:, TREE_COLUMNS], departure, samples.weight, seed=0)
    trees = export(booster, TREE_COLUMNS, all_days.searchsorted(samples.days), len(all_days))
    first, last = samples.days[[0, -1]].tolist()
    return DonorModel(line, trees, typical_change(samples), first, last, len(samples.days))
