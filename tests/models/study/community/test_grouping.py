import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp
from sklearn.metrics import adjusted_rand_score, homogeneity_score

from models.errors import BloomwheelError
from models.progress import ignore_progress
from models.study.community.associations import associate, partial_correlations
from models.study.community.dirichlet import fit_mixtures
from models.study.community.grouping import community_of
from models.study.options import Grouping
from tests.samples import guild_counts


@pytest.mark.parametrize("shape", [(30, 6), (6, 15)])
def test_partial_correlations_invert_the_shrunken_correlations(shape):
    amounts = np.random.default_rng(0).normal(size=shape)
    precision = np.linalg.inv(0.7 * np.corrcoef(amounts.T) + 0.3 * np.eye(shape[1]))
    expected = -precision / np.sqrt(np.outer(np.diag(precision), np.diag(precision)))
    np.fill_diagonal(expected, 1)
    np.testing.assert_allclose(partial_correlations(amounts, 0.3), expected, atol=1e-10)


def test_direct_links_are_found_but_not_indirect_ones_or_noise():
    amounts = np.random.default_rng(0).normal(size=(300, 12))
    amounts[:, 1] += 0.7 * amounts[:, 0]
    amounts[:, 2] -= 0.7 * amounts[:, 1]
    found = associate(6 + amounts, 200)
    assert np.corrcoef(amounts.T)[0, 2] < -0.25
    assert found.significant[:3, :3].tolist() == [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
    assert np.triu(found.significant).sum() <= 3  # of 66 pairs
    assert (found.distance[0, 1], found.distance[1, 2]) == (0, 1)


def test_both_groupings_of_taxa_recover_planted_guilds():
    community = community_of(guild_counts()[0].to_numpy(float), raw=False)
    guild = np.repeat(range(3), 4)
    assert homogeneity_score(guild, community.tree.cluster) == pytest.approx(1)
    assert len(community.tree.indicators) <= 4
    assert adjusted_rand_score(guild, community.gaussians.group) == 1
    for grouping in Grouping.HIERARCHICAL, Grouping.GAUSSIAN:
        assert set(guild[community.indicators[grouping]]) == {0, 1, 2}


def test_shares_give_the_community_types_that_their_counts_do():
    alpha = np.array([[9, 4, 1, 1, 0.2], [0.2, 1, 6, 2, 8]])
    types = np.repeat([0, 1], [40, 20])
    shares = draw_counts(alpha, types) / 400
    found = community_of(shares, raw=False).mixture.membership.argmax(axis=1)
    assert adjusted_rand_score(types, found) == 1


def draw_counts(alpha, types):
    rng = np.random.default_rng(0)
    return np.array([rng.multinomial(400, rng.dirichlet(alpha[each])) for each in types], float)


def test_a_dirichlet_mixture_recovers_planted_types_and_scipys_likelihood():
    alpha, types = np.array([[9, 4, 1, 1, 0.5], [1, 1, 6, 2, 8]]), np.repeat([0, 1], [140, 60])
    counts = draw_counts(alpha, types)
    best = min(fit_mixtures(counts, 2, ignore_progress), key=lambda each: each.laplace)
    np.testing.assert_allclose(best.weights, [0.7, 0.3], atol=0.01)
    np.testing.assert_allclose(best.alpha, alpha, rtol=0.3)
    each = [stats.dirichlet_multinomial.logpmf(counts, row, 400) for row in best.alpha]
    likelihood = logsumexp(np.transpose(each) + np.log(best.weights), axis=1).sum()
    prior = (stats.gamma.logpdf(best.alpha, 0.1, scale=10) + np.log(best.alpha)).sum()
    assert best.cost == pytest.approx(-likelihood - prior)
    assert (best.aic, best.bic) == pytest.approx(best.cost + 11 * np.array([1, np.log(200) / 2]))


def test_the_laplace_criterion_matches_the_integral_that_it_approximates():
    counts = draw_counts([[3.0, 1.5]], [0] * 60)
    fit = fit_mixtures(counts, 1, ignore_progress)[0]
    offsets = np.linspace(-1.5, 1.5, 61)
    alpha = fit.alpha * np.exp(np.stack(np.meshgrid(offsets, offsets), -1).reshape(-1, 2))
    density = stats.betabinom.logpmf(counts[:, :1], 400, *alpha.T).sum(axis=0)
    density += (stats.gamma.logpdf(alpha, 0.1, scale=10) + np.log(alpha)).sum(axis=1)
    assert fit.laplace == pytest.approx(-logsumexp(density) - 2 * np.log(0.05), abs=0.05)


def test_too_few_taxa_are_refused():
    with pytest.raises(BloomwheelError, match="60 samples and 4 such taxa"):
        community_of(guild_counts(guilds=1)[0].to_numpy(float), raw=False)
