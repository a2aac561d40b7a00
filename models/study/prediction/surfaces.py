"""What a model fitted on every row has learned: response surfaces, and the Lasso's terms."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from models.arrays import Flags, Floats, Ints
from models.study.chance import gain_of, matters
from models.study.prediction import learners
from models.study.prediction.metrics import losses
from models.study.problems.problem import Problem, possible, prepare
from models.study.report import Curve, Curves, Surface

BEST_SHARE = 0.1  # of the surface's range
_GRID = 31
_STAND_INS = 15  # other values that an input is given, to see whether the model needs its own
_FLAT = 0.05  # of the outcome's standard deviation: a surface that spans less shows nothing


def inputs_that_matter(problem: Problem, name: str, ranked: Sequence[str]) -> list[int]:
    """Return the columns, of the leading variables, without which this model predicts clearly
    worse.
    """
    whole = prepare(problem, problem.whole)
    column_of: dict[str, int] = {}
    for place, column in enumerate(whole.columns.tolist()):
        if column not in problem.spared and len(np.unique(whole.train[:, place])) > 2:
            column_of.setdefault(problem.variables[column], column)
    leading = [column_of[each] for each in ranked if each in column_of]
    gains: dict[int, list[Floats]] = {
        column: [] for column in leading[: 3 if problem.is_site else 4]
    }
    for fold in problem.folds if gains else []:
        prepared = prepare(problem, fold)
        model, start = learners.fit(name, prepared), problem.start[fold.test]
        # The rows as they are, and then with one input at each of its stand-ins in turn.
        rows = np.tile(prepared.test, (1 + len(gains) * _STAND_INS, 1, 1))
        for copies, column in zip(np.split(rows[1:], len(gains)), gains, strict=True):
            for place in np.flatnonzero(prepared.columns == column).tolist():
                copies[..., place] = _stand_ins(prepared.train[:, place])[:, None]
        predicted = learners.predict(model, np.vstack(list(rows))).reshape(len(rows), -1)
        lost = losses(problem, fold.test, start + predicted)
        for copies, column in zip(np.split(lost[1:], len(gains)), gains, strict=True):
            gains[column].append(copies.mean(axis=0) - lost[0])
    blocks = problem.blocks[problem.tested]
    return [
        column
        for column, each in gains.items()
        if matters(gain_of(np.concatenate(each), blocks, len(column_of)))
    ]


def _stand_ins(values: Floats) -> Floats:
    return np.quantile(values, (np.arange(_STAND_INS) + 0.5) / _STAND_INS, method="inverted_cdf")


class Response:
    """A model fitted to every row, read with some inputs varied and the others at their means."""

    def __init__(self, problem: Problem, name: str, lowest: bool) -> None:
        self.problem, self.lowest = problem, lowest
        self.prepared = prepare(problem, problem.whole)
        self.model = learners.fit(name, self.prepared)
        self.axis = "Peak over latest sample" if problem.is_site else problem.outcome_name

    def surfaces(self, columns: Sequence[int]) -> list[Surface]:
        """Return a surface for each pair of the problem's `columns` that the model responds to."""
        found = []
        for pair in combinations(columns, 2):
            places = self.prepared.columns.searchsorted(pair)
            x, y = map(self._grid, places.tolist())
            points = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)
            sampled = _inside_samples(self.prepared.train[:, places], points)
            z = np.full(len(points), np.nan)
            if not sampled.any() or (values := self._at(places, points[sampled])) is None:
                continue
            z[sampled] = values
            best, edge = self._best(z)
            x_axis, y_axis = (self.problem.columns[column] for column in pair)
            across, down = points[best].tolist()
            grid = z.reshape(_GRID, _GRID)
            found.append(Surface(x_axis, y_axis, self.axis, x, y, grid, (across, down), edge))
        return found

    def curve(self, column: int) -> Curves | None:
        """Return one input's curve, with the best value as its chosen one."""
        places = self.prepared.columns.searchsorted([column])
        x = self._grid(int(places[0]))
        if (y := self._at(places, x[:, None])) is None:
            return None
        best = float(x[self._best(y)[0]])
        return Curves(self.problem.columns[column], self.axis, [Curve("", x, y)], chosen=best)

    def _grid(self, place: int) -> Floats:
        values, trimmed = self.prepared.train[:, place], 0.05 if self.problem.is_site else 0
        low, high = np.quantile(values, [trimmed, 1 - trimmed])
        return np.linspace(*((low, high) if low < high else (values.min(), values.max())), _GRID)

    def _at(self, places: Ints, points: Floats) -> Floats | None:
        """Return response at some points, or None where it is flat, so that no point is best."""
        rows, y_train = (
            np.tile(self.prepared.train.mean(axis=0), (len(points), 1)),
            self.prepared.y_train,
        )
        rows[:, places] = points
        predicted = learners.predict(self.model, rows)
        if not self.problem.is_site:
            predicted = possible(predicted, self.axis, y_train)
        if np.ptp(predicted) <= _FLAT * y_train.std():
            return None
        return 10**predicted if self.problem.is_site else predicted

    def _best(self, z: Floats) -> tuple[int, float]:
        """Return the place of the best value, and the value that bounds the best region."""
        low, high = np.nanmin(z), np.nanmax(z)
        best, worst = (low, high) if self.lowest else (high, low)
        places = np.flatnonzero(z == best)
        return int(places[len(places) // 2]), float(best + BEST_SHARE * (worst - best))


def _inside_samples(samples: Floats, points: Floats) -> Flags:
    """Return which points lie inside the samples' convex hull.

    Outside it lie pairs that never occur, like icy water in a
    heatwave.
    """
    low, span = samples.min(axis=0), np.ptp(samples, axis=0)
    try:
        sides = ConvexHull((samples - low) / span).equations
    except QhullError:  # the samples lie on one line
        return np.zeros(len(points), bool)
    return ((points - low) / span @ sides[:, :2].T + sides[:, 2] <= 1e-9).all(axis=1)


def lasso_terms(problem: Problem) -> tuple[dict[str, float], int]:
    """Return the surviving terms, largest first, per standard deviation.

    Then how many were offered.
    """
    prepared = prepare(problem, problem.whole)
    model = learners.fit("lasso", prepared)
    names = [problem.columns[each] for each in prepared.columns[model[0].get_support()]]
    terms = {}
    for powers, size in zip(model[2].powers_, model[-1].coef_, strict=True):
        if size:
            parts = [names[place] for place in np.flatnonzero(powers)]
            terms[" × ".join(parts) + (" squared" if powers.max() == 2 else "")] = float(size)
    return dict(sorted(terms.items(), key=lambda term: -abs(term[1]))), len(model[-1].coef_)
