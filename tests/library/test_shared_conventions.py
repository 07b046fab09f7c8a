"""Every class treats masks, column labels, impossible values and copies alike."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from probbook import bayes, decoding, distributions, information, models, monte_carlo
from probbook.distributions import (
    Bernoulli,
    Beta,
    Categorical,
    Dirichlet,
    Gamma,
    Gaussian,
    JointTable,
    MarkovChain,
    Multinomial,
    MultivariateGaussian,
    Poisson,
    Product,
)

pytestmark = pytest.mark.filterwarnings("error")

BITS = np.array([[1, 0], [1, 1], [1, 0], [0, 0], [1, 1], [0, 1], [1, 0]] * 2)
REALS = np.random.default_rng(0).random(BITS.shape) + BITS
COUNTS = np.column_stack([BITS.sum(axis=1), 2 - BITS.sum(axis=1)])
SHARES = REALS / REALS.sum(axis=1, keepdims=True)
LABELS = np.arange(len(BITS)) % 2

ONE_COLUMN = [
    (Bernoulli.fit, BITS[:, 0]),
    (Categorical.fit, COUNTS[:, 0]),
    (Poisson.fit, COUNTS[:, 0]),
    (Beta.fit, SHARES[:, 0]),
    (Gamma.fit, REALS[:, 0]),
    (Gaussian.fit, REALS[:, 0]),
]
TWO_COLUMNS = [
    (Bernoulli.fit, BITS),
    (Multinomial.fit, COUNTS),
    (Dirichlet.fit, SHARES),
    (MultivariateGaussian.fit, REALS),
    (lambda x: Product.fit(x, family=Bernoulli), BITS),
    (lambda x: Product.fit(x, family=Gaussian), REALS),
    (lambda x: Product.fit(x, family=[Gamma, Gaussian]), REALS),
    (lambda x: models.GaussianNB().fit(x, LABELS), REALS),
    (lambda x: models.GaussianDiscriminant().fit(x, LABELS), REALS),
    (lambda x: models.BernoulliNB().fit(x, LABELS), BITS),
    (lambda x: models.MultinomialNB().fit(x, LABELS), COUNTS),
]
CHAIN = MarkovChain(initial=[0.5, 0.5], transition=[[0.8, 0.2], [0.6, 0.4]])
TABLE = JointTable.fit({"x": [0, 1, 1, 1], "word": ["a", "a", "b", "b"]})
MIXTURE = bayes.BetaMixture(alpha=[1, 2], beta=[2, 1], weights=[1, 1])


def frame(x):
    return pd.DataFrame(x, columns=["a", "b"])


def with_a_gap(x):
    masked = np.ma.array(x)
    masked[(0,) * masked.ndim] = np.ma.masked
    return masked


def test_every_distribution_is_covered_here():
    tested = {type(fit(x)).__name__ for fit, x in ONE_COLUMN + TWO_COLUMNS}
    classes = {name for name in distributions.__all__ if name[0].isupper()}
    assert tested | {"JointTable", "MarkovChain"} >= classes


@pytest.mark.parametrize(("fit", "x"), ONE_COLUMN + TWO_COLUMNS)
def test_masked_entries_are_missing_values(fit, x):
    for call in (fit, fit(x).log_prob):
        for gappy in (with_a_gap(x), list(with_a_gap(x))):
            with pytest.raises(ValueError, match="masked"):
                call(gappy)
    unmasked = np.ma.array(x, mask=False)
    assert_array_equal(fit(unmasked).log_prob(unmasked), fit(x).log_prob(x))


@pytest.mark.parametrize(
    "call",
    [
        lambda x: Gaussian.fit(REALS[:, 0], weights=x),
        lambda x: JointTable.fit({"x": x}),
        lambda x: TABLE.log_prob({"x": x}),
        lambda x: MultivariateGaussian.fit(REALS).marginal(x[:2]),
        lambda x: models.GaussianNB().fit(REALS, x),
        lambda x: models.LinearRegression().fit(REALS, x),
        lambda x: models.LogisticRegression().fit(REALS, LABELS).score(REALS, x),
        lambda x: models.BagOfWords().fit(x.astype(str)),
        lambda x: bayes.empirical_beta(x, trials=2),
        bayes.BetaBernoulli(prior=Beta(alpha=1, beta=1)).update,
        bayes.DirichletCategorical(prior=Dirichlet(alpha=[1, 1])).update,
        bayes.GammaPoisson(prior=Gamma(shape=1, rate=1)).update,
        bayes.GaussianMean(prior=Gaussian(mean=0, variance=1), noise_variance=1).update,
        lambda x: bayes.BayesianLinearRegression(prior=PAIR, noise_variance=1).update(REALS, x),
        lambda x: decoding.top_k(x, 1),
        CHAIN.log_prob,
        MIXTURE.log_prob,
        information.entropy,
        models.softmax,
        models.log_sum_exp,
        monte_carlo.estimate_expectation,
        monte_carlo.estimate_probability,
    ],
)
def test_masked_entries_are_refused_elsewhere_too(call):
    with pytest.raises(ValueError, match="masked"):
        call(with_a_gap(LABELS))


@pytest.mark.parametrize(("fit", "x"), TWO_COLUMNS)
def test_other_or_reordered_columns_are_refused(fit, x):
    named, expected = fit(frame(x)), fit(x).log_prob(x)
    for same in (frame(x), x, pd.DataFrame(x)):
        assert_allclose(named.log_prob(same), expected)
    for model in (named, copy.deepcopy(named)):
        for other in (frame(x)[["b", "a"]], frame(x).rename(columns={"a": "c"})):
            with pytest.raises(ValueError, match=r"Pass \['a', 'b'\], in that order"):
                model.log_prob(other)
    with pytest.raises(ValueError, match="in that order"):
        fit(pd.DataFrame(x)).log_prob(pd.DataFrame(x)[[1, 0]])


TRIPLE = frame(REALS).assign(c=SHARES[:, 0])
NAMED = MultivariateGaussian(mean=TRIPLE.mean(), covariance=TRIPLE.cov())
PAIR = NAMED.marginal([0, 1])
CENTRE = bayes.MultivariateGaussianMean(prior=PAIR, noise_covariance=np.eye(2))
LINE = bayes.BayesianLinearRegression(prior=PAIR, noise_variance=1)
PRIOR = Dirichlet(alpha=pd.Series({"a": 1, "b": 3}))
ROW = pd.Series({"a": 0.25, "b": 0.75})
SQUARE = pd.DataFrame([[0.8, 0.2], [0.6, 0.4]], index=ROW.index, columns=ROW.index)


@pytest.mark.parametrize(
    "call",
    [
        PAIR.log_prob,
        PAIR.mahalanobis,
        NAMED.condition([2], [0.5]).log_prob,
        lambda row: NAMED.condition([0, 1], row),
        lambda row: PAIR.affine(row.to_frame().T),
        lambda row: PAIR.marginal(row > 0.5),
        lambda row: MultivariateGaussian(mean=row, covariance=frame(REALS).cov()),
        lambda row: MultivariateGaussian.fit(frame(REALS), regularisation=row),
        lambda row: distributions.gaussian_from_precision(mean=row, precision=frame(np.eye(2))),
        lambda row: bayes.linear_gaussian_update(PAIR, row.to_frame().T, [[1]], [0]),
        lambda row: bayes.linear_gaussian_update(PAIR, SQUARE, np.eye(2), row),
        lambda row: CENTRE.update(row.to_frame().T),
        CENTRE.update(REALS).predictive.log_prob,
        lambda row: LINE.predictive(row.to_frame().T),
        LINE.update(REALS, LABELS).posterior.log_prob,
        Bernoulli(theta=ROW).cdf,
        Multinomial(trials=1, theta=ROW).log_prob,
        bayes.DirichletCategorical(prior=PRIOR).update([0]).posterior.log_prob,
        lambda row: bayes.DirichletCategorical(prior=PRIOR, counts=4 * row),
        lambda row: bayes.dirichlet_log_evidence(frame(COUNTS), row),
        lambda row: bayes.expected_costs(row, SQUARE),
        lambda row: information.kl_divergence(ROW, row),
        lambda row: MarkovChain(initial=row, transition=SQUARE),
    ],
)
def test_labels_are_checked_wherever_two_inputs_must_line_up(call):
    call(ROW)
    with pytest.raises(ValueError, match="in that order"):
        call(ROW[["b", "a"]])


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (Bernoulli(theta=0.3), stats.bernoulli(0.3).logpmf),
        (Categorical(theta=[0.2, 0.8]), stats.bernoulli(0.8).logpmf),
        (Poisson(rate=2), stats.poisson(2).logpmf),
        (Beta(alpha=1, beta=3), stats.beta(1, 3).logpdf),
        (Gamma(shape=2, rate=1), stats.gamma(2).logpdf),
        (Gaussian(mean=0, variance=1), stats.norm.logpdf),
        (MIXTURE, stats.uniform.logpdf),
    ],
)
def test_numbers_outside_the_support_have_probability_zero(ours, theirs):
    for x in (np.array([-1, 0, 0.5, 1, 2, 2.5, 1e30]), np.array([-1, 0, 1, 300]), 2):
        assert_allclose(ours.log_prob(x), theirs(x), atol=1e-15, strict=True)
        if hasattr(ours, "prob"):
            assert_allclose(ours.prob(x), np.exp(theirs(x)), strict=True)
    assert ours.log_prob([-np.inf, np.inf]).tolist() == [-np.inf, -np.inf]
    with pytest.raises(ValueError, match="NaN"):
        ours.log_prob(np.nan)


@pytest.mark.parametrize(
    ("model", "possible", "impossible"),
    [
        (Multinomial(trials=2, theta=[0.5, 0.5]), [1, 1], [[1, 0], [3, -1], [1.5, 0.5]]),
        (Multinomial(trials=2, theta=[1, 0]), [2, 0], [[1, 1]]),
        (Dirichlet(alpha=[1, 2]), [0, 1], [[0.5, 0.6], [-0.5, 1.5], [1, 0]]),
        (Product(factors=Bernoulli(theta=[0.5, 1])), [0, 1], [[2, 1], [0, 0]]),
        (Product(factors=[Poisson(rate=1), Beta(alpha=1, beta=1)]), [3, 1], [[0.5, 1], [1, 2]]),
        (Product.fit(REALS, family=Gaussian), [0, 0], []),
        (MultivariateGaussian.fit(REALS), [0, 0], []),
        (CHAIN, [0, 1], [[0, 2], [0.5, 1]]),
    ],
)
def test_rows_outside_the_support_have_probability_zero(model, possible, impossible):
    first, *rest = model.log_prob([possible, *impossible, [np.inf, 1], [np.inf, -np.inf]])
    assert np.isfinite(first)
    assert np.isneginf(rest).all()


def test_values_that_a_table_does_not_list():
    log_probs = TABLE.log_prob({"word": ["b", "c", "a"], "x": [1, 1, 7]})
    assert_allclose(np.exp(log_probs), [0.5, 0, 0])
    assert TABLE.probability(x=7, word="a") == 0
    for misspelt in [{"word": "A"}, {"x": "1"}, {"x": 7, "wrod": "a"}]:
        with pytest.raises(ValueError, match="Choose from"):
            TABLE.probability(**misspelt)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
@pytest.mark.parametrize(
    "original",
    [
        *(fit(x) for fit, x in TWO_COLUMNS[:4]),
        Categorical.from_log_weights([0, -1000]),
        CHAIN,
        TABLE,
        MIXTURE,
        CENTRE,
        LINE,
        bayes.DirichletCategorical(prior=PRIOR),
        bayes.empirical_dirichlet(COUNTS),
        bayes.empirical_beta([1, 5, 9], 10),
        bayes.hierarchical_beta([1, 5, 9], 10),
    ],
    ids=lambda original: type(original).__name__,
)
def test_copies_cannot_be_changed_either(original, duplicate):
    for model in (original, duplicate(original)):
        arrays = {k: v for k, v in vars(model).items() if isinstance(v, np.ndarray)}
        assert arrays
        for name, array in arrays.items():
            assert not array.flags.writeable
            assert_array_equal(array, getattr(original, name))
