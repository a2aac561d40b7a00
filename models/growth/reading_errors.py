"""How the errors of a culture's readings vary and move together, so that a fit can weigh them.

A run is simulated from its first readings, so their errors reach every later one. Taking them as
exact gives intervals that are far too narrow. So each run is simulated from its likeliest start,
and the effect of its first readings is linearised there.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from models.arrays import Floats
from models.growth.cultures import BIOMASS, Cultures

# Below this share of a series' largest value, its errors no longer shrink with the value.
_FLOORS = (0.02, 0.06, 0.2, 0.6, 2.0)
_LEAST_ERROR = 1e-3  # as a share of a value
_NEXT_TO_NONE = 0.01  # of the largest value
_FITTED = 2  # parameters for each series, or thereabouts
_NUDGE = 1e-3


@dataclass(frozen=True, eq=False)
class ReadingErrors:
    started: Cultures  # with each run's likeliest start in place of its first readings
    offset: Floats  # what starting from the first readings would add to each later one
    deviation: Floats  # of each later reading's own error
    shared: sparse.csr_array  # [readings, directions]: how errors in first readings move them
    shrink: Floats  # [directions]
    to_first: sparse.csr_array  # [readings, runs * series]: first readings' errors, from misses

    def whitened(self, predicted: Floats) -> Floats:
        """Return the misses of predictions from `started`, made independent and of size 1."""
        scaled = self._scaled(predicted)
        return scaled - ((scaled @ self.shared) * self.shrink) @ self.shared.T

    def first_errors(self, predicted: Floats) -> Floats:
        """Return how much too high each first reading most likely was, as [series, runs]."""
        return (self._scaled(predicted) @ self.to_first).reshape(len(self.started.runs), -1).T

    def _scaled(self, predicted: Floats) -> Floats:
        return (predicted + self.offset - self.started.value) / self.deviation


def reading_errors(
    cultures: Cultures, simulate: Callable[[Cultures], Floats], earlier: ReadingErrors | None
) -> ReadingErrors:
    """Estimate readings' errors from a fit's misses.

    An `earlier` estimate tells own from shared.
    """
    first = start = cultures.first_value
    if earlier:
        predicted = simulate(earlier.started)
        misses = earlier.whitened(predicted[None])[0] * earlier.deviation
        start = first - earlier.first_errors(predicted)
        start[BIOMASS] = np.maximum(start[BIOMASS], first[BIOMASS] / 10)
    else:
        misses = simulate(cultures) - cultures.value
    started = replace(cultures, first_value=start)
    predicted = simulate(started)

    deviation, first_deviation = np.ones(len(predicted)), np.ones(first.shape)
    moves = np.zeros((len(predicted), len(first)))  # for one deviation of each first reading
    for series in range(len(first)):
        own = cultures.of_series == series
        share, floor = _error_law(predicted[own], misses[own], cultures.value[own])
        deviation[own] = share * np.hypot(predicted[own], floor)
        first_deviation[series] = share * np.hypot(start[series], floor)
        nudged = start.copy()
        nudged[series] += _NUDGE * first_deviation[series]
        moves[:, series] = (simulate(replace(cultures, first_value=nudged)) - predicted) / _NUDGE
    offset = (moves * ((first - start) / first_deviation).T[cultures.of_run]).sum(axis=1)

    directions, sizes, to_first = [], [], []
    for run in range(len(cultures.runs)):
        own = cultures.of_run == run
        basis, size, mix = np.linalg.svd(moves[own] / deviation[own, None], full_matrices=False)
        directions.append(basis)
        sizes.append(size)
        to_first.append((basis * size / (1 + size**2)) @ mix * first_deviation[:, run])
    # Readings are in order of run, so each run makes one block.
    return ReadingErrors(
        started,
        offset,
        deviation,
        sparse.block_diag(list(map(sparse.coo_array, directions)), "csr"),
        1 - 1 / np.hypot(1, np.concatenate(sizes)),
        sparse.block_diag(list(map(sparse.coo_array, to_first)), "csr"),
    )


def _error_law(predicted: Floats, misses: Floats, values: Floats) -> tuple[float, float]:
    """Return the likeliest `share` and `floor` for errors of size `share * hypot(value, floor)`."""
    largest = np.abs(values).max() or 1.0
    # A substrate that has run out reads as zero, which says nothing about the other readings.
    telling = np.abs(values) >= _NEXT_TO_NONE * np.abs(values).max()
    floors = np.array(_FLOORS) * largest
    shapes = np.hypot(predicted[telling], floors[:, None])
    squares = ((misses[telling] / shapes) ** 2).sum(axis=1)
    shares = np.maximum(np.sqrt(squares / max(telling.sum() - _FITTED, 1)), _LEAST_ERROR)
    best = np.argmin(np.log(shares) + np.log(shapes).mean(axis=1))
    return float(shares[best]), float(floors[best])
