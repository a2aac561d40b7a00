"""Fit a donor's editions from its record."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from models.arrays import Ints
from models.days import new_year, to_date
from models.forecast.inputs import COLUMN, OWN, Kind
from models.forecast.model import ENOUGH_DAYS, Samples
from models.forecast.starting_points import Start, fit_line, latest
from models.forecast.target import HORIZONS, peaks
from models.forecast.training.boosting import boost, export
from models.forecast.training.borrowing import usual_move
from models.forecast.training.walk_forward import Walk
from models.forecast.trees import Plan
from models.library.donor import LEAST_MOVE, TREE_COLUMNS, Edition, History, Lendable
from models.library.profile import traits_of
from models.record import Record

# Two editions that differed by only a few samples would give those samples away.
_FEWEST_NEW_SAMPLES = 8


def editions_of(
    record: Record, target: str, until: int, discounts: Mapping[int, float]
) -> tuple[tuple[Edition, ...], dict[int, History]]:
    """An edition for each new year, and one for what was known before the day `until`."""
    # What was excluded never leaves the site.
    series = replace(record[target], unrevised=None)
    walks = [Walk({target: series}, target, horizon, discounts, Plan()) for horizon in HORIZONS]
    kept, histories = {}, {}
    for walk in walks:
        outcome = peaks(series, walk.days, walk.horizon, until - 1)
        known = kept[walk.horizon] = ~np.isnan(outcome + latest(walk.rows))
        histories[walk.horizon] = History(walk.days[known], walk.rows[known], outcome[known])

    years = range(to_date(series.sampled[0]).year + 1, to_date(series.known.max()).year + 2)
    editions: list[Edition] = []
    for cut in [*(day for day in map(new_year, years) if day < until), until]:
        traits = traits_of(record, target, cut)
        if editions and traits.samples < editions[-1].traits.samples + _FEWEST_NEW_SAMPLES:
            continue
        lendables = {}
        for walk in walks:
            samples = walk.samples(np.where(kept[walk.horizon], walk.outcomes(cut), np.nan))
            if len(samples.days) >= ENOUGH_DAYS and usual_move(samples) >= LEAST_MOVE:
                lendables[walk.horizon] = fit_lendable(samples, histories[walk.horizon].days)
        if lendables:
            editions.append(Edition(cut, traits, lendables))
    return tuple(editions), histories


def fit_lendable(samples: Samples, all_days: Ints) -> Lendable:
    """The trees' draws count `all_days`, which hold the samples' days."""
    levelless = samples.rows[:, : len(OWN)].copy()
    levelless[:, COLUMN[Kind.LEVEL]] = 0
    change = samples.outcome - latest(samples.rows)
    line = fit_line(levelless, change, samples.weight, samples.days)
    departure = samples.departures(Start.LINE, line)
    booster = boost(samples.rows[:, TREE_COLUMNS], departure, samples.weight, seed=0)
    trees = export(booster, TREE_COLUMNS, all_days.searchsorted(samples.days), len(all_days))
    first, last = samples.days[[0, -1]].tolist()
    return Lendable(line, trees, usual_move(samples), first, last, len(samples.days))
