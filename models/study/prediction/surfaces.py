"""What a model fitted on every row has learned: response surfaces, and the Lasso's terms."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from models.arrays import Flags, Floats
from models.study.prediction import learners
from models.study.problems.problem import Problem, prepare
from models.study.report import Surface

BEST_SHARE = 0.1  # of the surface's range
_GRID = 31


def response_surfaces(
    problem: Problem, name: str, ranked: Sequence[str], lowest: bool
) -> list[Surface]:
    """For pairs of the leading variables, with every other input at its mean."""
    prepared = prepare(problem, problem.whole)
    model = learners.fit(name, prepared)
    place_of: dict[str, int] = {}
    for place, column in enumerate(prepared.columns.tolist()):
        if column not in problem.spared and len(np.unique(prepared.train[:, place])) > 2:
            place_of.setdefault(problem.variables[column], place)
    leading = [place_of[each] for each in ranked if each in place_of][: 3 if problem.is_site else 4]
    trimmed = 0.05 if problem.is_site else 0
    surfaces = []
    for pair in combinations(leading, 2):
        ends = np.quantile(prepared.train[:, pair], [trimmed, 1 - trimmed], axis=0)
        if (ends[0] == ends[1]).any():
            ends = np.quantile(prepared.train[:, pair], [0, 1], axis=0)
        x, y = np.linspace(ends[0], ends[1], _GRID).T
        rows = np.tile(prepared.train.mean(axis=0), (_GRID**2, 1))
        rows[:, pair] = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)
        sampled = _inside_samples(prepared.train[:, pair], rows[:, pair])
        if not sampled.any():
            continue
        z = np.where(sampled, learners.predict(model, rows), np.nan).reshape(_GRID, _GRID)
        z = 10**z if problem.is_site else z
        low, high = np.nanmin(z), np.nanmax(z)
        best, worst = (low, high) if lowest else (high, low)
        if abs(best - worst) <= 1e-9 * abs(best):  # the model reads neither, so no point is best
            continue
        down, across = np.argwhere(z == best)[(z == best).sum() // 2]
        x_axis, y_axis = (problem.columns[prepared.columns[place]] for place in pair)
        z_axis = "Peak over latest sample" if problem.is_site else problem.outcome_name
        edge = float(best + BEST_SHARE * (worst - best))
        surfaces.append(Surface(x_axis, y_axis, z_axis, x, y, z, (x[across], y[down]), edge))
    return surfaces


def _inside_samples(samples: Floats, points: Floats) -> Flags:
    """Outside the samples' convex hull lie pairs that never occur, like icy water in a heatwave."""
    low, span = samples.min(axis=0), np.ptp(samples, axis=0)
    try:
        sides = ConvexHull((samples - low) / span).equations
    except QhullError:  # the samples lie on one line
        return np.zeros(len(points), bool)
    return ((points - low) / span @ sides[:, :2].T + sides[:, 2] <= 1e-9).all(axis=1)


def lasso_terms(problem: Problem) -> tuple[dict[str, float], int]:
    """The surviving terms, largest first, per standard deviation. Then how many were offered."""
    prepared = prepare(problem, problem.whole)
    model = learners.fit("lasso", prepared)
    names = [problem.columns[each] for each in prepared.columns[model[0].get_support()]]
    terms = {}
    for powers, size in zip(model[2].powers_, model[-1].coef_, strict=True):
        if size:
            parts = [names[place] for place in np.flatnonzero(powers)]
            terms[" × ".join(parts) + (" squared" if powers.max() == 2 else "")] = float(size)
    return dict(sorted(terms.items(), key=lambda term: -abs(term[1]))), len(model[-1].coef_)
