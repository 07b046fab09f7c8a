import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse, special
from sklearn import linear_model

from probbook import models
from probbook.models import ConvergenceWarning, LogisticRegression, SoftmaxRegression

pytestmark = pytest.mark.filterwarnings("error")
MODELS = {2: LogisticRegression, 3: SoftmaxRegression}


def problem(n, d, k, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d))
    return X, (X @ rng.normal(size=(d, k)) / d**0.5 + rng.gumbel(size=(n, k))).argmax(axis=1)


def oracle(X, y, C=1.0):
    model = linear_model.LogisticRegression(C=C, solver="newton-cholesky", tol=1e-11)
    return model.fit(X, y)


@pytest.mark.parametrize("k", [2, 3])
@pytest.mark.parametrize(("n", "d"), [(100, 3), (60, 150), (600, 80), (30_000, 3)])
@pytest.mark.parametrize("store", [np.asarray, sparse.csc_matrix])
def test_agrees_with_scikit_learn(n, d, k, store):
    X, y = problem(n, d, k)
    X[np.abs(X) < 0.5] = 0
    ours, theirs = MODELS[k](prior_variance=2).fit(store(X), y), oracle(X, y, 2)
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-4)
    assert_allclose(ours.predict_proba(store(X)), theirs.predict_proba(X), atol=1e-4)


@given(st.integers(0, 999), st.sampled_from([2, 3]), st.sampled_from([np.array, sparse.csr_array]))
def test_maximum_likelihood_ignores_units_offsets_and_redundant_columns(seed, k, store):
    X, y = problem(200, 3, k, seed)
    awkward = np.column_stack([X * [1e-8, 1, 1e8] + [0, 1e9, 0], np.full(200, 0.1), X[:, 0]])
    ours = MODELS[k](prior_variance=np.inf).fit(store(awkward), y)
    assert_allclose(ours.predict_proba(awkward), oracle(X, y, np.inf).predict_proba(X), atol=1e-5)


@pytest.mark.parametrize("k", [2, 3])
def test_many_correlated_unscaled_columns(k):
    X, y = problem(500, 70, k)
    X = X.cumsum(axis=1) * np.logspace(-2, 3, 70) + 50
    assert_allclose(
        MODELS[k]().fit(X, y).predict_proba(X), oracle(X, y).predict_proba(X), atol=1e-4
    )


def test_a_far_outlier_on_the_right_side_changes_nothing():
    X, y = problem(300, 1, 2)
    clean = LogisticRegression().fit(X, y)
    dirty = LogisticRegression().fit(np.vstack([X, [1e9]]), [*y, *clean.predict([[1e9]])])
    assert_allclose(dirty.coef_, clean.coef_, rtol=1e-5)


@pytest.mark.parametrize("model", MODELS.values())
@pytest.mark.parametrize("x", [[0, 1, 2, 3], [0, 1, 1, 2]], ids=["wholly", "in part"])
def test_separable_classes_have_a_map_estimate_but_no_mle(model, x):
    X, y = np.array(x)[:, None], [0, 0, 1, 1]
    for variance in [1, 1e8]:
        assert model(prior_variance=variance).fit(1e3 * X, y).predict([[-1], [4e3]]).tolist() == [
            0,
            1,
        ]
    with pytest.raises(ValueError, match="does not exist"):
        model(prior_variance=np.inf).fit(X, y)


@pytest.mark.parametrize("k", [2, 3])
def test_a_rare_feature_seen_in_one_class_has_no_mle(k):
    X, y = problem(20_000, 3, k)
    rare = (y == 1) & (np.arange(len(y)) < 10)
    with pytest.raises(ValueError, match="does not exist"):
        MODELS[k](prior_variance=np.inf).fit(np.column_stack([X, rare]), y)


def test_says_when_it_has_not_converged():
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        assert not LogisticRegression(max_iter=1).fit(*problem(100, 3, 2)).converged_


def test_two_class_softmax_is_logistic_with_twice_the_variance():
    X, y = problem(50, 3, 2)
    expected = LogisticRegression(prior_variance=2).fit(X, y).predict_proba(X)
    assert_allclose(SoftmaxRegression().fit(X, y).predict_proba(X), expected, atol=1e-7)


@pytest.mark.parametrize(
    ("model", "y", "message"),
    [
        (LogisticRegression(), [0, 1, 2], "SoftmaxRegression"),
        (SoftmaxRegression(), [1, 1, 1], "two or more"),
        (LogisticRegression(prior_variance=0), [0, 1, 1], "positive"),
    ],
)
def test_refusals(model, y, message):
    with pytest.raises(ValueError, match=message):
        model.fit([[0], [1], [2]], y)


@given(st.lists(st.floats(-1e4, 1e4), min_size=1, max_size=5))
def test_links_agree_with_scipy(z):
    assert_allclose(models.sigmoid(z), special.expit(z), atol=1e-300)
    assert_allclose(models.log_sigmoid(z), special.log_expit(z), atol=1e-300)
    assert_allclose(models.log_sum_exp(z), special.logsumexp(z), atol=1e-12)
    assert_allclose(models.softmax(z), special.softmax(z))
    assert_allclose(models.log_softmax(z), special.log_softmax(z))


@pytest.mark.parametrize("loss", [models.logistic_loss, models.softmax_loss])
def test_residuals_are_the_gradient_of_the_loss(loss):
    scores, targets = np.random.default_rng(0).normal(0, 3, (3, 3)), np.eye(3)
    slopes = models.numerical_gradient(lambda z: loss(z, targets)[0], scores)
    assert_allclose(loss(scores, targets)[1], slopes, atol=1e-8)


def test_two_class_probabilities_keep_their_digits_in_both_tails():
    model = SoftmaxRegression().fit([[-1], [1]], [0, 1])
    X = np.linspace(-3000, 3000, 61)[:, None]
    expected = special.softmax(X @ model.coef_.T + model.intercept_, axis=1)
    np.testing.assert_allclose(model.predict_proba(X), expected, 1e-12, 1e-307)


def test_log_sum_exp_of_infinite_scores():
    z = [[-np.inf, -np.inf], [-np.inf, 3], [np.inf, 1000], [np.inf, -np.inf]]
    assert models.log_sum_exp(z).tolist() == [-np.inf, 3, np.inf, np.inf]
    assert models.log_sum_exp(z[0]) == -np.inf


def test_residuals_keep_their_digits_when_the_label_is_nearly_certain():
    for z in [20.0, 36.0, 50.0]:
        tiny = special.expit(-z)
        assert_allclose(models.logistic_loss(np.array([z]), np.ones(1))[1], -tiny, rtol=1e-12)
        residuals = models.softmax_loss(np.array([[0, z]]), np.array([[0, 1]]))[1]
        assert_allclose(residuals, [[tiny, -tiny]], rtol=1e-12)
