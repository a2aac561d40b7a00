"""Dirichlet-multinomial mixtures of samples (Holmes, Harris and Quince, 2012).

The prior and the three criteria are those of the R package DirichletMultinomial, so that figures
can be compared. Each is on the scale of a negative log probability: lower is better.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import digamma, gammaln, log_softmax, logsumexp, polygamma
from sklearn.cluster import KMeans

from models.arrays import Floats
from models.progress import Progress, with_progress

MAX_TYPES = 7
_SAMPLES_A_TYPE = 8
_SHAPE = _RATE = 0.1  # of the gamma prior on every Dirichlet parameter


@dataclass(frozen=True, eq=False)
class Mixture:
    weights: Floats  # [types]
    alpha: Floats  # [types, taxa]
    membership: Floats  # [samples, types]
    cost: float  # the negative log of likelihood times prior
    laplace: float
    aic: float
    bic: float


class _Counts:
    """A zero adds nothing to the likelihood, and equal counts of one taxon add the same."""

    def __init__(self, counts: Floats) -> None:
        self.table, self.totals = counts, counts.sum(axis=1)
        sample, taxon = np.nonzero(counts)
        pairs = np.column_stack([taxon, counts[sample, taxon]])
        distinct, pair = np.unique(pairs, axis=0, return_inverse=True)
        self.taxon, self.value = distinct[:, 0].astype(int), distinct[:, 1]
        shape = len(counts), len(distinct)
        self.in_sample = sparse.csr_array((np.ones(len(pair)), (sample, pair)), shape)
        self.of_taxon = sparse.csr_array(
            (np.ones(len(distinct)), (self.taxon, np.arange(len(distinct)))),
            (counts.shape[1], len(distinct)),
        )
        self.orderings = gammaln(self.totals + 1) - gammaln(counts + 1).sum(axis=1)

    def log_likelihood(self, alpha: Floats) -> Floats:
        """Return the log likelihoods as [samples, types], for `alpha` as [taxa, types]."""
        cells = gammaln(alpha[self.taxon] + self.value[:, None]) - gammaln(alpha)[self.taxon]
        whole = gammaln(alpha.sum(axis=0)) - gammaln(alpha.sum(axis=0) + self.totals[:, None])
        return self.in_sample @ cells + whole + self.orderings[:, None]

    def derivative(self, order: int, alpha: Floats, membership: Floats) -> tuple[Floats, Floats]:
        """Return a derivative of the weighted log likelihood: each taxon's own part, and the part
        that all share.
        """
        psi = digamma if order == 1 else lambda x: polygamma(1, x)
        cells = psi(alpha[self.taxon] + self.value[:, None]) - psi(alpha)[self.taxon]
        whole = psi(alpha.sum(axis=0)) - psi(alpha.sum(axis=0) + self.totals[:, None])
        own = self.of_taxon @ (cells * (self.in_sample.T @ membership))
        return own, (whole * membership).sum(axis=0)


def fit_mixtures(counts: Floats, starts: int, progress: Progress) -> list[Mixture]:
    """Return the best of `starts` fits for 1, 2, ... types, until two in a row are no better."""
    table = _Counts(counts)
    shares = np.sqrt(counts / table.totals[:, None])
    most = min(MAX_TYPES, max(len(counts) // _SAMPLES_A_TYPE, 1), len(np.unique(shares, axis=0)))
    found: list[Mixture] = []
    for types in with_progress(range(1, most + 1), progress):
        fits = [
            _fit(table, np.eye(types)[KMeans(types, random_state=seed).fit_predict(shares)])
            for seed in range(starts if types > 1 else 1)
        ]
        # The criteria mean nothing for a type that no sample belongs to.
        filled = [fit for fit in fits if fit.weights[-1] * len(counts) > 0.5]
        if not filled:
            break
        found.append(min(filled, key=lambda fit: fit.cost))
        if np.argmin([fit.laplace for fit in found]) < len(found) - 2:
            break
    return found


def _fit(counts: _Counts, first: Floats) -> Mixture:
    """Fit one Dirichlet mixture. `first` is a guess at membership."""
    (samples, taxa), types = counts.table.shape, first.shape[1]
    first = first + 0.01
    # Scaled by the evidence behind each, the parameters converge in far fewer steps.
    scale = np.sqrt(np.vstack([(counts.table > 0).T @ first, first.sum(axis=0)]) + 0.2)

    def unpack(scaled: Floats) -> tuple[Floats, Floats, Floats, float]:
        logs = scaled.reshape(scale.shape) / scale
        log_alpha, log_weights = np.clip(logs[:-1], -30, 20), log_softmax(logs[-1])
        alpha = np.exp(log_alpha)
        joint = counts.log_likelihood(alpha) + log_weights
        each = logsumexp(joint, axis=1, keepdims=True)
        prior = _SHAPE * (log_alpha + np.log(_RATE)) - _RATE * alpha - gammaln(_SHAPE)
        return alpha, np.exp(log_weights), np.exp(joint - each), -float(each.sum() + prior.sum())

    def cost_and_slope(scaled: Floats) -> tuple[float, Floats]:
        alpha, weights, membership, cost = unpack(scaled)
        own, shared = counts.derivative(1, alpha, membership)
        slope = [alpha * (own + shared - _RATE) + _SHAPE, membership.sum(0) - samples * weights]
        return cost, -(np.vstack(slope) / scale).ravel()

    shares = (counts.table / counts.totals[:, None]).T @ first / first.sum(axis=0)
    start = np.log(np.vstack([10 * shares + 0.02, first.mean(axis=0)])) * scale
    found = minimize(
        cost_and_slope, start.ravel(), jac=True, method="L-BFGS-B", options={"ftol": 1e-9}
    )
    alpha, weights, membership, cost = unpack(found.x)
    parameters = types * taxa + types - 1
    curvature = _log_determinant(counts, alpha, membership)
    order = np.argsort(-weights, kind="stable")
    curvature += np.log(samples / np.maximum(weights[order[1:]], 1 / samples)).sum()
    return Mixture(
        weights=weights[order],
        alpha=alpha.T[order],
        membership=membership[:, order],
        cost=cost,
        laplace=float(cost + curvature / 2 - parameters / 2 * np.log(2 * np.pi)),
        aic=cost + parameters,
        bic=float(cost + parameters / 2 * np.log(samples)),
    )


def _log_determinant(counts: _Counts, alpha: Floats, membership: Floats) -> float:
    """Return the log determinant of the cost's Hessian in log alpha.

    Each type's block is a diagonal less a rank-one term.
    """
    own, shared = counts.derivative(1, alpha, membership)
    own_second, shared_second = counts.derivative(2, alpha, membership)
    diagonal = -alpha * (own + shared - _RATE) - alpha**2 * own_second
    rank_one = 1 - shared_second * (alpha**2 / diagonal).sum(axis=0)
    return float(np.log(np.abs(diagonal)).sum() + np.log(np.abs(rank_one)).sum())
