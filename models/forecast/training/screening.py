"""Rank a site's other variables by their link to an outcome, and choose those to read together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from models.arrays import Floats, Ints
from models.days import samples_a_week
from models.forecast.inputs import AT_SAMPLE, MEASURED, InputKind
from models.forecast.model import MIN_DAYS, TrainingSamples
from models.forecast.neighbours import NEIGHBOURS
from models.forecast.training.mornings import Mornings

# Few enough that drivers can try every subset, and that few days are lost to a missing value.
VARIABLES_PER_ENSEMBLE = 4
SIGNIFICANT = 3.5  # standard errors of rank correlation: far more than chance gives
KINDS = (*MEASURED, *AT_SAMPLE)
_LATELY_DAYS = 730


@dataclass(frozen=True, eq=False)
class Candidate:
    """A variable that is still being measured, and varies."""

    group: str
    columns: Ints  # for each of `KINDS`
    # Of each one's link to the real peak, and to what the smoother misses, in standard errors.
    to_peak: Floats
    to_missed: Floats

    def column(self, kind: InputKind) -> int:
        return int(self.columns[KINDS.index(kind)])


def screen(samples: TrainingSamples, missed: Floats, mornings: Mornings) -> list[Candidate]:
    """Return the variables that an ensemble could read, in order of name."""
    firsts = np.array(
        [
            column
            for column, item in enumerate(mornings.inputs)
            if item.kind is KINDS[0] and item.variable != NEIGHBOURS.name
        ],
        np.int64,
    )
    ranks, count = _centred_ranks(samples.rows[:, firsts])
    # Mostly tied values, such as a taxon that is rarely seen, have little spread of rank.
    varies = np.nansum(ranks**2, axis=0) > 0.5 * count**3 / 12
    lately = ~np.isnan(ranks[samples.days > samples.days[-1] - _LATELY_DAYS])
    firsts = firsts[varies & (lately.mean(axis=0) >= 0.4) & (count >= MIN_DAYS)]

    columns = firsts[:, None] + np.arange(len(KINDS))
    ranks, count = _centred_ranks(samples.rows[:, columns.ravel()])
    weeks = count / samples_a_week(samples.sampled)
    to_peak, to_missed = (
        (_correlation(ranks, outcome) * np.sqrt(weeks)).reshape(columns.shape).round(6)
        for outcome in (samples.outcome, missed)
    )
    groups = [mornings.record[mornings.inputs[first].variable].variable.group for first in firsts]
    return list(map(Candidate, groups, columns, to_peak, to_missed, strict=True))


def measured_together(samples: TrainingSamples, ranked: Sequence[Candidate]) -> list[Candidate]:
    """Choose the first few of `ranked` that were measured on much the same days."""
    chosen: list[Candidate] = []
    complete = np.ones(len(samples.days), np.bool_)
    for candidate in ranked:
        left = complete & ~np.isnan(samples.rows[:, candidate.columns[0]])
        needed = max(MIN_DAYS, 0.8 * complete.sum()) if chosen else MIN_DAYS
        if left.sum() >= needed and len(chosen) < VARIABLES_PER_ENSEMBLE:
            chosen.append(candidate)
            complete = left
    return chosen


def groups_of(candidates: Sequence[Candidate]) -> tuple[str, ...]:
    return tuple(sorted({candidate.group for candidate in candidates}))


def _centred_ranks(table: Floats) -> tuple[Floats, Ints]:
    count = (~np.isnan(table)).sum(axis=0)
    return pd.DataFrame(table).rank().to_numpy(np.float64) - (count + 1) / 2, count


def _correlation(ranks: Floats, outcome: Floats) -> Floats:
    present, ranks = ~np.isnan(ranks), np.nan_to_num(ranks)
    means = outcome @ present / np.maximum(present.sum(axis=0), 1)
    centred = np.where(present, outcome[:, None] - means, 0)
    spread = np.sqrt((ranks**2).sum(axis=0) * (centred**2).sum(axis=0))
    return np.abs((ranks * centred).sum(axis=0)) / np.maximum(spread, 1e-12)
