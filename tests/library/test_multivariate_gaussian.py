import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from probbook.distributions import MultivariateGaussian

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

fit = MultivariateGaussian.fit
generators = st.integers(0, 10**6).map(np.random.default_rng)


def gaussian(mean, covariance):
    return MultivariateGaussian(mean=mean, covariance=covariance)


def random_gaussian(rng, d):
    root = rng.normal(size=(d, d + 3))
    return gaussian(rng.normal(size=d), root @ root.T + np.eye(d))


PAIR = gaussian([0, 0], [[2, 1], [1, 2]])
LINE = gaussian([0, 1, 5], [[1, 2, 0], [2, 4, 0], [0, 0, 0]])  # (t, 1 + 2t, 5)


@pytest.mark.parametrize(("d", "n"), [(1, 5), (9, 9000), (40, 2500), (784, 20)])
@pytest.mark.parametrize("diagonal", [False, True])
def test_density_agrees_with_scipy(d, n, diagonal):
    rng = np.random.default_rng(d)
    ours = random_gaussian(rng, d)
    if diagonal:
        ours = gaussian(ours.mean, np.diag(ours.covariance.diagonal()))
    theirs, x = stats.multivariate_normal(ours.mean, ours.covariance), rng.normal(size=(n, d))
    expected = theirs.logpdf(x)
    assert_allclose(ours.log_prob(x), expected, rtol=1e-11)
    assert_allclose(ours.log_prob(pd.DataFrame(x)), expected, rtol=1e-11)
    assert_allclose(ours.log_prob(list(x[0])), expected[0], rtol=1e-11)
    assert_allclose(ours.mahalanobis(x) ** 2, 2 * (theirs.logpdf(ours.mean) - expected))
    assert_allclose(ours.entropy(), theirs.entropy())
    assert ours.log_prob(ours.sample(0, rng)).shape == (0,)


@pytest.mark.parametrize(("d", "rank"), [(3, 3), (40, 40), (5, 2)])
def test_samples_have_the_right_moments(d, rank):
    rng = np.random.default_rng(0)
    root = rng.normal(size=(d, rank)) / np.sqrt(rank)
    model = gaussian(np.arange(d), root @ root.T)
    x = model.sample(40_000, rng)
    assert_allclose(x.mean(axis=0), model.mean, atol=0.03)
    assert_allclose(np.cov(x.T), model.covariance, atol=0.05)
    assert stats.kstest(model.mahalanobis(x) ** 2, stats.chi2(rank).cdf).pvalue > 0.001


@given(generators, st.integers(2, 8))
def test_joint_is_marginal_times_conditional(rng, d):
    model, x = random_gaussian(rng, d), rng.normal(size=d)
    seen = rng.permutation(d)[: rng.integers(1, d)]
    rest = model.condition(seen, x[seen]).log_prob(np.delete(x, seen))
    joint = stats.multivariate_normal(model.mean, model.covariance).logpdf(x)
    assert_allclose(model.marginal(seen).log_prob(x[seen]) + rest, joint)


@given(generators, st.integers(2, 8), st.integers(0, 8))
def test_conditionals_of_any_rank_in_any_units_match_the_pseudoinverse(rng, d, columns):
    root = rng.integers(-2, 3, size=(d, columns)).astype(float)
    units, cov = 10 ** rng.uniform(-12, 12, d), root @ root.T
    x, k = root @ rng.normal(size=columns), rng.integers(1, d)
    model = gaussian(np.zeros(d), cov * np.outer(units, units))
    rest = model.condition(range(k), (x * units)[:k])
    gain = cov[k:, :k] @ np.linalg.pinv(cov[:k, :k], 1e-11)
    schur = cov[k:, k:] - gain @ cov[:k, k:]
    assert model.rank == np.linalg.matrix_rank(cov, 1e-9)
    assert rest.rank == np.linalg.matrix_rank(schur, 1e-9)
    assert_allclose(rest.mean / units[k:], gain @ x[:k], atol=1e-8)
    assert_allclose(rest.covariance / np.outer(units[k:], units[k:]), schur, atol=1e-8)


@given(generators, st.integers(1, 6), st.integers(1, 9))
def test_affine_maps_of_any_shape(rng, d, m):
    model, A, b = random_gaussian(rng, d), rng.normal(size=(m, d)), rng.normal(size=m)
    image = model.affine(A, b)
    assert image.rank == min(d, m)
    assert_allclose(image.mean, A @ model.mean + b)
    assert_allclose(image.covariance, A @ model.covariance @ A.T, atol=1e-10)


def test_degenerate_gaussian():
    assert LINE.rank == 1
    assert LINE.entropy() == -np.inf
    assert_allclose(LINE.mahalanobis([[2, 5, 5], [2, 5.001, 5], [2, 5, 6]]), [2, np.inf, np.inf])
    assert_array_equal(LINE.affine([[0.2, -0.1, 3]]).covariance, [[0]])
    assert_allclose(LINE.condition([2], [5]).covariance, [[1, 2], [2, 4]])
    point = LINE.condition([False, True, False], [3])
    assert_allclose(point.sample(2, 0), [[1, 5], [1, 5]])
    assert point.rank == 0
    assert_allclose(LINE.condition([], []).covariance, LINE.covariance)


def test_support_survives_a_large_offset():
    model = gaussian([1e9, 1e9], 1e-6 * np.eye(2)).affine([[1, 0], [0, 1], [1, -1], [1, 1]])
    x = model.sample(200, 0)
    assert np.isfinite(model.mahalanobis(x)).all()
    assert_allclose(model.condition([0, 1, 2], x[0, :3]).mean, x[0, 3], rtol=1e-14)


@pytest.mark.parametrize("structure", ["spherical", "diagonal", "full"])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("n", "d", "offset"), [(20, 3, 0), (9000, 9, 1e9), (1500, 40, 1e13)])
def test_fit_agrees_with_numpy(structure, weighted, n, d, offset):
    rng = np.random.default_rng(1)
    x = rng.integers(0, 9, size=(n, d)).cumsum(axis=1)
    weights = rng.integers(0, 4, n) if weighted else None
    full = np.cov(x.T, aweights=weights, bias=True)
    expected = {
        "spherical": np.eye(d) * full.trace() / d,
        "diagonal": np.diag(full.diagonal()),
        "full": full,
    }[structure]
    model = fit(x + offset, weights, structure=structure, regularisation=0.5)
    assert_allclose(model.mean, np.average(x, 0, weights) + offset, rtol=1e-15)
    assert_allclose(model.covariance, expected + 0.5 * np.eye(d), rtol=1e-11)


@given(generators)
def test_fitted_density_does_not_depend_on_units(rng):
    x, units = random_gaussian(rng, 4).sample(30, rng), 10 ** rng.uniform(-50, 50, 4)
    rescaled = fit(x * units).log_prob(x * units)
    assert_allclose(rescaled + np.log(units).sum(), fit(x).log_prob(x))


@pytest.mark.parametrize(("n", "d"), [(7, 9), (300, 784)])
def test_too_few_examples_span_a_flat_that_holds_them(n, d):
    rng = np.random.default_rng(2)
    x = rng.normal(size=(n, d)) * 10 ** rng.uniform(-6, 6, d)
    model = fit(x, allow_singular=True)
    assert model.rank == n - 1
    assert_allclose(model.mahalanobis(x), np.sqrt(n - 1))
    assert_allclose(model.condition(range(d - 1), x[0, :-1]).mean, x[0, -1:])


def test_parameters_are_private_copies():
    mean = np.zeros(2)
    model = gaussian(mean, np.eye(2))
    mean[0] = 1
    assert model.mean[0] == 0
    with pytest.raises(ValueError, match="read-only"):
        model.covariance[0, 0] = 3


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gaussian([0, 0], [1, 1]), "np.diag"),
        (lambda: gaussian([0, 0], [[1, 0.5], [0, 1]]), "symmetric"),
        (lambda: gaussian([0, 0], [[1e-20, 2], [2, 1e20]]), "semi-definite"),
        (lambda: gaussian([0, 0], [[1, 0], [0, -1e-30]]), "variable 1"),
        (lambda: gaussian([0, 0], [[1, 1e-9], [1e-9, 0]]), "variance 0"),
        (lambda: LINE.log_prob([0, 1, 5]), "no density"),
        (lambda: LINE.condition([0, 1], [0, 2]), "impossible"),
        (lambda: LINE.condition([2], [5.001]), "impossible"),
        (lambda: PAIR.log_prob([1, 2, 3]), "shape"),
        (lambda: PAIR.log_prob([1, np.nan]), "NaN"),
        (lambda: PAIR.marginal([2]), "from 0 to 1"),
        (lambda: PAIR.marginal([0.5]), "whole numbers"),
        (lambda: PAIR.marginal([1, -1]), "twice"),
        (lambda: PAIR.marginal([]), "at least one"),
        (lambda: PAIR.condition([0], [1, 2]), "one for each"),
        (lambda: PAIR.condition([0, 1], [1, 2]), "Leave at least one"),
        (lambda: PAIR.affine([1, 1]), "A must"),
        (lambda: PAIR.affine([[1, 1]], [1, 2]), "b must"),
        (lambda: fit(np.eye(3)), "3 examples cannot span.*regularisation="),
        (lambda: fit([[t, 0.1] for t in range(7)]), "never vary"),
        (lambda: fit([[t, 1e9 + 0.1] for t in range(7)], structure="diagonal"), "never vary"),
        (lambda: fit([[0, 1], [1, 0.1], [2, 0.1], [4, 0.1]], [0, 1, 2, 4]), "never vary"),
        (lambda: fit([[t, 0.1 * t + 3] for t in range(7)]), "linear functions"),
        (lambda: fit(np.eye(3), structure="tied"), "structure"),
        (lambda: fit(np.eye(3), regularisation=-1), "at least 0"),
        (lambda: fit(np.empty((0, 2))), "no examples"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_singular_covariance_with_large_cholesky_pivots_is_found():
    root = np.eye(40) - np.tril(np.ones((40, 40)), -1)  # its inverse has entries near 2**38
    assert MultivariateGaussian(mean=np.zeros(40), covariance=root @ root.T).rank == 39
