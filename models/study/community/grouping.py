"""Three ways to group taxa, each of which names indicator taxa. None of them sees an outcome."""

from dataclasses import dataclass

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from sklearn.metrics import silhouette_score
from sklearn.mixture import GaussianMixture

from models.arrays import Flags, Floats, Ints
from models.errors import BloomwheelError
from models.forecast.scale import to_log
from models.progress import Progress, ignore_progress, stage
from models.study.community.associations import Associations, associate
from models.study.community.dirichlet import Mixture, fit_mixtures
from models.study.options import MIN_TAXA, Grouping

LINKAGES = {"average": "UPGMA", "ward": "Ward", "complete": "Complete", "single": "Single"}
MIN_SAMPLES = 10
MAX_TAXA = 600
MAX_COUNTS = 150_000  # above zero
SEEN_IN = 0.05  # of the samples, for a taxon to be grouped with others
DIRICHLET_INDICATORS = 20
_MOST_CLUSTERS, _MOST_GAUSSIANS = 100, 40
_SMALLEST = 0.05  # the quantile of the amounts above zero that stands for one count
_LEAST_VARIANCE = 0.05  # in log values, so that a group of absent taxa is not infinitely likely


@dataclass(frozen=True, eq=False)
class ClusterTree:
    cophenetic: dict[str, float]
    method: str
    joins: Floats  # SciPy's linkage matrix
    silhouette: dict[int, float]  # by number of clusters
    cluster: Ints
    indicators: Ints  # the most central member of each cluster


@dataclass(frozen=True, eq=False)
class Gaussians:
    aic: Floats  # for 1, 2, ... groups
    bic: Floats
    group: Ints
    indicators: Ints  # the member nearest each group's mean


@dataclass(frozen=True, eq=False)
class Community:
    raw: bool
    common: Ints  # the taxa that `associations`, `tree` and `gaussians` count through
    associations: Associations
    tree: ClusterTree
    gaussians: Gaussians
    mixtures: list[Mixture]

    @property
    def mixture(self) -> Mixture:
        return min(self.mixtures, key=lambda each: each.laplace)

    @property
    def indicators(self) -> dict[Grouping, Ints]:
        alpha = self.mixture.alpha
        share = self.mixture.weights @ (alpha / alpha.sum(axis=1, keepdims=True))
        most = min(DIRICHLET_INDICATORS, len(share) // 2)
        return {
            Grouping.HIERARCHICAL: self.common[self.tree.indicators],
            Grouping.GAUSSIAN: self.common[self.gaussians.indicators],
            Grouping.DIRICHLET: np.argsort(-share, kind="stable")[:most],
        }


def common_taxa(counts: Floats) -> Ints:
    """Return the taxa that are seen often enough for an association; the commonest, if many."""
    seen = np.zeros(0)
    if len(counts):
        varies = np.ptp(counts, axis=0) > 0
        seen = np.where(varies, (counts > 0).sum(axis=0), 0)
    common = np.flatnonzero(seen >= max(3, SEEN_IN * len(counts)))
    if len(counts) < MIN_SAMPLES or len(common) < MIN_TAXA:
        raise BloomwheelError(
            f"Too few rows or taxa: grouping needs {MIN_SAMPLES} samples, and {MIN_TAXA} taxa that "
            f"are each seen in 3 of them. There are {len(counts)} samples and {len(common)} such "
            "taxa. Add more counts."
        )
    if np.count_nonzero(counts) > MAX_COUNTS:
        raise BloomwheelError(
            f"There are more than {MAX_COUNTS:,} counts above zero. Sum the taxa to a higher rank, "
            "or study fewer samples."
        )
    return np.sort(common[np.argsort(-seen[common], kind="stable")[:MAX_TAXA]])


def not_empty(counts: Floats) -> Flags:
    return counts.sum(axis=1) > 0


def community_of(
    counts: Floats, raw: bool, thorough: bool = False, progress: Progress = ignore_progress
) -> Community:
    """Group a community's taxa and samples.

    `counts` is [samples, taxa], with no empty sample. `raw` concerns only the associations.
    """
    counts = counts / _one_count(counts)
    common = common_taxa(counts)
    log_values = to_log(counts[:, common], 1)
    associations = associate(counts[:, common] if raw else log_values, 400 if thorough else 40)
    progress(3, 10)
    tree, gaussians = tree_of(associations.distance), gaussians_of(log_values.T)
    mixtures = fit_mixtures(counts, 4 if thorough else 1, stage(progress, 0.4, 1))
    return Community(raw, common, associations, tree, gaussians, mixtures)


def _one_count(counts: Floats) -> float:
    """Return the amount that stands for one count.

    Shares and biovolumes are far below 1, where every method here would see only zeros.
    """
    return min(float(np.quantile(counts[counts > 0], _SMALLEST)), 1) if counts.any() else 1


def tree_of(distance: Floats) -> ClusterTree:
    pairs = squareform(distance, checks=False)
    trees = {method: hierarchy.linkage(pairs, method) for method in LINKAGES}
    cophenetic = {
        method: float(np.nan_to_num(hierarchy.cophenet(joins, pairs)[0]))
        for method, joins in trees.items()
    }
    method = max(cophenetic, key=cophenetic.__getitem__)
    counts = list(range(2, min(_MOST_CLUSTERS, max(len(distance) // 2, 2)) + 1))
    cuts = dict(zip(counts, hierarchy.cut_tree(trees[method], counts).T, strict=True))
    silhouette = {
        count: float(silhouette_score(distance, cluster, metric="precomputed"))
        for count, cluster in cuts.items()
    }
    cluster = cuts[max(silhouette, key=silhouette.__getitem__)]
    within = np.where(cluster[:, None] == cluster, distance, 0).sum(axis=1)
    return ClusterTree(
        cophenetic, method, trees[method], silhouette, cluster, _least(within, cluster)
    )


def gaussians_of(profiles: Floats) -> Gaussians:
    """Fit Gaussian mixtures to the taxa.

    `profiles` is [taxa, samples]. A group has far fewer taxa than a full covariance needs.
    """
    most = min(_MOST_GAUSSIANS, max(len(np.unique(profiles, axis=0)) // 3, 1))
    fits = [
        GaussianMixture(
            count, covariance_type="spherical", reg_covar=_LEAST_VARIANCE, random_state=0
        ).fit(profiles)
        for count in range(1, most + 1)
    ]
    aic, bic = np.array([(fit.aic(profiles), fit.bic(profiles)) for fit in fits]).T
    best = fits[aic.argmin()]
    nearest = best.predict(profiles)
    group = np.unique(nearest, return_inverse=True)[1]
    apart = np.linalg.norm(profiles - best.means_[nearest], axis=1)
    return Gaussians(aic, bic, group, _least(apart, group))


def _least(apart: Floats, group: Ints) -> Ints:
    return np.array([np.where(group == each, apart, np.inf).argmin() for each in np.unique(group)])
