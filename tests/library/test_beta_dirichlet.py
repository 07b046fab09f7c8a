import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import special, stats

from probbook.distributions import Beta, Dirichlet

shapes = st.floats(0.05, 500)
alphas = st.lists(shapes, min_size=2, max_size=6)


@given(shapes, shapes)
def test_beta_matches_scipy(a, b):
    ours, theirs = Beta(alpha=a, beta=b), stats.beta(a, b)
    inside = [1e-300, 1e-9, 0.3, 1 - 1e-12]
    for x in (inside, [-np.inf, -1, 0, *inside, 1, 2]):
        assert_allclose(ours.log_prob(x), theirs.logpdf(x), rtol=1e-10, atol=1e-10)
        assert_allclose(ours.cdf(x), theirs.cdf(x), rtol=1e-10)
    u = [0, 1e-6, 0.4, 0.99, 1]
    assert_allclose(ours.quantile(u), theirs.ppf(u), rtol=1e-9)
    assert_allclose([ours.mean, ours.variance], theirs.stats())


@pytest.mark.parametrize("a, b", [(3, 5), (1, 4), (4, 1), (0.5, 1), (1, 0.5), (2, 0.3)])
def test_beta_mode_is_the_highest_point(a, b):
    grid = np.linspace(0, 1, 3001)
    highest = grid[stats.beta.logpdf(grid, a, b).argmax()]
    assert Beta(alpha=a, beta=b).mode == pytest.approx(highest)


def test_samples_follow_the_distribution():
    rng = np.random.default_rng(0)
    assert stats.kstest(Beta(alpha=2, beta=5).sample(4000, rng), "beta", (2, 5)).pvalue > 0.01
    prior = Dirichlet(alpha=[0.5, 2, 4])
    draws = prior.sample(4000, rng)
    assert all(stats.kstest(draws[:, c], prior.marginal(c).cdf).pvalue > 0.01 for c in range(3))


@pytest.mark.parametrize("a, b", [(2, 5), (0.2, 0.3), (0.05, 40), (3e4, 1e5), (2, 1e6)])
def test_beta_fit_matches_scipy(a, b):
    x = np.random.default_rng(1).beta(a, b, 300)
    fit = Beta.fit(pd.Series(x))
    assert_allclose([fit.alpha, fit.beta], stats.beta.fit(x, floc=0, fscale=1)[:2], rtol=1e-5)


@given(alphas)
def test_dirichlet_matches_scipy(alpha):
    ours, theirs = Dirichlet(alpha=alpha), stats.dirichlet(alpha)
    x = np.random.default_rng(2).dirichlet(np.ones(len(alpha)), 5)
    assert_allclose(ours.log_prob(x), theirs.logpdf(x.T), rtol=1e-9, atol=1e-9)
    assert ours.log_prob(x[0]) == pytest.approx(theirs.logpdf(x[0]))
    assert_allclose(ours.mean, theirs.mean())
    assert_allclose(ours.covariance, theirs.cov(), rtol=1e-9)


def test_dirichlet_on_the_boundary():
    assert Dirichlet(alpha=[1, 1, 1]).log_prob([0, 0, 1]) == pytest.approx(np.log(2))
    corners = [[0, 0, 1], [0, 1, 0], [0.5, 0, 0.5]]
    assert list(Dirichlet(alpha=[0.5, 2, 1]).log_prob(corners)) == [-np.inf, np.inf, -np.inf]


def test_dirichlet_mode_beats_other_points():
    prior = Dirichlet(alpha=[2, 3, 6])
    others = prior.sample(20_000, np.random.default_rng(3))
    best = others[stats.dirichlet.logpdf(others.T, prior.alpha).argmax()]
    assert_allclose(prior.mode, best, atol=0.01)


@given(alphas | st.just(np.geomspace(0.05, 1e4, 784)), st.sampled_from([2, 10, 100]))
def test_dirichlet_fit_zeroes_the_gradient_of_a_concave_likelihood(alpha, n):
    gammas = np.random.default_rng(4).gamma(alpha, size=(n, len(alpha))) + 1e-9
    x = gammas / gammas.sum(axis=1, keepdims=True)
    fitted = Dirichlet.fit(x).alpha
    expected_log = special.digamma(fitted) - special.digamma(fitted.sum())
    assert_allclose(expected_log, np.log(x).mean(axis=0), atol=1e-10)


def test_weights_act_as_repeats():
    x, weights = np.array([0.2, 0.5, 0.7, 0]), [1, 3, 2, 0]
    repeated = Beta.fit(np.repeat(x, weights))
    assert Beta.fit(x, weights).alpha == pytest.approx(repeated.alpha)
    pairs = pd.DataFrame({"x": x, "rest": 1 - x})
    assert_allclose(Dirichlet.fit(pairs, weights).alpha, [repeated.alpha, repeated.beta])


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: Beta(alpha=0, beta=1), "alpha must be positive"),
        (lambda: Beta(alpha=1, beta=np.nan), "NaN"),
        (lambda: Beta(alpha=1, beta=1).mode, "no single mode"),
        (lambda: Beta(alpha=0.5, beta=0.5).mode, "no single mode"),
        (lambda: Beta(alpha=1, beta=1).quantile(1.5), "between 0 and 1"),
        (lambda: Beta.fit([0, 0.5]), "strictly between"),
        (lambda: Beta.fit([0.3] * 1000), "does not exist"),
        (lambda: Beta.fit([]), "no examples"),
        (lambda: Dirichlet(alpha=[1]), "two or more"),
        (lambda: Dirichlet(alpha=[0.5, 2]).mode, "at least 1"),
        (lambda: Dirichlet(alpha=[1, 2]).marginal(2), "below 2"),
        (lambda: Dirichlet.fit([[0.5, 0.6]]), "sum to 1"),
        (lambda: Dirichlet(alpha=[1, 2]).log_prob([1]), "2 columns"),
        (lambda: Dirichlet.fit([[0, 1], [0.5, 0.5]]), "contains a zero"),
        (lambda: Dirichlet.fit([[0.2, 0.8]]), "does not exist"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(ValueError, match=message):
        call()
