import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse, stats
from sklearn import discriminant_analysis, naive_bayes

from probbook.distributions import JointTable
from probbook.models import BernoulliNB, GaussianDiscriminant, GaussianNB, MultinomialNB

pytestmark = pytest.mark.filterwarnings("error")
Y = np.repeat([0, 1, 2], [20, 30, 40])
GAUSSIANS = [
    (GaussianNB(), naive_bayes.GaussianNB()),
    (GaussianDiscriminant(), discriminant_analysis.LinearDiscriminantAnalysis(solver="lsqr")),
    (GaussianDiscriminant(shared_covariance=False), None),
]


def measurements(seed=0):
    return np.random.default_rng(seed).normal(Y[:, None], 1 + Y[:, None], (90, 3)).cumsum(axis=1)


def quadratic_posterior(X):
    groups = [X[c == Y] for c in range(3)]
    joint = [
        len(g) * stats.multivariate_normal(g.mean(0), np.cov(g.T, bias=True)).pdf(X) for g in groups
    ]
    return (joint / np.sum(joint, axis=0)).T


@given(
    st.integers(0, 999),
    st.sampled_from([BernoulliNB, MultinomialNB]),
    st.sampled_from([np.array, sparse.csr_matrix, sparse.coo_array]),
    st.floats(0.01, 5),
)
def test_counting_models_agree_with_scikit_learn(seed, model, store, alpha):
    X = np.random.default_rng(seed).poisson(0.3 + 0.2 * Y[:, None], (90, 12))
    ours = model(alpha=alpha).fit(store(X), Y)
    theirs = getattr(naive_bayes, model.__name__)(alpha=alpha).fit(X, Y)
    assert_allclose(ours.predict_joint_log_proba(store(X)), theirs.predict_joint_log_proba(X))
    assert_allclose(ours.predict_proba(store(X)), theirs.predict_proba(X))


@given(st.integers(0, 999), st.sampled_from(GAUSSIANS))
def test_gaussian_models_ignore_units_offsets_and_constant_columns(seed, pair):
    X, (ours, theirs) = measurements(seed), pair
    expected = theirs.fit(X, Y).predict_proba(X) if theirs else quadratic_posterior(X)
    awkward = np.column_stack([X * [1e-9, 1, 1e9] + [0, 1e9, 0], np.full(90, 0.1)])
    ours.fit(awkward, Y)
    awkward[:, -1] = 1e6
    assert_allclose(ours.predict_proba(awkward), expected, atol=1e-5)
    posterior = np.exp(ours.predict_joint_log_proba(awkward) - ours.log_prob(awkward)[:, None])
    assert_allclose(posterior, expected, atol=1e-5)


@pytest.mark.parametrize("model", [ours for ours, _ in GAUSSIANS])
def test_gaussian_densities_integrate_to_one_and_samples_match(model):
    model.fit(measurements()[:, :1], Y)
    grid = np.linspace(-40, 40, 2001)
    assert_allclose(np.trapezoid(np.exp(model.log_prob(grid[:, None])), grid), 1)
    density = np.exp(model.predict_joint_log_proba(grid[:, None])[:, 2]) / model.class_prior_[2]
    draws = model.sample(50_000, np.random.default_rng(0), label=2)
    assert_allclose(np.mean(draws**2), np.trapezoid(grid**2 * density, grid), rtol=0.03)


@pytest.mark.parametrize("model", [ours for ours, _ in GAUSSIANS])
def test_columns_that_repeat_or_are_constant_within_a_class(model):
    X = measurements()
    X = np.column_stack([X, X[:, 0], Y])
    assert model.fit(X, Y).score(X, Y) == 1


def test_too_few_examples_need_extra_variance():
    X, y = np.random.default_rng(0).normal(size=(6, 9)), [0, 1] * 3
    with pytest.raises(ValueError, match="extra_variance"):
        GaussianDiscriminant().fit(X, y)
    assert GaussianDiscriminant(extra_variance=0.1).fit(X, y).score(X, y) == 1


@pytest.mark.parametrize("model", [BernoulliNB, MultinomialNB])
@pytest.mark.parametrize("store", [np.array, sparse.csr_array])
def test_without_smoothing_zero_counts_rule_classes_out(model, store):
    fitted = model(alpha=0).fit(store([[1, 0, 1], [0, 1, 1]]), ["a", "b"])
    assert fitted.predict_proba(store([[1, 0, 1]])).tolist() == [[1, 0]]
    with pytest.raises(ValueError, match="0/0"):
        fitted.predict(store([[1, 1, 1]]))
    assert fitted.log_prob(store([[1, 1, 1]])).tolist() == [-np.inf]


@pytest.mark.parametrize("store", [np.array, sparse.csr_array])
def test_a_negative_count_has_probability_zero(store):
    log_probs = MultinomialNB().fit([[1, 0], [0, 2]], [0, 1]).log_prob(store([[1, -1], [1, 1]]))
    assert np.isneginf(log_probs).tolist() == [True, False]


def test_bernoulli_density_sums_to_one():
    model = BernoulliNB().fit(measurements(), Y)
    assert_allclose(np.exp(model.log_prob(list(itertools.product([0, 1], repeat=3)))).sum(), 1)


@pytest.mark.parametrize(
    ("model", "extra"), [(BernoulliNB(), {}), (MultinomialNB(), {"length": 1})]
)
def test_samples_have_the_fitted_probabilities(model, extra):
    model.fit(measurements() > 1, Y)
    draws = model.sample(20_000, np.random.default_rng(0), label=1, **extra)
    assert_allclose(draws.mean(axis=0), model.feature_probs_[1], atol=0.02)
    with pytest.raises(ValueError, match="label must be"):
        model.sample(1, np.random.default_rng(0), label=7, **extra)


def test_negative_counts_are_refused():
    with pytest.raises(ValueError, match="negative"):
        MultinomialNB().fit([[1], [-1]], [0, 1])


@pytest.mark.parametrize("k", [1, 2, 3, 300])
def test_predict_takes_the_first_of_the_most_probable_classes(k):
    X = np.random.default_rng(0).integers(2, size=(k, 3))  # few patterns, so many ties
    model = BernoulliNB().fit(X, np.arange(k))
    expected = model.predict_joint_log_proba(X).argmax(axis=1)
    np.testing.assert_array_equal(model.predict(X), expected)


@pytest.mark.parametrize(("bad", "message"), [(-1, "negative"), (np.inf, "inf"), (np.nan, "NaN")])
def test_counts_are_checked_in_float_arrays(bad, message):
    model = MultinomialNB().fit(np.array([[1, -0.0], [0, 2]]), [0, 1])
    with pytest.raises(ValueError, match=message):
        model.predict(np.array([[1.0, bad]]))


def test_every_sampler_takes_a_seed():
    X, y = [[1, 0], [2, 1], [0, 3], [1, 5]], [0, 0, 1, 1]
    for draw in [
        lambda rng: JointTable.fit({"y": y}).sample(9, rng)["y"],
        lambda rng: GaussianNB().fit(X, y).sample(9, rng, label=0),
        lambda rng: BernoulliNB().fit(X, y).sample(9, rng, label=0),
        lambda rng: MultinomialNB().fit(X, y).sample(9, rng, label=0, length=4),
    ]:
        np.testing.assert_array_equal(draw(3), draw(np.random.default_rng(3)))
