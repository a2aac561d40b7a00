"""How the errors of a culture's readings vary and move together, so that a fit can weigh them.

A run is simulated from its first readings, so their errors reach every later one. Taking them as
exact gives intervals that are far too narrow.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from models.arrays import Floats
from models.growth.cultures import Cultures

# Below this share of a series' largest value, its errors no longer shrink with the value.
_FLOORS = (0.02, 0.06, 0.2, 0.6, 2.0)
_LEAST_ERROR = 1e-3  # as a share of a value
_NUDGE = 1e-3


@dataclass(frozen=True, eq=False)
class ReadingErrors:
    deviation: Floats  # of each later reading's own error
    shared: sparse.csr_array  # [readings, directions]: how errors in first readings move them
    shrink: Floats  # [directions]

    def whitened(self, errors: Floats) -> Floats:
        """[sets, readings]: independent errors of equal size, for generalised least squares."""
        scaled = errors / self.deviation
        return scaled - ((scaled @ self.shared) * self.shrink) @ self.shared.T


def reading_errors(
    cultures: Cultures, simulate: Callable[[Cultures], Floats], earlier: ReadingErrors | None
) -> ReadingErrors:
    """Estimated from a fit's misses. An `earlier` estimate tells own errors from shared ones."""
    predicted = simulate(cultures)
    misses = predicted - cultures.value
    if earlier:
        misses = earlier.whitened(misses[None])[0] * earlier.deviation
    deviation = np.ones(len(predicted))
    moves = np.zeros((len(predicted), len(cultures.series)))
    for series, first in enumerate(cultures.first_value):
        own = cultures.of_series == series
        share, floor = _error_law(predicted[own], misses[own], cultures.value[own])
        deviation[own] = share * np.hypot(predicted[own], floor)
        nudged = cultures.first_value.copy()
        nudged[series] += _NUDGE * share * np.hypot(first, floor)
        moves[:, series] = (simulate(replace(cultures, first_value=nudged)) - predicted) / _NUDGE

    directions, sizes = [], []
    for run in range(len(cultures.runs)):
        own = cultures.of_run == run
        basis, size, _ = np.linalg.svd(moves[own] / deviation[own, None], full_matrices=False)
        directions.append(basis)
        sizes.append(size)
    # Readings are in order of run, so each run's directions make one block.
    shared = sparse.csr_array(sparse.block_diag(directions))
    return ReadingErrors(deviation, shared, 1 - 1 / np.hypot(1, np.concatenate(sizes)))


def _error_law(predicted: Floats, misses: Floats, values: Floats) -> tuple[float, float]:
    """The likeliest `share` and `floor` for errors of size `share * hypot(value, floor)`."""
    floors = np.array(_FLOORS) * (np.abs(values).max() or 1.0)
    shapes = np.hypot(predicted, floors[:, None])
    shares = np.maximum(np.sqrt(np.mean((misses / shapes) ** 2, axis=1)), _LEAST_ERROR)
    best = np.argmin(np.log(shares) + np.log(shapes).mean(axis=1))
    return float(shares[best]), float(floors[best])
