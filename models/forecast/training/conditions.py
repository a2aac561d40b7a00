"""The conditions: what peak each data group, and the season, have brought at this site.

Each is one ensemble that learns the real peak and never reads the target. Together they make the
pull toward what is usual. A group does not read the date, so one that knows nothing has no skill.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from models.arrays import Floats
from models.forecast.inputs import CALENDAR, COLUMN, InputKind, day_of_year_in
from models.forecast.model import TrainingSamples
from models.forecast.starting_points import Start
from models.forecast.training.boosting import Shape
from models.forecast.training.families import Lesson, fit_family
from models.forecast.training.screening import (
    KINDS,
    SIGNIFICANT,
    Candidate,
    groups_of,
    measured_together,
)
from models.forecast.training.smoother import usual_for_date
from models.forecast.trees import SEASON_RECIPE, Ensemble, Recipe

_SHAPE = Shape(inputs_per_split=0.6, leaf_share=0.06)
_READS = InputKind.WEEK_MEAN
_MOST_GROUPS = 12
_SEASON_ENSEMBLES = 2


def fit_season(samples: TrainingSamples) -> list[Ensemble]:
    """Fit the ensemble that reads the date alone."""
    from_july = samples.rows.shape[1] - len(CALENDAR) + CALENDAR.index(InputKind.DAY_FROM_JULY)
    usual = usual_for_date(samples, samples.outcome)[day_of_year_in(samples.rows)]
    columns = [COLUMN[InputKind.DAY_OF_YEAR], from_july]
    return _fit(samples, SEASON_RECIPE, columns, usual, _SEASON_ENSEMBLES)


def groups_to_fit(candidates: Sequence[Candidate]) -> list[tuple[str, ...]]:
    """Return each group, strongest first, and then the strongest two together if both are clear."""
    ranked = sorted(candidates, key=_strength, reverse=True)
    groups = list(dict.fromkeys(each.group for each in ranked))[:_MOST_GROUPS]
    alone: list[tuple[str, ...]] = [(group,) for group in groups]
    clear = list(dict.fromkeys(each.group for each in ranked if _strength(each) > SIGNIFICANT))
    return [*alone, tuple(sorted(clear[:2]))] if len(clear) > 1 else alone


def fit_conditions(
    samples: TrainingSamples, candidates: Sequence[Candidate], groups: tuple[str, ...]
) -> Ensemble | None:
    """Fit one ensemble on the strongest variables of `groups`. None if one has too few days."""
    ranked = sorted(candidates, key=_strength, reverse=True)
    by_group = ([each for each in ranked if each.group == group] for group in groups)
    in_turn = [each for turn in zip_longest(*by_group) for each in turn if each]
    chosen = measured_together(samples, in_turn)
    if groups_of(chosen) != groups:
        return None
    columns = [each.column(_READS) for each in chosen]
    return _fit(samples, Recipe(Start.AVERAGE, groups), columns, samples.outcome, 1)[0]


def _strength(candidate: Candidate) -> float:
    return float(candidate.to_peak[KINDS.index(_READS)])


def _fit(
    samples: TrainingSamples, recipe: Recipe, columns: list[int], peaks: Floats, size: int
) -> list[Ensemble]:
    average = float(np.average(samples.outcome, weights=samples.weight))
    family = fit_family(Lesson(recipe, samples, columns, peaks - average, _SHAPE), size)
    return [replace(each, average=average) for each in family]
