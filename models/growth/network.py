"""A network with one hidden layer of sigmoids and one output, fitted by Levenberg-Marquardt.

scikit-learn's networks have no such solver, and cannot be fitted through a simulation.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from models.arrays import Flags, Floats
from models.growth.fitting import solve

_FARTHEST = 4  # standard deviations
_STEPS = 30


@dataclass(frozen=True, eq=False)
class Network:
    hidden: int
    centre: Floats  # of each input
    spread: Floats
    weights: Floats  # [sets, weights]

    def __call__(self, inputs: Floats) -> Floats:
        """Evaluate the network on [rows, inputs] or [sets, rows, inputs], giving [sets, rows]."""
        scaled = np.clip((inputs - self.centre) / self.spread, -_FARTHEST, _FARTHEST)
        units = self.weights[:, :-1].reshape(len(self.weights), -1, self.hidden)
        # tanh is the logistic sigmoid, moved and stretched.
        active = np.tanh(scaled @ units[:, :-2] + units[:, -2, None])
        return (active @ units[:, -1, :, None])[..., 0] + self.weights[:, -1:]


def fit_network(
    hidden: int, seen: Floats, residuals: Callable[[Network], Floats], pull: float
) -> Network:
    """Fit a network with one hidden layer.

    `seen` holds training inputs, which set the scaling. `pull` draws every weight to zero.
    """
    units = np.random.default_rng(0).normal(0, 0.7, (seen.shape[1] + 2, hidden))
    units[-1] *= 0.1
    start = np.append(units, 0)
    spread = np.where(np.ptp(seen, axis=0) > 0, seen.std(axis=0), np.inf)
    network = Network(hidden, seen.mean(axis=0), spread, start[None])
    weights = solve(
        lambda sets: residuals(replace(network, weights=sets)), start, 0 * start, pull, _STEPS
    )
    return replace(network, weights=weights[None])


def search_network(
    sizes: Sequence[int],
    seen: Floats,
    residuals: Callable[[Network], Floats],
    validation: Flags,
    pull: float,
) -> Network:
    """Return the hidden size that does best on the `validation` residuals when fitted to the
    others.
    """

    def error(hidden: int) -> float:
        network = fit_network(hidden, seen, lambda each: residuals(each)[:, ~validation], pull)
        return float(np.sum(residuals(network)[0, validation] ** 2))

    return fit_network(min(sizes, key=error), seen, residuals, pull)
