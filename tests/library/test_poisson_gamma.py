import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import integrate, stats

from probbook.bayes import GammaPoisson, credible_interval
from probbook.distributions import Beta, Gamma, Poisson

positive = st.floats(0.05, 500)


@given(positive)
def test_poisson_matches_scipy(rate):
    ours, theirs = Poisson(rate=rate), stats.poisson(rate)
    x = [-np.inf, -1, -0.5, 0, 0.5, 1, 7, 400, 10_000]
    assert_allclose(ours.log_prob(x), theirs.logpmf(x), rtol=1e-10)
    assert_allclose(ours.cdf([*x, np.inf]), theirs.cdf([*x, np.inf]), rtol=1e-10)
    u = [1e-9, 0.01, 0.4, 0.99, 1]
    assert_array_equal(ours.quantile(u), theirs.ppf(u))
    assert_allclose([ours.mean, ours.variance], theirs.stats())
    assert ours.prob(np.inf) == 0 == ours.quantile(0)


def test_poisson_quantile_on_a_step_is_that_step():
    model, counts = Poisson(rate=3.7), np.arange(15)
    assert_array_equal(model.quantile(model.cdf(counts)), counts)
    assert_array_equal(model.quantile(model.cdf(counts) + 1e-12), counts + 1)


def test_a_rate_of_zero_is_certain_of_no_events():
    never = Poisson.fit([0, 0])
    assert_array_equal(never.prob([0, 1]), [1, 0])
    assert_array_equal(never.cdf([-1, 0, np.inf]), [0, 1, 1])
    assert_array_equal(never.quantile([0, 0.5, 1]), 0)


def test_poisson_fit_is_the_best_rate_on_a_grid():
    x, weights, grid = np.array([0, 4, 1, 9]), [1, 2, 4, 1], np.arange(1, 900) / 100
    scores = stats.poisson.logpmf(x, grid[:, None]) @ weights
    assert Poisson.fit(x, weights).rate == pytest.approx(grid[scores.argmax()], abs=0.01)


@given(positive, positive)
def test_gamma_matches_scipy(shape, rate):
    ours, theirs = Gamma(shape=shape, rate=rate), stats.gamma(shape, scale=1 / rate)
    x = [-np.inf, -1, 0, 1e-200, 0.3, 40]
    assert_allclose(ours.log_prob(x), theirs.logpdf(x), rtol=1e-10, atol=1e-9)
    assert_allclose(ours.cdf(x), theirs.cdf(x), rtol=1e-9, atol=1e-300)
    u = [0, 1e-6, 0.4, 0.99, 1]
    assert_allclose(ours.quantile(u), theirs.ppf(u), rtol=1e-9)
    assert_allclose([ours.mean, ours.variance], theirs.stats())
    assert ours.log_prob(np.inf) == -np.inf


@pytest.mark.parametrize("shape", [0.05, 1, 30, 1e5])
def test_gamma_fit_matches_scipy(shape):
    x = np.random.default_rng(0).gamma(shape, 3, 50)
    repeats = np.arange(50) % 3
    expected_shape, _, scale = stats.gamma.fit(np.repeat(x, repeats), floc=0)
    fit = Gamma.fit(x, repeats)
    assert_allclose([fit.shape, fit.rate], [expected_shape, 1 / scale], rtol=1e-6)


def test_samples_follow_their_distributions():
    draws = Gamma(shape=2.5, rate=4).sample(5000, 0)
    assert stats.kstest(draws, stats.gamma(2.5, scale=0.25).cdf).pvalue > 0.01
    shares = np.bincount(Poisson(rate=1.7).sample(50_000, 0))[:6] / 50_000
    assert_allclose(shares, stats.poisson.pmf(range(6), 1.7), atol=0.006)


def test_the_posterior_is_bayes_rule_by_quadrature():
    x = [2, 0, 5]
    model = GammaPoisson(prior=Gamma(shape=1.5, rate=0.7)).update(x[:1]).update(x[1:])

    def joint(rate):
        return stats.gamma.pdf(rate, 1.5, scale=1 / 0.7) * stats.poisson.pmf(x, rate).prod()

    evidence, _ = integrate.quad(joint, 0, 40)
    for rate in [0.3, 2, 6]:
        assert np.exp(model.posterior.log_prob(rate)) == pytest.approx(joint(rate) / evidence)
    inside, _ = integrate.quad(joint, *credible_interval(model.posterior))
    assert inside / evidence == pytest.approx(0.95)
    assert model.update([]) == model


def test_predictive_draws_match_scipy():
    model = GammaPoisson(prior=Gamma(shape=2, rate=0.5), events=1, periods=1)
    shares = np.bincount(model.sample_predictive(50_000, 0))[:8] / 50_000
    assert_allclose(shares, stats.nbinom.pmf(range(8), 3, 0.6), atol=0.006)


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: Poisson(rate=-1), "at least 0"),
        (lambda: Poisson.fit([1, 2.5]), "whole numbers"),
        (lambda: Poisson.fit([]), "no examples"),
        (lambda: Poisson.fit([[1, 2]]), "shape"),
        (lambda: Poisson(rate=1).log_prob(np.nan), "NaN"),
        (lambda: Gamma(shape=0, rate=1), "shape must be positive"),
        (lambda: Gamma.fit([0, 1]), "positive"),
        (lambda: Gamma.fit([0.1, 0.1, 0.1]), "equal"),
        (lambda: GammaPoisson(prior=Gamma(shape=1, rate=1), events=3), "no periods"),
        (lambda: GammaPoisson(prior=Gamma(shape=1, rate=1)).update([-1]), "whole numbers"),
        (lambda: GammaPoisson(prior=Beta(alpha=1, beta=1)), "must be a Gamma"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()
