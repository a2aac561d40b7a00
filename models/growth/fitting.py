"""Least squares by Levenberg-Marquardt, and intervals for what it finds."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import stats
from scipy.optimize import least_squares

from models.arrays import Floats, Ints

# [sets, parameters] to [sets, residuals], so that one call gives a whole Jacobian.
Residuals = Callable[[Floats], Floats]
_NUDGE = 1e-6
_FEWEST_BLOCKS = 5
GROWTH_RATE = "Maximum growth rate"
VAGUE = np.log(10)  # the standard deviation of a log parameter that no data bear on
_PINNED_WITHIN = 10  # the ratio of an interval's ends


@dataclass(frozen=True)
class Estimate:
    """With its 95% interval."""

    name: str
    unit: str
    value: float
    low: float
    high: float
    strain: str = ""  # where a table of cultures holds several

    @property
    def pinned(self) -> bool:
        return 0 < self.high < _PINNED_WITHIN * self.low


@dataclass(frozen=True, eq=False)
class GrowthFit:
    predicted: dict[str, Floats]  # by model, for every reading or day
    hidden: dict[str, int]  # each network's size


def solve(
    residuals: Residuals, start: Floats, centre: Floats, pull: float | Floats, steps: int
) -> Floats:
    """Minimise the squared residuals plus those of `pull` times the distance from `centre`."""

    def all_of(sets: Floats) -> Floats:
        return np.hstack([residuals(sets), pull * (sets - centre)])

    return least_squares(
        lambda point: all_of(point[None])[0],
        start,
        lambda point: _jacobian(all_of, point),
        method="lm",
        x_scale=1.0,
        ftol=1e-5,
        max_nfev=steps,
    ).x


def half_widths(
    residuals: Residuals, point: Floats, block: Ints, logs: int, least_variance: float = 0.0
) -> Floats:
    """Return the half widths of 95% intervals. The first `logs` parameters are logarithms.

    Errors within a `block` (a run, a year) move together. With enough blocks the sandwich
    estimator allows for that, and the wider of it and the usual interval is taken.
    """
    slopes, errors = _jacobian(residuals, point), residuals(point[None])[0]
    freedom = max(len(errors) - len(point), 1)
    variance = max(errors @ errors / freedom, least_variance, 1e-10)
    # Without some bound, one parameter that the data leave open drags the others along with it.
    bound = np.where(np.arange(len(point)) < logs, VAGUE**-2, 1e-12)
    inverse = np.linalg.inv(slopes.T @ slopes + variance * np.diag(bound))
    half = stats.t.isf(0.025, freedom) * np.sqrt(np.abs(np.diag(inverse)) * variance)
    blocks = np.unique(block)
    if len(blocks) < _FEWEST_BLOCKS:
        return half
    moves = np.array([errors[block == each] @ slopes[block == each] for each in blocks]) @ inverse
    robust = (moves**2).sum(axis=0) * len(blocks) / (len(blocks) - 1)
    return np.maximum(half, stats.t.isf(0.025, len(blocks) - 1) * np.sqrt(robust))


def estimate_from_log(name: str, unit: str, point: float, half: float) -> Estimate:
    half = min(half, 30)
    value, low, high = np.exp([point, point - half, point + half]).tolist()
    return Estimate(name, unit, value, low, high)


def _jacobian(residuals: Residuals, point: Floats) -> Floats:
    found = residuals(point + _NUDGE * np.vstack([np.zeros(len(point)), np.eye(len(point))]))
    return (found[1:] - found[0]).T / _NUDGE
