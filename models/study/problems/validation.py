"""Which rows of a table are held out together, so that no score sees its own answers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.model_selection import (
    KFold,
    LeaveOneOut,
    ShuffleSplit,
    StratifiedShuffleSplit,
    TimeSeriesSplit,
)

from models.arrays import Floats, Ints
from models.errors import BloomwheelError
from models.study.problems.problem import Fold

MIN_ROWS = 10
LEAVE_ONE_OUT_ROWS = 60
LARGE_ROWS = 500
_FEWEST_TO_TRAIN = 3  # of each class, for the inner folds of the Bayesian average


@dataclass(frozen=True, eq=False)
class Validation:
    folds: list[Fold]
    splits: list[Fold]  # see `Problem`
    how: str
    blocks: Ints  # see `Problem`


def repeats_in(inputs: pd.DataFrame, outcome: Floats) -> tuple[Ints, list[str]]:
    """Return a number for each row, shared by rows with the same inputs, and a note on any that
    repeat.
    """
    sets = np.array(inputs.groupby(list(inputs), sort=False, dropna=False).ngroup(), np.int64)
    sizes, apart = np.bincount(sets), np.arange(len(sets))
    repeated = outcome[sizes[sets] > 1]
    # A design repeats its centre point alone, and no curve can be fitted without that point.
    if (sizes > 1).sum() <= 1 and len(np.unique(repeated)) == len(repeated):
        return apart, []
    found = f"These {len(sets):,} rows hold only {len(sizes):,} different sets of inputs"
    if len(sizes) < MIN_ROWS:
        return apart, [f"{found}, so the scores are for a repeat of one, not for a new set."]
    return sets, [
        f"{found}. A model could just remember a repeat, so repeats are held out together."
    ]


def at_random(outcome: Floats, classes: bool, sets: Ints) -> Validation:
    """Split rows at random. Rows that share a number in `sets` stay on one side of every split."""
    count = sets.max() + 1
    if classes:
        times, held = (5, 0.3) if len(outcome) > LARGE_ROWS else (30, 0.4)
        splitter = StratifiedShuffleSplit(times, test_size=held, random_state=0)
        splits = _trainable(_folds(splitter, outcome, sets, _strata(outcome, sets)))
        how = f"Scored on {len(splits)} random splits, each holding out {held:.0%} of both classes."
        return Validation(splits, splits, how, sets)
    if count > LEAVE_ONE_OUT_ROWS:
        parts = _folds(KFold(5, shuffle=True, random_state=0), outcome, sets)
        how = "Each fifth of the samples is predicted from the other four."
        return Validation(parts, parts, how, sets)
    return Validation(
        _folds(LeaveOneOut(), outcome, sets),
        _folds(ShuffleSplit(20, test_size=1 / 3, random_state=0), outcome, sets),
        "Each sample is predicted from the others.",
        sets,
    )


def forward_in_time(outcome: Floats, classes: bool, days: Floats) -> Validation:
    """Hold out the later half of the days, in up to five stretches."""
    distinct, sets = np.unique(days, return_inverse=True)
    stretches = int(np.clip(len(distinct) // MIN_ROWS, 2, 5))
    splitter = TimeSeriesSplit(stretches, test_size=len(distinct) // 2 // stretches)
    folds = _folds(splitter, outcome, sets)
    folds = _trainable(folds) if classes else folds
    return Validation(folds, folds, "Later samples are predicted from earlier ones only.", sets)


def _folds(splitter: KFold, outcome: Floats, sets: Ints, strata: Ints | None = None) -> list[Fold]:
    folds = []
    for train_sets, test_sets in splitter.split(np.arange(sets.max() + 1), strata):
        train, test = (_rows_of(chosen, sets) for chosen in (train_sets, test_sets))
        folds.append(Fold(train, test, outcome[train]))
    return folds


def _rows_of(chosen: Ints, sets: Ints) -> Ints:
    """Return the rows of some sets.

    They are in the order of `chosen`, so that a table without repeats gets scikit-learn's own
    splits.
    """
    place = np.full(sets.max() + 1, -1)
    place[chosen] = np.arange(len(chosen))
    rows = np.flatnonzero(place[sets] >= 0)
    return rows[np.argsort(place[sets[rows]], kind="stable")]


def _strata(outcome: Floats, sets: Ints) -> Ints:
    """Return each set's class. A set that holds both classes counts as the rarer one."""
    rarer = int(outcome.mean() < 0.5)
    strata = np.where(np.bincount(sets, outcome == rarer) > 0, rarer, 1 - rarer)
    return strata if np.bincount(strata, minlength=2).min() > 1 else np.zeros_like(strata)


def _trainable(folds: list[Fold]) -> list[Fold]:
    usable = [
        fold
        for fold in folds
        if min(fold.y_train.sum(), (1 - fold.y_train).sum()) >= _FEWEST_TO_TRAIN
    ]
    if not usable:
        raise BloomwheelError(
            f"Too few rows in one class: a model needs {_FEWEST_TO_TRAIN} of each to learn from, "
            "before the samples that it is scored on. Add samples, or choose another threshold."
        )
    return usable
