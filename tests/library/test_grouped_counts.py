import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import optimize, sparse, special, stats

from probbook import bayes
from probbook.bayes import beta_log_evidence
from probbook.distributions import Beta


def log_evidence(successes, trials, alpha, beta):
    pairs = zip(*np.broadcast_arrays(successes, trials), strict=True)
    return sum(
        special.betaln(alpha + k, beta + n - k) - special.betaln(alpha, beta) for k, n in pairs
    )


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 30), st.integers(2, 30)), min_size=1, max_size=6))
def test_empirical_beta_is_no_worse_than_any_prior_on_a_grid(groups):
    successes, trials = np.array(groups)[:, 0], np.sum(groups, axis=1)
    fit = bayes.empirical_beta(successes, trials)
    grid = np.geomspace(1e-3, 1e5, 120)
    best = log_evidence(successes, trials, grid[:, None], grid).max()
    assert fit.log_marginal_likelihood >= best - 1e-7
    if fit.strength < np.inf:
        prior = fit.prior
        reached = log_evidence(successes, trials, prior.alpha, prior.beta)
        assert fit.log_marginal_likelihood == pytest.approx(reached)
        assert_allclose(fit.predictive, (successes + prior.alpha) / (trials + fit.strength))


def test_empirical_dirichlet_matches_scipys_optimiser():
    rng = np.random.default_rng(0)
    counts = rng.multinomial(rng.integers(1, 40, 60), rng.dirichlet([0.3, 1, 2, 5], 60))

    def loss(log_alpha):
        n = counts.sum(axis=1)
        return -stats.dirichlet_multinomial.logpmf(counts, np.exp(log_alpha), n).sum()

    expected = np.exp(optimize.minimize(loss, np.zeros(4)).x)
    for table in (counts, sparse.csc_array(counts)):
        assert_allclose(bayes.empirical_dirichlet(table).prior.alpha, expected, rtol=1e-4)


def test_784_hyper_parameters_reach_a_stationary_point():
    rng = np.random.default_rng(1)
    counts = rng.multinomial(200, rng.dirichlet(np.geomspace(0.05, 2, 784), 500))
    alpha = bayes.empirical_dirichlet(counts).prior.alpha
    cells = (special.digamma(alpha + counts) - special.digamma(alpha)).mean(axis=0)
    assert_allclose(cells, special.digamma(alpha.sum() + 200) - special.digamma(alpha.sum()))


def test_a_finite_peak_is_found_when_infinity_is_a_local_optimum_too():
    successes, trials = [5000, 5000, *[0, 10] * 8], [10_000] * 2 + [10] * 16
    evidence = log_evidence(successes, trials, *[np.array([1e5, 1e6])] * 2)
    assert evidence[1] > evidence[0]
    assert bayes.empirical_beta(successes, trials).strength < 1


@pytest.mark.parametrize(
    "successes, trials",
    [([5, 6, 4], 10), ([3], 10), ([0, 0], 5), ([0, 1, 1, 2], 2), ([10**8, 10**8 + 5], 10**9)],
)
def test_similar_groups_are_pooled(successes, trials):
    fit = bayes.empirical_beta(successes, trials)
    assert fit.strength == np.inf
    assert_allclose(fit.predictive, np.mean(successes) / trials)
    with pytest.raises(ValueError, match="infinite"):
        _ = fit.prior


def test_pure_groups_are_not_pooled():
    successes, trials = [4, 0, 0, 0], [4, 7, 2, 0]
    fit = bayes.empirical_beta(successes, trials)
    assert_allclose(fit.predictive, [1, 0, 0, 1 / 3])
    assert fit.log_marginal_likelihood == pytest.approx(log_evidence(successes, trials, 1e-8, 2e-8))
    with pytest.raises(ValueError, match="strength is 0"):
        _ = fit.prior


def test_an_empty_column_gets_no_mass():
    fit = bayes.empirical_dirichlet([[9, 0, 1], [1, 0, 9]])
    assert fit.strength == pytest.approx(bayes.empirical_beta([9, 1], 10).strength)
    assert not fit.predictive[:, 1].any()
    with pytest.raises(ValueError, match="Category 1 never occurs"):
        _ = fit.prior


@pytest.mark.parametrize(
    "successes, trials, hyper",
    [
        ([1, 5, 9], [10, 10, 12], (1, 1, 1, 1)),
        ([0, 0], [6, 3], (1, 1, 1, 1)),
        ([0], [0], (2, 3, 2, 2)),
        ([12, 10, 11, 13, 9], [45] * 5, (2, 5, 1, 4)),
    ],
)
def test_hierarchical_matches_quadrature_in_the_original_coordinates(successes, trials, hyper):
    nodes, areas = special.roots_sh_legendre(200)
    mean, spread = nodes[:, None], nodes
    alpha, beta = mean * (spread**-2 - 1), (1 - mean) * (spread**-2 - 1)
    mass = np.exp(log_evidence(successes, trials, alpha, beta)) * np.outer(areas, areas)
    mass *= stats.beta.pdf(mean, *hyper[:2]) * stats.beta.pdf(spread, *hyper[2:])
    fit = bayes.hierarchical_beta(
        successes,
        trials,
        mean_prior=Beta(alpha=hyper[0], beta=hyper[1]),
        spread_prior=Beta(alpha=hyper[2], beta=hyper[3]),
    )
    assert fit.log_marginal_likelihood == pytest.approx(np.log(mass.sum()), abs=1e-4)
    mass /= mass.sum()
    first = alpha + successes[0], beta + trials[0] - successes[0]
    expected = pytest.approx((mass * first[0] / sum(first)).sum(), abs=1e-4)
    assert fit.predictive[0] == expected
    assert fit.posterior(0).mean == expected
    assert fit.posterior(0).cdf(0.25) == pytest.approx(
        (mass * special.betainc(*first, 0.25)).sum(), abs=3e-3
    )
    assert fit.new_group.mean == pytest.approx((mass * mean).sum(), abs=1e-4)
    assert (fit.weights * fit.mean).sum() == pytest.approx(fit.new_group.mean)
    assert (fit.weights / np.sqrt(1 + fit.strength)).sum() == pytest.approx(
        (mass * spread).sum(), abs=1e-4
    )
    draws = fit.sample(3000, np.random.default_rng(2))
    assert_allclose(draws.mean(axis=0), fit.predictive, atol=0.02)


def test_hierarchical_resolves_the_narrow_posterior_of_many_groups():
    rng = np.random.default_rng(3)
    successes = rng.binomial(10, rng.beta(2, 6, 20_000))
    fit, peak = bayes.hierarchical_beta(successes, 10), bayes.empirical_beta(successes, 10)
    assert (fit.weights * fit.strength).sum() == pytest.approx(peak.strength, rel=2e-3)
    assert_allclose(fit.predictive, peak.predictive, atol=1e-3)
    assert fit.weights.max() < 0.01


def test_one_huge_group_speaks_for_itself():
    fit = bayes.hierarchical_beta([3 * 10**5], 10**6)
    expected = stats.beta(3e5, 7e5).interval(0.95)
    assert_allclose(bayes.credible_interval(fit.posterior(0)), expected, atol=1e-5)


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: bayes.empirical_beta([0, 1, 1], 1), "two observations"),
        (lambda: bayes.empirical_beta([], []), "no groups"),
        (lambda: bayes.empirical_dirichlet([[0.5, 2]]), "whole numbers"),
        (lambda: bayes.empirical_dirichlet([1, 2]), "2-D"),
        (lambda: bayes.hierarchical_beta([1], 2).posterior(1), "below 1"),
        (lambda: bayes.hierarchical_beta([0], 2, mean_prior=Beta(alpha=0.01, beta=1)), "piles up"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("most_trials", [12, 5000])
def test_evidence_agrees_with_beta_functions_for_small_and_large_counts(most_trials):
    rng = np.random.default_rng(0)
    trials = rng.integers(most_trials, size=30)
    ones = rng.binomial(trials, 0.3)
    a, b = np.array([[0.01], [2.0], [2.0], [3e4]]), np.array([0.5, 7e3])
    terms = special.betaln(a[..., None] + ones, b[:, None] + trials - ones)
    expected = terms.sum(axis=-1) - 30 * special.betaln(a, b)
    np.testing.assert_allclose(beta_log_evidence(ones, trials, a, b), expected, 1e-9)
