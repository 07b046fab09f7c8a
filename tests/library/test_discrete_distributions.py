import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats

from probbook.distributions import Bernoulli, Categorical, Gaussian, Multinomial, Product

pytestmark = pytest.mark.filterwarnings("error")

probabilities = st.sampled_from([0.0, 1.0]) | st.floats(1e-12, 1)
whole_weights = st.lists(st.integers(0, 20), min_size=1, max_size=6).filter(any)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@given(probabilities)
def test_bernoulli_matches_scipy(theta):
    ours, theirs = Bernoulli(theta=theta), stats.bernoulli(theta)
    points = [-np.inf, -0.5, 0, 0.5, 1, 7, np.inf]
    levels = np.array([0.013, 0.41, 0.987])
    assert_allclose(ours.prob([0, 1]), theirs.pmf([0, 1]))
    assert_allclose(ours.log_prob([0, 1]), theirs.logpmf([0, 1]))
    assert_allclose(ours.cdf(points), theirs.cdf(points))
    assert_array_equal(ours.quantile(levels), theirs.ppf(levels))
    assert_allclose([ours.mean, ours.variance], theirs.stats())


def test_bernoulli_keeps_a_tiny_theta():
    rare = Bernoulli(theta=1e-300)
    assert rare.log_prob(0) == -1e-300
    assert rare.quantile(1) == 1


def test_quantiles_at_0_and_1_are_possible_values():
    assert Bernoulli(theta=0).quantile([0, 1]).tolist() == [0, 0]
    assert Bernoulli(theta=1).quantile([0, 1]).tolist() == [1, 1]
    assert Categorical(theta=[0, 1, 1e-30, 0]).quantile([0, 1]).tolist() == [1, 2]


def test_bernoulli_works_by_column(rng):
    theta = np.array([0, 0.3, 1])
    model = Bernoulli(theta=theta)
    x = model.sample(70_000, rng)
    assert stats.binomtest(x[:, 1].sum(), len(x), 0.3).pvalue > 0.01
    assert_array_equal(Bernoulli.fit(x).theta, x.mean(axis=0))
    assert_allclose(model.log_prob(x[:9]), stats.bernoulli.logpmf(x[:9], theta))
    assert_allclose(model.cdf(0), 1 - theta)
    assert model.quantile(0.8).tolist() == [0, 1, 1]


def test_weighted_fit_of_a_constant_column_is_exactly_certain(rng):
    x = np.tile([0, 1], (1000, 1))
    assert Bernoulli.fit(x, rng.random(1000)).theta.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("family", "x"),
    [
        (Bernoulli, [1, 0, 1]),
        (Categorical, [2, 0, 1]),
        (Multinomial, [[3, 0], [1, 2], [2, 1]]),
    ],
)
def test_weights_act_as_repeats(family, x):
    repeated = np.repeat(x, [3, 1, 2], axis=0)
    assert_allclose(family.fit(x, [3, 1, 2]).theta, family.fit(repeated).theta)


@given(whole_weights)
def test_categorical_matches_scipy(weights):
    ours = Categorical.from_weights(weights)
    values = np.arange(len(weights))
    theirs = stats.rv_discrete(values=(values, np.divide(weights, sum(weights))))
    points = np.r_[-np.inf, np.arange(-1, 7, 0.5), np.inf]
    levels = np.array([0.0131, 0.4137, 0.9871])
    assert ours.k == len(weights)
    assert_allclose(ours.prob(values), theirs.pmf(values))
    with np.errstate(divide="ignore"):
        assert_allclose(ours.log_prob(values), theirs.logpmf(values), atol=1e-15)
    assert_allclose(ours.cdf(points), theirs.cdf(points))
    assert_array_equal(ours.quantile(levels), theirs.ppf(levels))
    possible = np.flatnonzero(weights)
    assert_array_equal(ours.quantile(ours.cdf(possible)), possible)


@given(st.lists(st.floats(-2000, 2000), min_size=1, max_size=6), st.floats(-1e9, 1e9))
def test_log_weights_match_scipy_at_any_offset(scores, offset):
    scores = np.r_[scores, -np.inf] + offset
    model = Categorical.from_log_weights(scores)
    assert_allclose(model.theta, special.softmax(scores), atol=1e-300)
    assert_allclose(model.log_prob(range(model.k)), special.log_softmax(scores), atol=1e-15)


def test_huge_weights_do_not_overflow():
    assert_allclose(Categorical.from_weights([1e308, 1e308]).theta, 0.5)


def test_categorical_samples_and_fit(rng):
    x = Categorical(theta=[0, 0.2, 0, 0.5, 0.3, 0]).sample(20_000, rng)
    values, counts = np.unique(x, return_counts=True)
    assert values.tolist() == [1, 3, 4]
    assert stats.chisquare(counts, [4000, 10_000, 6000]).pvalue > 0.01
    assert_allclose(Categorical.fit(x, k=6).theta, [np.mean(x == c) for c in range(6)])


@given(whole_weights, st.integers(1, 3))
def test_multinomial_matches_a_sum_over_sequences(weights, trials):
    theta = np.divide(weights, sum(weights))
    table = {}
    for draws in itertools.product(range(len(theta)), repeat=trials):
        counts = tuple(np.bincount(draws, minlength=len(theta)))
        table[counts] = table.get(counts, 0) + theta[list(draws)].prod()
    rows, masses = np.array(list(table)), list(table.values())
    model = Multinomial(trials=trials, theta=theta)
    assert_allclose(model.prob(rows), masses)
    assert_allclose(model.mean, masses @ rows)
    assert_allclose(model.covariance, np.cov(rows.T, aweights=masses, ddof=0), atol=1e-12)


@pytest.mark.parametrize(("trials", "k"), [(50, 784), (10**6, 3)])
def test_large_multinomials_match_scipy(trials, k, rng):
    model = Multinomial(trials=trials, theta=rng.dirichlet(np.ones(k)))
    x = model.sample(200, rng)
    assert_allclose(model.log_prob(x), stats.multinomial.logpmf(x, trials, model.theta))
    fitted = Multinomial.fit(x)
    assert fitted.trials == trials
    assert_allclose(fitted.theta, x.mean(axis=0) / trials)
    assert_allclose(fitted.theta, model.theta, atol=0.005)


@given(st.lists(probabilities, min_size=1, max_size=5))
def test_both_forms_of_a_bernoulli_product_match_scipy(theta):
    x = np.array(list(itertools.product([0, 1], repeat=len(theta))))
    expected = stats.bernoulli.logpmf(x, theta).sum(axis=1)
    for factors in (Bernoulli(theta=theta), [Bernoulli(theta=t) for t in theta]):
        model = Product(factors=factors)
        assert model.dimension == len(theta)
        assert_allclose(model.log_prob(x), expected, atol=1e-13)
        assert_allclose(model.log_prob(x[0]), expected[0], atol=1e-13)


@pytest.mark.parametrize("convert", [np.bool_, np.uint8, np.float32, pd.DataFrame, list])
def test_784_pixels_in_any_container(convert, rng):
    x = Product(factors=Bernoulli(theta=rng.beta(0.2, 0.5, 784))).sample(30, rng)
    model = Product.fit(convert(x), family=Bernoulli)
    expected = stats.bernoulli.logpmf(x, x.mean(axis=0)).sum(axis=1)
    assert_allclose(model.log_prob(convert(x)), expected)


def test_product_of_different_families(rng):
    truth = Product(
        factors=[
            Bernoulli(theta=0.3),
            Categorical(theta=[0.1, 0.6, 0.3]),
            Gaussian(mean=5, variance=4),
        ]
    )
    x = truth.sample(5000, rng)
    expected = (
        stats.bernoulli.logpmf(x[:, 0], 0.3)
        + np.log([0.1, 0.6, 0.3])[x[:, 1].astype(int)]
        + stats.norm.logpdf(x[:, 2], 5, 2)
    )
    assert_allclose(truth.log_prob(x), expected)
    assert_allclose(np.corrcoef(x.T), np.eye(3), atol=0.05)
    weights = rng.random(5000)
    coin, die, bell = Product.fit(x, weights, family=[Bernoulli, Categorical, Gaussian]).factors
    means = [coin.theta, die.theta @ [0, 1, 2], bell.mean]
    assert_allclose(means, np.average(x, axis=0, weights=weights))


def test_parameters_cannot_be_changed():
    theta = np.array([0.5, 0.5])
    models = [Bernoulli(theta=theta), Categorical(theta=theta), Multinomial(trials=2, theta=theta)]
    theta[0] = 0
    for model in models:
        assert model.theta[0] == 0.5
        with pytest.raises(ValueError, match="read-only"):
            model.theta[0] = 0
        with pytest.raises(AttributeError):
            model.theta = theta


COIN, PIXELS = Bernoulli(theta=0.5), Bernoulli(theta=[0.5, 0.5])
DIE, PAIR = Categorical(theta=[0.5, 0.5]), Multinomial(trials=2, theta=[0.5, 0.5])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Bernoulli(theta=1.2), "between 0 and 1"),
        (lambda: Bernoulli(theta=np.nan), "NaN"),
        (lambda: Bernoulli(theta=[[0.5]]), "1-D"),
        (lambda: Bernoulli.fit([]), "no examples"),
        (lambda: Bernoulli.fit(1), "shape"),
        (lambda: Bernoulli.fit(np.array([0, 255], dtype=np.uint8)), "Binarise"),
        (lambda: COIN.log_prob(np.array([0, np.nan])), "NaN"),
        (lambda: Bernoulli.fit([0.5]), "only 0 and 1"),
        (lambda: COIN.quantile(-0.1), "between 0 and 1"),
        (lambda: PIXELS.log_prob([[1], [0]]), "columns"),
        (lambda: Categorical(theta=[1, 2]), "from_weights"),
        (lambda: Categorical(theta=[]), "sum to 1"),
        (lambda: Categorical(theta=[-1, 2]), "non-negative"),
        (lambda: Categorical.from_weights([0, 0]), "not all zero"),
        (lambda: Categorical.from_log_weights([-np.inf]), "finite"),
        (lambda: Categorical.from_log_weights([0, np.inf]), "no .inf"),
        (lambda: Categorical.fit([0, 3], k=3), "larger k"),
        (lambda: Categorical.fit([[0, 1]]), "shape"),
        (lambda: Categorical.fit([-1]), "whole numbers"),
        (lambda: Categorical.fit([0.5]), "whole numbers"),
        (lambda: DIE.log_prob(np.array([np.nan])), "NaN"),
        (lambda: Multinomial(trials=2.5, theta=[1]), "whole number"),
        (lambda: Multinomial.fit([[1, 1], [1, 2]]), "adds up to 3"),
        (lambda: Multinomial.fit([[0, 0]]), "MLE does not exist"),
        (lambda: PAIR.log_prob([1, 1, 0]), "2 columns"),
        (lambda: Product(factors=[]), "each column"),
        (lambda: Product(factors=[PAIR]), "each column"),
        (lambda: Product(factors=[Bernoulli]), "each column"),
        (lambda: Product(factors=PIXELS).log_prob([1, 0, 1]), "2 columns"),
        (lambda: Product.fit([[1, 0]], family=[Bernoulli]), "family lists 1"),
        (lambda: Product.fit([[1, 0.5]], family=Categorical), "Column 1"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("model", [COIN, DIE, PAIR, Product(factors=[DIE, DIE])])
def test_a_seed_stands_for_its_generator(model, rng):
    assert_array_equal(model.sample(50, 0), model.sample(50, rng))


@pytest.mark.parametrize("weighted", [False, True])
def test_a_product_of_gaussians_matches_its_separate_columns(weighted):
    rng = np.random.default_rng(0)
    x = rng.normal([1e9, 0, -3], [1, 1e-6, 1e5], (200, 3))
    weights = rng.random(200) if weighted else None
    product = Product.fit(x, weights, family=Gaussian)
    for factor, column in zip(product.factors, x.T, strict=True):
        alone = Gaussian.fit(column, weights)
        np.testing.assert_allclose([factor.mean, factor.std], [alone.mean, alone.std], 1e-12)
    means, stds = np.transpose([(f.mean, f.std) for f in product.factors])
    expected = stats.norm.logpdf(x, means, stds).sum(axis=1)
    np.testing.assert_allclose(product.log_prob(x), expected, 1e-12)
    np.testing.assert_allclose(product.log_prob(x[0]), expected[0], 1e-12, strict=True)
    stream = np.random.default_rng(1)
    columns = [factor.sample(4, stream) for factor in product.factors]
    np.testing.assert_array_equal(product.sample(4, 1), np.transpose(columns))


def test_a_product_of_gaussians_names_its_constant_column():
    with pytest.raises(ValueError, match="Column 1: The MLE does not exist"):
        Product.fit([[1, 0.1], [2, 0.1], [4, 0.1]], family=Gaussian)
