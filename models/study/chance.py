"""The test against chance that every headline must pass.

The data are redrawn many times as chance would have them. A finding stands only if chance matches
it in fewer than `RISK` of the draws, shared out among all that was tried in search of it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from models.arrays import Floats, Ints

# Half of 1 in 20, since a study has several headlines. It is also one end of a 95% interval.
RISK = 0.025
SMALL = 0.01  # a difference in score that is not worth a claim
_HALVES, _SHUFFLES = 50_000, 400
_MOST_BLOCKS = 100


@dataclass(frozen=True)
class Gain:
    """With its 95% interval, which is NaN where there are too few blocks to give one."""

    value: float
    low: float
    high: float

    @property
    def beats_chance(self) -> bool:
        return self.low > 0


def gain_of(gains: Floats, blocks: Ints, tries: int = 1) -> Gain:
    """Return the mean of `gains`: how much better one way did than another, on each case held out.

    Cases that share a number in `blocks` are one piece of evidence. The interval is the spread of
    the mean over random halves of the blocks (Hartigan's subsamples). It excludes zero exactly when
    a sign-flip test rejects, and so copes with errors that are far from normal.
    """
    distinct, block = np.unique(blocks, return_inverse=True)
    count, risk = min(len(distinct), _MOST_BLOCKS), RISK / tries
    if 0.5**count > risk:
        return Gain(float(gains.mean()) if len(gains) else np.nan, np.nan, np.nan)
    block, halves = block * count // len(distinct), _random_halves(count)
    sums, sizes = (halves @ np.bincount(block, each) for each in (gains, np.ones(len(gains))))
    beyond = max(risk - 0.5**count, 0)  # the empty half counts against any finding
    low, high = np.quantile(sums / sizes, [beyond, 1 - beyond]).tolist()
    return Gain(float(gains.mean()), low, high)


def matters(gain: Gain) -> bool:
    """Return whether a gain in accuracy, R² or skill beats chance and is worth a point."""
    return gain.beats_chance and gain.value >= SMALL


def luckiest(strongest: Callable[[Floats], float], table: Floats) -> float:
    """Return how strong a table's `strongest` pattern gets by chance, with each column shuffled
    alone.
    """
    rng = np.random.default_rng(0)
    draws = [strongest(rng.permuted(table, axis=0)) for _ in range(_SHUFFLES)]
    return float(np.quantile(draws, 1 - RISK, method="higher"))


@lru_cache(1)
def _random_halves(count: int) -> Floats:
    """Return random halves of some blocks as [draws, blocks], with 1 for a member.

    None is empty.
    """
    halves = np.random.default_rng(0).integers(2, size=(_HALVES, count), dtype=bool)
    return halves[halves.any(axis=1)].astype(np.float64)
