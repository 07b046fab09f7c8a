"""Precision matrices, and the models that update a Gaussian belief."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import DotProduct
from sklearn.linear_model import Ridge

from probbook.bayes import (
    BayesianLinearRegression,
    GaussianMean,
    MultivariateGaussianMean,
    linear_gaussian_update,
)
from probbook.distributions import (
    Gaussian,
    MultivariateGaussian,
    gaussian_from_precision,
    precision_matrix,
)

seeds = pytest.mark.parametrize("seed", range(8))
STANDARD = MultivariateGaussian(mean=[0, 0], covariance=np.eye(2))
FLAT = MultivariateGaussian(mean=[0, 0], covariance=np.ones((2, 2)))


def random_gaussian(rng, d):
    root = rng.normal(size=(d, d + 2))
    return MultivariateGaussian(mean=rng.normal(size=d), covariance=root @ root.T)


def log_density(gaussian, x):
    return stats.multivariate_normal(gaussian.mean, gaussian.covariance).logpdf(x)


@seeds
def test_precision_agrees_with_scipy_in_any_units(seed):
    rng = np.random.default_rng(seed)
    plain = random_gaussian(rng, 4)
    precision = precision_matrix(plain)
    oracle = stats.multivariate_normal(plain.mean, stats.Covariance.from_precision(precision))
    x = rng.normal(size=(5, 4))
    assert oracle.logpdf(x) == pytest.approx(log_density(plain, x))

    units = 10.0 ** rng.integers(-6, 7, size=4)
    scales = np.outer(units, units)
    scaled = gaussian_from_precision(mean=plain.mean, precision=precision / scales)
    assert scaled.covariance / scales == pytest.approx(plain.covariance)
    assert precision_matrix(scaled) * scales == pytest.approx(precision)


@seeds
def test_the_update_is_proportional_to_prior_times_likelihood(seed):
    rng = np.random.default_rng(seed)
    d, m = rng.integers(1, 5, size=2)
    prior, noise = random_gaussian(rng, d), random_gaussian(rng, m).covariance
    H, y, x = rng.normal(size=(m, d)), rng.normal(size=m), rng.normal(size=(30, d))
    joint = log_density(prior, x) + stats.multivariate_normal(y, noise).logpdf(x @ H.T)
    assert np.ptp(joint - log_density(linear_gaussian_update(prior, H, noise, y), x)) < 1e-8


@seeds
def test_the_posterior_mean_is_proportional_to_prior_times_likelihood(seed):
    rng = np.random.default_rng(seed)
    prior, rows = random_gaussian(rng, 3), random_gaussian(rng, 3)
    x, means = rows.sample(7, rng), rng.normal(size=(30, 3))
    model = MultivariateGaussianMean(prior=prior, noise_covariance=rows.covariance)
    learned = model.update(x[:2]).update(x[:0]).update(x[2:])
    joint = log_density(prior, means)
    joint += sum(stats.multivariate_normal(row, rows.covariance).logpdf(means) for row in x)
    assert np.ptp(joint - log_density(learned.posterior, means)) < 1e-8
    assert (model.n, learned.n) == (0, 7) and model.posterior is prior


def test_one_dimension_is_the_scalar_model():
    x = np.array([3.0, 5.0, 10.0])
    scalar = GaussianMean(prior=Gaussian(mean=1, variance=3), noise_variance=2).update(x)
    prior = MultivariateGaussian(mean=[1], covariance=[[3]])
    vector = MultivariateGaussianMean(prior=prior, noise_covariance=[[2]]).update(x[:, None])
    assert vector.map_estimate == pytest.approx([scalar.map_estimate])
    assert vector.predictive.covariance[0, 0] == pytest.approx(scalar.predictive.variance)


@seeds
def test_regression_agrees_with_ridge_and_a_gaussian_process(seed):
    rng = np.random.default_rng(seed)
    n, d = rng.integers(1, 7, size=2)
    X, y, new = rng.normal(size=(n, d)), rng.normal(size=n), rng.normal(size=(9, d))
    prior = MultivariateGaussian(mean=np.zeros(d), covariance=3 * np.eye(d))
    model = BayesianLinearRegression(prior=prior, noise_variance=0.4)
    model = model.update(X[:1], y[:1]).update(X[1:], y[1:])
    ridge = Ridge(alpha=0.4 / 3, fit_intercept=False).fit(X, y)
    assert model.map_estimate == pytest.approx(ridge.coef_)

    process = GaussianProcessRegressor(3 * DotProduct(1e-12), alpha=0.4, optimizer=None)
    mean, covariance = process.fit(X, y).predict(new, return_cov=True)
    assert model.predictive(new).mean == pytest.approx(mean)
    assert model.predictive(new).covariance == pytest.approx(covariance + 0.4 * np.eye(9))


def test_regression_uses_the_whole_prior():
    rng = np.random.default_rng(0)
    prior, X, y = random_gaussian(rng, 3), rng.normal(size=(4, 3)), rng.normal(size=4)
    posterior = BayesianLinearRegression(prior=prior, noise_variance=2).update(X, y).posterior
    thetas = rng.normal(size=(30, 3))
    joint = log_density(prior, thetas) + stats.norm(thetas @ X.T, 2**0.5).logpdf(y).sum(axis=1)
    assert np.ptp(joint - log_density(posterior, thetas)) < 1e-8


MEAN = MultivariateGaussianMean(prior=STANDARD, noise_covariance=np.eye(2))
LINE = BayesianLinearRegression(prior=STANDARD, noise_variance=1)
FRAME = pd.DataFrame({"a": [1.0], "b": [2.0]})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: precision_matrix(FLAT), "singular"),
        (lambda: gaussian_from_precision(mean=[0, 0], precision=[1, 1]), "shape"),
        (lambda: gaussian_from_precision(mean=[0, 0], precision=[[2, 1], [0, 2]]), "symmetric"),
        (lambda: gaussian_from_precision(mean=[0, 0], precision=[[1, 2], [2, 1]]), "definite"),
        (lambda: linear_gaussian_update(STANDARD, [1, 1], [[1]], [0]), "H must have shape"),
        (lambda: linear_gaussian_update(STANDARD, [[1, 1]], [1], [0]), "np.diag"),
        (lambda: linear_gaussian_update(STANDARD, [[1, 1]], [[0]], [0]), "exact"),
        (lambda: linear_gaussian_update(FLAT, [[1, 1]], [[1]], [0]), "singular"),
        (lambda: MEAN.update([[1, 2, 3]]), "2 columns"),
        (lambda: MEAN.update(FRAME).update(FRAME[["b", "a"]]), "in that order"),
        (lambda: LINE.update(FRAME, [1]).predictive(FRAME[["b", "a"]]), "in that order"),
        (lambda: LINE.update([[1], [2]], [1, 2]), "column of ones"),
        (lambda: LINE.update([[1, 2]], [1, 2]), "1 rows"),
        (lambda: LINE.update([[1, 2]], [np.nan]), "NaN"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
