"""The Laplace approximation, against exact answers and torch's derivatives."""

import numpy as np
import pytest
import torch
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from probbook.bayes import laplace_approximation


def logistic(X, y, prior_precision):
    def energy(t):
        return np.sum(np.logaddexp(0, (1 - 2 * y) * (X @ t))) + prior_precision * t @ t / 2

    def gradient(t):
        signs = 1 - 2 * y
        return X.T @ (signs * expit(signs * (X @ t))) + prior_precision * t

    def hessian(t):
        return X.T * expit(X @ t) * expit(-X @ t) @ X + prior_precision * np.eye(len(t))

    return energy, gradient, hessian


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_a_gaussian_is_recovered_in_any_units(scale):
    mean, covariance = scale * np.array([3.0, -1]), scale**2 * np.array([[2.0, 1], [1, 3]])
    precision = np.linalg.inv(covariance)
    belief = laplace_approximation(
        lambda t: (t - mean) @ precision @ (t - mean) / 2,
        lambda t: precision @ (t - mean),
        lambda t: precision,
        start=[0, 0],
    )
    np.testing.assert_allclose(belief.mean, mean)
    np.testing.assert_allclose(belief.covariance, covariance)


@pytest.mark.parametrize("seed", range(8))
def test_logistic_regression_agrees_with_scikit_learn_and_torch(seed):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(25, 3)), np.arange(25) % 2.0
    belief = laplace_approximation(*logistic(X, y, 0.5), start=10 * rng.normal(size=3))
    oracle = LogisticRegression(C=2, fit_intercept=False, solver="newton-cholesky", tol=1e-12)
    assert belief.mean == pytest.approx(oracle.fit(X, y).coef_[0])

    def energy(t):
        labels = torch.distributions.Bernoulli(logits=torch.tensor(X) @ t)
        return t @ t / 4 - labels.log_prob(torch.tensor(y)).sum()

    curvature = torch.autograd.functional.hessian(energy, torch.tensor(belief.mean))
    assert belief.covariance == pytest.approx(curvature.inverse().numpy())


@pytest.mark.parametrize(
    "functions",
    [
        logistic(np.array([[-1.0], [2.0]]), np.array([0.0, 1.0]), 0),
        (lambda t: -t @ t, lambda t: -2 * t, lambda t: -2 * np.eye(1)),
        (lambda t: t @ t, lambda t: 2 * t + 5, lambda t: 2 * np.eye(1)),
    ],
    ids=["separable with no prior", "wrong sign", "wrong gradient"],
)
def test_a_search_that_finds_no_peak_is_refused(functions):
    with pytest.raises(ValueError, match="no peak"):
        laplace_approximation(*functions, start=[0.5])


GAMMA = (lambda t: np.sum(2 * t - 9 * np.log(t)), lambda t: 2 - 9 / t, lambda t: np.diag(9 / t**2))


@pytest.mark.parametrize("start", [0.01, 30, 1e4])
def test_a_step_outside_the_support_is_taken_back(start):
    belief = laplace_approximation(*GAMMA, start=[start])
    np.testing.assert_allclose([belief.mean[0], belief.covariance[0, 0]], [4.5, 2.25])


def test_a_start_outside_the_support_is_named():
    with pytest.raises(ValueError, match="at start"):
        laplace_approximation(*GAMMA, start=[-1])
