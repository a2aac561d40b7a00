"""Fit one candidate ensemble for each combination of data groups and starting point."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from models.arrays import Floats
from models.forecast.inputs import COLUMN, MEASURED, OWN, InputKind
from models.forecast.model import MIN_DAYS, TrainingSamples
from models.forecast.starting_points import LOCAL_STARTS, SeasonalLine, Start, samples_a_week
from models.forecast.training.boosting import boost, export
from models.forecast.trees import BranchPlan, Ensemble, Recipe

# Few enough that drivers can try every subset, and that few days are lost to a missing value.
VARIABLES_PER_ENSEMBLE = 4
PAIRED_GROUPS = 4
_SIGNIFICANT = 4  # standard errors of rank correlation: far more than chance gives
_TREE_HISTORY = [
    COLUMN[kind]
    for kind in (
        InputKind.LOG_VALUE,
        InputKind.SINCE_PREVIOUS,
        InputKind.SINCE_WEEK,
        InputKind.OVER_MONTH_MEAN,
        InputKind.OVER_RECENT_PEAK,
        InputKind.DAY_OF_YEAR,
    )
]


@dataclass(frozen=True)
class _Screened:
    group: str
    columns: list[int]
    is_significant: bool


def fit_candidates(
    samples: TrainingSamples, line: SeasonalLine, groups: Sequence[str], plan: BranchPlan
) -> list[Ensemble]:
    """`groups` names the group of each variable other than the target, in column order."""
    departures = {start: samples.departures(start, line) for start in LOCAL_STARTS}
    screened = _screen(samples, departures[Start.LINE], groups)
    usual = (variable.group for variable in screened if variable.group not in plan.reviewed)
    branches = (recipe for recipe in plan.branches if recipe.is_local)
    ensembles = []
    for recipe in (*_recipes(list(dict.fromkeys(usual))), *branches):
        chosen = _choose(samples, screened, recipe.groups)
        if {variable.group for variable in chosen} == set(recipe.groups):
            ensembles.append(_fit(samples, recipe, chosen, departures[recipe.start]))
    return ensembles


def _recipes(ranked: list[str]) -> Iterator[Recipe]:
    for start in LOCAL_STARTS:
        yield Recipe(start, ())
        yield from (Recipe(start, (group,)) for group in sorted(ranked))
    for pair in combinations(sorted(ranked[:PAIRED_GROUPS]), 2):
        yield Recipe(Start.LINE, pair)


def _screen(
    samples: TrainingSamples, unexplained: Floats, groups: Sequence[str]
) -> list[_Screened]:
    """Variables still being measured, strongest link to what the line misses first."""
    table = samples.rows[:, len(OWN) :]
    present = ~np.isnan(table)
    count = present.sum(axis=0)
    ranks = np.nan_to_num(pd.DataFrame(table).rank().to_numpy() - (count + 1) / 2)
    means = unexplained @ present / np.maximum(count, 1)
    centred = np.where(present, unexplained[:, None] - means, 0)
    spread = np.sqrt((ranks**2).sum(axis=0) * (centred**2).sum(axis=0))
    evidence = np.abs((ranks * centred).sum(axis=0)) / np.maximum(spread, 1e-12) * np.sqrt(count)
    # Mostly tied values, such as a taxon that is rarely seen, have little spread of rank.
    varied = (ranks**2).sum(axis=0) > 0.5 * count**3 / 12
    lately = present[samples.days > samples.days[-1] - 730].mean(axis=0) >= 0.4
    usable = (varied & lately & (count >= MIN_DAYS))[:: len(MEASURED)]
    strength = evidence.reshape(-1, len(MEASURED)).max(axis=1)

    significant = _SIGNIFICANT * np.sqrt(samples_a_week(samples.days) ** 1.75)
    screened = []
    for place in np.argsort(-strength, kind="stable"):
        if usable[place]:
            value, mean, change = len(OWN) + len(MEASURED) * place + np.arange(len(MEASURED))
            # With weekly samples the week's mean is just the latest value again.
            differs = np.abs(samples.rows[:, value] - samples.rows[:, mean]) > 0
            columns = [value, mean, change] if differs.mean() > 0.25 else [value, change]
            screened.append(_Screened(groups[place], columns, strength[place] > significant))
    return screened


def _choose(
    samples: TrainingSamples, screened: list[_Screened], groups: Sequence[str]
) -> list[_Screened]:
    """Each group's strongest variables, as long as they were measured on much the same days."""
    chosen: list[_Screened] = []
    complete = np.ones(len(samples.days), np.bool_)
    for variable in screened:
        taken = sum(other.group == variable.group for other in chosen)
        if variable.group in groups and taken < VARIABLES_PER_ENSEMBLE // len(groups):
            left = complete & ~np.isnan(samples.rows[:, variable.columns[0]])
            if left.sum() >= max(MIN_DAYS, 0.8 * complete.sum() if taken else 0):
                chosen.append(variable)
                complete = left
    return chosen


def _fit(
    samples: TrainingSamples, recipe: Recipe, chosen: list[_Screened], departure: Floats
) -> Ensemble:
    columns = np.array([*_TREE_HISTORY, *(c for item in chosen for c in item.columns)])
    table = samples.rows[:, columns]
    rows = np.flatnonzero(~np.isnan(table).any(axis=1))
    seed = zlib.crc32(" ".join([recipe.start, *recipe.groups]).encode())
    greedy = any(variable.is_significant for variable in chosen)
    booster = boost(table[rows], departure[rows], samples.weight[rows], seed, greedy)
    trees = export(booster, columns, rows, len(table))
    first, last = samples.days[rows[[0, -1]]].tolist()
    return Ensemble(recipe, trees, first, last, len(rows))
