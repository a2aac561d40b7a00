"""The same forecasts computed slowly, by scikit-learn and by brute force."""

from contextlib import contextmanager
from copy import deepcopy
from itertools import permutations
from unittest.mock import patch

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.inspection import partial_dependence
from sklearn.tree import DecisionTreeRegressor

from models.forecast.inputs import all_inputs, calendar_inputs
from models.forecast.training import boosting


@contextmanager
def recording_boosters():
    """Yields each fitted AdaBoostRegressor and its columns, by its first tree's node means."""
    boosters, real_export = {}, boosting.export

    def export(booster, columns, rows, total):
        trees = real_export(booster, columns, rows, total)
        boosters[trees[0].mean.tobytes()] = booster, columns
        return trees

    with patch.object(boosting, "export", export):
        yield boosters


def _plain(booster):
    """The same fitted ensemble with stock trees, and so without the column of row numbers."""
    booster = deepcopy(booster)
    booster.n_features_in_ -= 1
    for tree in booster.estimators_:
        tree.__class__ = DecisionTreeRegressor
    return booster


def deepest_step(meta_ensemble, rows):
    """The furthest that an ensemble may pull each row down: without limit within experience."""
    scale, log_value, day = meta_ensemble.scale, rows[:, 0], np.rint(rows[:, 7]).astype(int)
    beyond = np.abs(log_value - np.clip(log_value, *scale.experience))
    novelty = np.clip((beyond - np.log10(1.5)) / (1 - np.log10(1.5)), 0, 1)
    if scale.unseen_season is not None:
        novelty = np.maximum(novelty, scale.unseen_season[day])
    return np.divide(-0.12, novelty, out=np.full(len(rows), -np.inf), where=novelty > 0)


def start_of(meta_ensemble, ensemble, rows, trust=None):
    """What an ensemble's trees step from. `trust` is that in each variable."""
    if ensemble.average is not None:
        return np.full(len(rows), ensemble.average)
    start = rows[:, 0].copy()
    line = ensemble.sensors
    for place, (now, then, gap) in enumerate(line.columns.T if line else ()):
        offset, (follows, gives_back) = line.offsets[place], line.slopes[:, place]
        move = np.log10((rows[:, now].clip(0) + offset) / (rows[:, then].clip(0) + offset))
        step = follows * np.nan_to_num(move.clip(-0.5, 1.5))
        step += gives_back * np.nan_to_num(rows[:, gap].clip(-0.5, 0.5))
        start += (trust or {}).get(meta_ensemble.inputs[now].variable, 1) * step
    return start


def weights_of(meta_ensemble, age, trust):
    """Each member's weight as docs/method.md gives it. `trust` is 0 for one that sits out."""
    weight = np.array([member.weight for member in meta_ensemble.members])
    starts = np.array([each.recipe.start for each in meta_ensemble.ensembles])
    assert all(each.recipe.is_local for each in meta_ensemble.ensembles)
    odds = 0.2 / 0.8 * (1 + age / 21)
    left = weight * trust
    from_sample = (starts != "average") & (starts != "estimate")
    for side, total in (
        (from_sample, weight[from_sample].sum()),
        (starts == "average", odds),
        (starts != "average", 1),
    ):
        if left[side].any():
            left[side] *= total * trust[side].max() / left[side].sum()
    return left / (left.sum() or 1)


def lacks_data(ensemble, row):
    no_news = ensemble.sensors and np.isnan(row[ensemble.sensors.columns[1]]).all()
    return bool(no_news or np.isnan(row[ensemble.columns]).any())


class ScikitMetaEnsemble(RegressorMixin, BaseEstimator):
    """A forecaster's weighted average, for rows with no missing value but a sensor's.

    The ensembles are weighed as for each row, or else as for the one row `weighed_as`.
    ."""

    def __init__(self, meta_ensemble, boosters, record, weighed_as=None):
        self.weighed_as = weighed_as
        self.meta_ensemble, self.boosters, self.record = meta_ensemble, boosters, record
        target = meta_ensemble.variables[0]
        every = (*all_inputs(record, target), *calendar_inputs(target))
        place = {item: column for column, item in enumerate(meta_ensemble.inputs)}
        self.parts_ = []
        for member in meta_ensemble.members:
            booster, columns = boosters[member.ensemble.trees[0].mean.tobytes()]
            # An input that no rule reads is not in the model, so any column can stand for it.
            own = [place.get(every[column], 0) for column in columns]
            self.parts_.append((member, _plain(booster), own))

    def fit(self, X, y):
        raise NotImplementedError

    def predict(self, X):
        own = self.meta_ensemble
        floor = X[:, 0] + deepest_step(own, X)
        said = [
            np.maximum(start_of(own, member.ensemble, X) + booster.predict(X[:, columns]), floor)
            for member, booster, columns in self.parts_
        ]
        weights = [
            weights_of(
                own, row[8], np.array([not lacks_data(e, row) for e in own.ensembles], float)
            )
            for row in (X if self.weighed_as is None else self.weighed_as)
        ]
        step = (np.transpose(said) * weights).sum(axis=1) - X[:, 0]
        return X[:, 0] + (1 - own.naive_share) * step


class _WithOneVariable(RegressorMixin, BaseEstimator):
    """Takes a last column that says which row of `swept` supplies one variable's inputs."""

    def __init__(self, inner, swept, own):
        self.inner, self.swept, self.own, self.fitted_ = inner, swept, own, True

    def fit(self, X, y):
        raise NotImplementedError

    def predict(self, X):
        return self.inner.predict(np.where(self.own, self.swept[X[:, -1].astype(int)], X[:, :-1]))


def scikit_dependence(reference, typical, swept, own):
    table = np.column_stack([typical, np.zeros(len(typical))])
    last = typical.shape[1]
    grid = {last: np.arange(len(swept), dtype=float)}
    model = _WithOneVariable(reference, swept, own)
    return partial_dependence(model, table, [last], custom_values=grid, method="brute").average[0]


def predict_as_weighed(evaluator, rows, row):
    """Forecasts for `rows`, with the ensembles weighed and faded as they are for the one `row`."""
    forest = evaluator.on_day(row)
    steps = evaluator.starts(rows) + forest.departures(forest.reach(rows)) - rows[:, :1]
    return rows[:, 0] + steps @ evaluator.shares(row)[0]


def shapley_by_orders(worth, players):
    """The definition itself: each player's mean gain over every order of joining."""
    gains = np.zeros(players)
    orders = list(permutations(range(players)))
    for order in orders:
        joined = 0
        for player in order:
            gains[player] += worth[joined | 1 << player] - worth[joined]
            joined |= 1 << player
    return gains / len(orders)
