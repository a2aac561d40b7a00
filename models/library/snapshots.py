"""Fit a donor's snapshots from its record, or from a version 1 model file."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from models.arrays import Floats, Ints
from models.days import new_year, to_date
from models.forecast.evaluator import forest_of
from models.forecast.inputs import (
    OWN,
    all_inputs,
    derive_inputs,
    fill_missing_changes,
    latest_log_value,
)
from models.forecast.model import ENOUGH_DAYS, TrainingSamples
from models.forecast.scale import TargetScale, from_log, to_log
from models.forecast.target import HORIZONS, peaks
from models.forecast.training.boosting import DEEP, boost, export, rounded
from models.forecast.training.borrowing import typical_change
from models.forecast.training.local import tamed_noise
from models.forecast.training.mornings import Mornings
from models.forecast.training.smoother import fit_smoother
from models.forecast.training.training_days import TrainingDays
from models.forecast.trees import HISTORY_RECIPE, Ensemble, Tree
from models.library.donor import (
    LEAST_CHANGE,
    TREE_COLUMNS,
    Donor,
    DonorModel,
    DonorSamples,
    DonorSnapshot,
)
from models.library.profile import traits_of
from models.record import Record, Series, Variable

# Two snapshots that differed by only a few samples would give those samples away.
_FEWEST_NEW_SAMPLES = 8
# Of an outcome's distance from the smoother. Little of it holds at another site.
_RAW_SHARE = 0.1
_SIMULATED_WEEKS, _SIMULATED_MEMORY = 520, 0.85


def snapshots_of(
    record: Record, target: str, until: int, discounts: Mapping[int, float]
) -> tuple[tuple[DonorSnapshot, ...], dict[int, DonorSamples]]:
    """Fit a snapshot for each new year, and one for what was known before the day `until`."""
    # What was excluded never leaves the site.
    series = replace(record[target], unrevised=None)
    mornings = Mornings({target: series}, target)
    tables = [TrainingDays(mornings, horizon, discounts, freshest=True) for horizon in HORIZONS]
    years = range(to_date(series.sampled[0]).year + 1, to_date(series.known.max()).year + 2)
    cutoffs = [
        cutoff
        for cutoff in [*(day for day in map(new_year, years) if day < until), until]
        if tables[0].offset(cutoff) and any(t.trainable(cutoff) >= ENOUGH_DAYS for t in tables)
    ]
    if not cutoffs:
        return (), {}
    # The snapshots share one table of samples, so they share the earliest one's offset.
    offset = tables[0].offset(cutoffs[0]) or 1.0
    rows, kept, histories = {}, {}, {}
    for table in tables:
        horizon, outcome = table.horizon, peaks(series, table.days, table.horizon, until - 1)
        rows[horizon] = rounded(mornings.seen.own_rows(offset, horizon, len(OWN)))
        known = kept[horizon] = ~np.isnan(table.one_each(outcome + 0 * mornings.seen.latest))
        histories[horizon] = DonorSamples(
            table.days[known], rows[horizon][known], to_log(outcome[known], offset), offset
        )

    snapshots: list[DonorSnapshot] = []
    for cutoff in cutoffs:
        traits = traits_of(record, target, cutoff)
        if snapshots and traits.samples < snapshots[-1].traits.samples + _FEWEST_NEW_SAMPLES:
            continue
        models = {}
        for table in tables:
            horizon = table.horizon
            outcome = np.where(kept[horizon], table.peaks(cutoff), np.nan)
            samples = table.samples(outcome, offset)
            samples = replace(samples, rows=rows[horizon][~np.isnan(outcome)])
            if len(samples.days) >= ENOUGH_DAYS and typical_change(samples) >= LEAST_CHANGE:
                models[horizon] = _fit_model(samples, histories[horizon].days)
        if models:
            snapshots.append(DonorSnapshot(cutoff, traits, models))
    return tuple(snapshots), histories


def as_trees_alone(donor: Donor) -> Donor:
    """Convert a donor from a version 1 file.

    Its trees step from a seasonal line, and new trees learn what both predict.
    """

    def converted(model: DonorModel, horizon: int) -> DonorModel:
        if model.line is None:
            return model
        if history := donor.histories.get(horizon):
            own = (history.days >= model.first_day) & (history.days <= model.last_day)
            rows, places, total = history.rows[own], np.flatnonzero(own), len(history.days)
        if not history or not len(rows):
            rows, total = _simulated_rows(model.change, horizon), 0
            places = np.arange(len(rows))
        forest = forest_of([Ensemble(HISTORY_RECIPE, model.trees, 0, 0, 0)])
        predicted = model.line.predict(rows) + forest.departures(forest.reach(rows))[:, 0]
        trees = _fit_trees(
            rows, predicted - latest_log_value(rows), np.ones(len(rows)), places, total
        )
        if not total:  # simulated days are no evidence
            trees = tuple(replace(tree, draws=tree.draws[:0]) for tree in trees)
        return replace(model, line=None, trees=trees)

    snapshots = tuple(
        replace(snapshot, models={h: converted(model, h) for h, model in snapshot.models.items()})
        for snapshot in donor.snapshots
    )
    return replace(donor, snapshots=snapshots)


def _fit_model(samples: TrainingSamples, all_days: Ints) -> DonorModel:
    """Fit one horizon's ensemble.

    The trees' draws count `all_days`, which hold the samples' days.
    """
    smoothed = fit_smoother(samples, scale_free=True).steps(samples.rows)
    steps = smoothed + _RAW_SHARE * tamed_noise(samples, smoothed)
    places = all_days.searchsorted(samples.days)
    trees = _fit_trees(samples.rows, steps, samples.weight, places, len(all_days))
    first, last = samples.days[[0, -1]].tolist()
    return DonorModel(trees, typical_change(samples), first, last, len(samples.days))


def _fit_trees(
    rows: Floats, steps: Floats, weight: Floats, places: Ints, total: int
) -> tuple[Tree, ...]:
    booster = boost(rows[:, TREE_COLUMNS], rounded(steps), weight, 0, DEEP)
    return export(booster, TREE_COLUMNS, places, total)


def _simulated_rows(change: float, horizon: int) -> Floats:
    """Simulate ten years of weekly samples that move as far as the donor's, to put its rules
    through.
    """
    log_values = np.random.default_rng(0).normal(0, change, _SIMULATED_WEEKS)
    for week in range(1, _SIMULATED_WEEKS):
        log_values[week] += _SIMULATED_MEMORY * log_values[week - 1]
    days, variable = 7 * np.arange(_SIMULATED_WEEKS), Variable("simulated", "", "", "")
    values = from_log(log_values - log_values.min() + 1, 1.0)
    record = {variable.name: Series(variable, days, days, values)}
    inputs = all_inputs(record, variable.name)
    return fill_missing_changes(derive_inputs(record, inputs, days, horizon, TargetScale()), inputs)
