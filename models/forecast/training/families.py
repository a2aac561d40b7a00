"""Fit one ensemble, or a family of them, on a site's training table."""

import zlib
from dataclasses import dataclass

import numpy as np

from models.arrays import Floats
from models.forecast.inputs import AGE_COLUMN, CALENDAR, InputKind
from models.forecast.model import TrainingSamples
from models.forecast.training import boosting
from models.forecast.training.boosting import Shape
from models.forecast.trees import Ensemble, Recipe

# Each ensemble of a family also learns what those before it missed, up to this many times over.
# Shallow trees are coarse, and this brings the family's mean close to what it is asked to learn.
_MOST_CORRECTION = 3


@dataclass(frozen=True, eq=False)
class Lesson:
    """What a source's trees are to learn."""

    recipe: Recipe
    samples: TrainingSamples
    columns: list[int]  # the inputs that they may read
    steps: Floats  # from their starting point, on each training day
    shape: Shape


def own_columns(samples: TrainingSamples) -> list[int]:
    """Return the inputs that come from the target's history, its age and the date."""
    first = samples.rows.shape[1] - len(CALENDAR)
    usual = (InputKind.OVER_USUAL, InputKind.USUAL_CHANGE)
    return [*range(AGE_COLUMN + 1), *(first + CALENDAR.index(kind) for kind in usual)]


def fit_family(lesson: Lesson, size: int) -> list[Ensemble]:
    """Fit `size` ensembles, to be weighed equally."""
    samples, columns = lesson.samples, np.array(lesson.columns)
    table = samples.rows[:, columns]
    is_own = np.isin(columns, own_columns(samples))
    table[:, is_own] = boosting.rounded(table[:, is_own])
    rows = np.flatnonzero(~np.isnan(table).any(axis=1))
    first, last = samples.days[rows[[0, -1]]].tolist()
    family: list[Ensemble] = []
    total = np.zeros(len(table))
    for done in range(size):
        missed = lesson.steps - total / max(done, 1)
        wanted = boosting.rounded(lesson.steps + min(done, _MOST_CORRECTION) * missed)
        seed = zlib.crc32(" ".join([str(done + 1), *lesson.recipe.groups]).encode())
        booster = boosting.boost(
            table[rows], wanted[rows], samples.weight[rows], seed, lesson.shape
        )
        trees = boosting.export(booster, columns, rows, len(table))
        family.append(Ensemble(lesson.recipe, trees, first, last, len(rows), y_train=wanted))
        total += boosting.predict_steps(family[-1], samples.rows)
    return family
