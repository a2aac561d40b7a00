"""Fit a site's own ensembles. Each starts from the latest sample, and its trees make the move.

Ensembles on history and season learn smoothed outcomes. Each combination of data groups gets one
small ensemble on trial, which learns them in full. The one that has proved itself on later days
gets a whole family of ensembles, and most of the weight.
"""

import zlib
from dataclasses import dataclass, replace

import numpy as np

from models.arrays import Floats
from models.forecast.inputs import CALENDAR, OWN, InputKind
from models.forecast.model import MIN_DAYS, TrainingSamples
from models.forecast.neighbours import NEIGHBOURS, NEIGHBOURS_RECIPE
from models.forecast.starting_points import Start
from models.forecast.training import boosting, screening
from models.forecast.training.boosting import rounded
from models.forecast.training.evidence import Evidence
from models.forecast.training.smoother import steps_with_gap, usual_step_size
from models.forecast.training.training_days import TrainingDays
from models.forecast.trees import HISTORY_RECIPE, BranchPlan, Ensemble, Recipe

MAX_ARCS = 1_000
_BRANCH_ARCS = 380  # for each reviewed branch that has proved itself, beyond MAX_ARCS
_MOST_ENSEMBLES, _FEWEST_ENSEMBLES = 19, 3
_TRIALS_SHOWN = 2
_TRIAL_WEIGHT = 0.01
_NEIGHBOURS_SHARE = 0.4
# Each ensemble of a family also learns what those before it missed, up to this many times over.
# Shallow trees are coarse, and this brings the family's mean close to what it is asked to learn.
_MOST_CORRECTION = 3
_WILDEST = 4  # standard deviations from the smoother, beyond which an outcome counts for no more


@dataclass(frozen=True, eq=False)
class LocalEnsembles:
    weights: dict[Ensemble, float]  # of those in the model. They add up to 1
    trials: dict[Recipe, Ensemble]  # with one on history alone, to compare the others with
    has_proof: bool = False  # whether an outside variable has proved itself


def fit_local(
    samples: TrainingSamples,
    smoothed: Floats,
    table: TrainingDays,
    plan: BranchPlan,
    evidence: Evidence,
    arcs: int,
) -> LocalEnsembles:
    """`smoothed` holds the smoother's steps, and `arcs` is how many there is room for."""
    noise, neighbours = tamed_noise(samples, smoothed), _neighbours(samples, table, plan)
    # Trees draw the days where the target moves most more often, since errors there are largest.
    samples = replace(samples, weight=samples.weight * rounded(usual_step_size(samples)))
    screened = [
        each
        for each in screening.screen(samples, noise, table.groups)
        if each.group != NEIGHBOURS.group
    ]
    unreviewed = [variable for variable in screened if variable.group not in plan.reviewed]
    usual = [Recipe(Start.LATEST, each) for each in screening.combinations_to_try(unreviewed)]
    branches = [recipe for recipe in plan.branches if recipe.is_local]
    columns = {
        recipe: _own_columns(samples) + outside
        for recipe in (HISTORY_RECIPE, *usual, *branches)
        if (outside := screening.columns_for(samples, screened, recipe.groups)) is not None
    }
    trials = {
        recipe: _fit(samples, recipe, own, smoothed + noise, 0, _trial_depth(recipe))
        for recipe, own in columns.items()
    }

    def family(recipe: Recipe, room: int, weight: float) -> dict[Ensemble, float]:
        steps = smoothed + (1.0 if recipe.groups else evidence.raw_share()) * noise
        ensembles = _fit_family(samples, recipe, columns[recipe], steps, room)
        return dict.fromkeys(ensembles, weight / len(ensembles))

    proven, share = evidence.best_proven([recipe for recipe in usual if recipe in trials])
    covered = proven.groups if proven else ()
    unproven = [each for each in usual if len(each.groups) == 1 and each.groups[0] not in covered]
    weights = {trials[each]: _TRIAL_WEIGHT for each in unproven[:_TRIALS_SHOWN] if each in trials}
    left = 1 - sum(weights.values())
    room = arcs - sum(ensemble.arcs for ensemble in weights)
    if neighbours and NEIGHBOURS_RECIPE not in branches:
        arcs, room = arcs - _BRANCH_ARCS, room - _BRANCH_ARCS
    weights |= family(HISTORY_RECIPE, int(room * (1 - share)), left * (1 - share))
    if proven:
        weights |= family(proven, arcs - sum(ensemble.arcs for ensemble in weights), left * share)

    # A branch is laid on top and changes nothing else. So a review can show exactly what accepting
    # or rejecting it would give, by dropping ensembles.
    has_proof = bool(proven)
    for branch in (recipe for recipe in branches if recipe in trials):
        is_proven, share = evidence.best_proven([branch])
        if is_proven:
            has_proof = True
            weights |= family(branch, _BRANCH_ARCS, share / (1 - share))
        else:
            weights[trials[branch]] = _TRIAL_WEIGHT
    if neighbours:
        # The gap needs no trial: it has helped on most lakes, and the smoother shrinks it where it
        # does not. These trees supply all of its effect, so they learn that over their weight.
        column, with_gap = neighbours
        steps = smoothed + (with_gap - smoothed) / _NEIGHBOURS_SHARE + evidence.raw_share() * noise
        own = [*_own_columns(samples), column]
        ensembles = _fit_family(samples, NEIGHBOURS_RECIPE, own, steps, _BRANCH_ARCS)
        weight = _NEIGHBOURS_SHARE / (1 - _NEIGHBOURS_SHARE)
        weights |= dict.fromkeys(ensembles, weight / len(ensembles))
    total = sum(weights.values())
    return LocalEnsembles(
        {each: weight / total for each, weight in weights.items()}, trials, has_proof
    )


def tamed_noise(samples: TrainingSamples, smoothed: Floats) -> Floats:
    """What the smoother misses, with no day so far out that it could make a rule by itself."""
    noise = samples.steps - smoothed
    return np.clip(noise, -_WILDEST * noise.std(), _WILDEST * noise.std())


def _neighbours(
    samples: TrainingSamples, table: TrainingDays, plan: BranchPlan
) -> tuple[int, Floats] | None:
    """Their column and the smoother's steps with their gap, unless they are few or rejected."""
    column = table.neighbours_column
    is_rejected = NEIGHBOURS.group in plan.reviewed and NEIGHBOURS_RECIPE not in plan.branches
    if column is None or is_rejected or (~np.isnan(samples.rows[:, column])).sum() < MIN_DAYS:
        return None
    return column, steps_with_gap(samples, np.log10(samples.rows[:, column]))


def _trial_depth(recipe: Recipe) -> int:
    """Several groups need room for their questions."""
    return boosting.GREEDY_DEPTH if len(recipe.groups) > 1 else boosting.DEPTH


def _is_greedy(recipe: Recipe) -> bool:
    """Trees that learn outcomes in full look for the best split among all of their inputs."""
    return recipe not in (HISTORY_RECIPE, NEIGHBOURS_RECIPE)


def _own_columns(samples: TrainingSamples) -> list[int]:
    first = samples.rows.shape[1] - len(CALENDAR)
    usual = (InputKind.OVER_USUAL, InputKind.USUAL_CHANGE)
    return [*range(len(OWN)), *(first + CALENDAR.index(kind) for kind in usual)]


def _fit_family(
    samples: TrainingSamples, recipe: Recipe, columns: list[int], steps: Floats, arcs: int
) -> list[Ensemble]:
    """As many ensembles as there are `arcs` for, to be weighed equally."""
    depth = boosting.GREEDY_DEPTH if _is_greedy(recipe) else boosting.DEPTH
    family: list[Ensemble] = []
    predicted: list[Floats] = []
    while len(family) < _MOST_ENSEMBLES:
        wanted = steps
        if family:
            missed = steps - np.mean(predicted, axis=0)
            wanted = steps + min(len(family), _MOST_CORRECTION) * missed
        ensemble = _fit(samples, recipe, columns, wanted, 1 + len(family), depth)
        arcs -= ensemble.arcs
        if arcs < 0 and len(family) >= _FEWEST_ENSEMBLES:
            break
        family.append(ensemble)
        predicted.append(boosting.predict_steps(ensemble, samples.rows))
    return family


def _fit(
    samples: TrainingSamples,
    recipe: Recipe,
    columns: list[int],
    steps: Floats,
    number: int,
    depth: int,
) -> Ensemble:
    table = samples.rows[:, columns]
    own = slice(len(_own_columns(samples)))
    table[:, own], steps = boosting.rounded(table[:, own]), boosting.rounded(steps)
    rows = np.flatnonzero(~np.isnan(table).any(axis=1))
    seed = zlib.crc32(" ".join([str(number), *recipe.groups]).encode())
    booster = boosting.boost(
        table[rows], steps[rows], samples.weight[rows], seed, depth, greedy=_is_greedy(recipe)
    )
    trees = boosting.export(booster, np.array(columns), rows, len(table))
    first, last = samples.days[rows[[0, -1]]].tolist()
    return Ensemble(recipe, trees, first, last, len(rows), y_train=steps)
