"""Which taxa rise and fall together, and which are linked directly (after netassoc)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import stats

from models.arrays import Flags, Floats
from models.study.chance import luckiest

FALSE_DISCOVERIES = 0.05
_LEAST_SHRINKAGE = 0.01
_MOST_DEALT = 1e15  # well inside a 64-bit integer


@dataclass(frozen=True, eq=False)
class Associations:
    """Each is [taxa, taxa]."""

    partial: Floats  # correlation with every other taxon held fixed
    effect: Floats  # standard deviations above the null model's
    significant: Flags

    @property
    def distance(self) -> Floats:
        """0 for the pair that is most together, and 1 for the pair that is most apart."""
        pairs = self.effect[np.triu_indices(len(self.effect), 1)]
        distance = (pairs.max() - self.effect) / (np.ptp(pairs) or 1)
        np.fill_diagonal(distance, 0)
        return distance


def correlations(amounts: Floats) -> tuple[Floats, Flags]:
    """Rank correlations as [taxa, taxa], and which beat the luckiest pair of a shuffled table.

    Partial correlations cannot say this: among five taxa that move as one, each pair's is small.
    """
    ranks, count = _standardised(stats.rankdata(amounts, axis=0)), len(amounts)

    def correlate(table: Floats) -> Floats:
        return np.triu(table.T @ table / len(table), 1)

    # In order of time, unrelated taxa can drift the same way for months. So a link must also show
    # in what is new in each sample, beyond what the one before it foretold.
    carried_over = (ranks[1:] * ranks[:-1]).sum(axis=0) / count
    news = _standardised(ranks[1:] - np.maximum(carried_over, 0) * ranks[:-1])
    observed = correlate(ranks)
    strength = np.minimum(np.abs(observed), np.sign(observed) * correlate(news))
    real = strength > luckiest(lambda table: np.abs(correlate(table)).max(), ranks) + 1e-9
    return observed + observed.T, real | real.T


def associate(amounts: Floats, draws: int) -> Associations:
    """Estimate which taxa are associated.

    `amounts` is counts or their logarithms, as [samples, taxa]. netassoc's null model deals each
    sample's total out among the taxa, in their overall proportions. Fixed totals make taxa compete,
    so against it alone even independent taxa can seem to go together. A significant pair must also
    stand out when each taxon is shuffled.
    """
    rng = np.random.default_rng(0)
    # Null tables hold next to no correlation. Left to choose their own shrinkage they would take
    # all of it and have no spread, and every observed pair would then look significant.
    shrinkage = shrinkage_for(amounts)
    observed = partial_correlations(amounts, shrinkage)

    def effect_against(null_table: Callable[[], Floats]) -> Floats:
        total, squares = np.zeros_like(observed), np.zeros_like(observed)
        for _ in range(draws):
            null = partial_correlations(null_table(), shrinkage)
            total += null
            squares += null**2
        spread = np.sqrt(np.maximum(squares - total**2 / draws, 1e-12) / (draws - 1))
        above = np.triu((observed - total / draws) / spread, 1)
        return above + above.T

    totals = np.ceil(np.minimum(amounts.sum(axis=1), _MOST_DEALT)).astype(int)
    shares = amounts.sum(axis=0) / amounts.sum()
    effect = effect_against(lambda: rng.multinomial(totals, shares).astype(float))
    shuffled = effect_against(lambda: rng.permuted(amounts, axis=0))
    same_sign = effect * shuffled > 0
    weaker = np.where(same_sign, np.minimum(np.abs(effect), np.abs(shuffled)), 0)

    pairs = np.triu_indices(len(effect), 1)
    chance = 2 * stats.t.sf(weaker[pairs], draws - 1)
    significant = np.zeros(effect.shape, bool)
    significant[pairs] = stats.false_discovery_control(chance) < FALSE_DISCOVERIES
    return Associations(observed, effect, significant | significant.T)


def shrinkage_for(amounts: Floats) -> float:
    """Return Schäfer and Strimmer's shrinkage: the correlations' sampling variance over their sum
    of squares.
    """
    scaled, count = _standardised(amounts), len(amounts)
    correlation = scaled.T @ scaled / count
    variance = ((scaled**2).T @ scaled**2 / count - correlation**2) / (count - 1)
    pairs = np.triu_indices(len(correlation), 1)
    share = variance[pairs].sum() / max((correlation[pairs] ** 2).sum(), 1e-12)
    return float(np.clip(share, _LEAST_SHRINKAGE, 1 - _LEAST_SHRINKAGE))


def partial_correlations(amounts: Floats, shrinkage: float) -> Floats:
    count, taxa = amounts.shape
    scaled = _standardised(amounts) * np.sqrt((1 - shrinkage) / shrinkage / count)
    if count < taxa:
        # Woodbury's identity inverts a matrix the size of the samples, not of the taxa.
        inner = np.linalg.solve(np.eye(count) + scaled @ scaled.T, scaled)
        precision = np.eye(taxa) - scaled.T @ inner
    else:
        precision = np.linalg.inv(np.eye(taxa) + scaled.T @ scaled)
    scale = np.sqrt(np.diag(precision))
    return 2 * np.eye(taxa) - precision / np.outer(scale, scale)


def _standardised(amounts: Floats) -> Floats:
    return (amounts - amounts.mean(axis=0)) / np.maximum(amounts.std(axis=0), 1e-9)
