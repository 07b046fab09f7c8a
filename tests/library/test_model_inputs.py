import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import metrics
from sklearn.feature_extraction.text import CountVectorizer

from probbook import models
from probbook._labels import encode_labels

FOR_TEXT = [
    models.LogisticRegression,
    models.SoftmaxRegression,
    models.BernoulliNB,
    models.MultinomialNB,
]
CLASSIFIERS = [*FOR_TEXT, models.GaussianNB, models.GaussianDiscriminant]
X = np.array([[3, 0], [4, 0], [6, 0], [0, 5], [0, 4], [0, 7]])
Y = np.array([0, 0, 0, 1, 1, 1])


@pytest.mark.parametrize("model", CLASSIFIERS)
@pytest.mark.parametrize(
    "names", [("b", "a"), (1, -1), (True, False), (2.5, 0.5), (5, 2), (10**9, 0)]
)
def test_any_labels_and_containers(model, names):
    y = [names[code] for code in Y]
    for features, labels in [(X.tolist(), y), (pd.DataFrame(X), pd.Series(y, dtype="category"))]:
        fitted = model().fit(features, labels)
        assert fitted.classes_.tolist() == sorted(names)
        assert fitted.predict(features).tolist() == y
        assert fitted.score(features, labels) == 1


@pytest.mark.parametrize("model", CLASSIFIERS)
def test_log_loss(model):
    y = [0, 1, 0, 1, 0, 1]
    fitted = model().fit(X, y)
    assert_allclose(fitted.log_loss(X, y), metrics.log_loss(y, fitted.predict_proba(X)))
    with pytest.raises(ValueError, match="outside"):
        fitted.log_loss(X, Y + 1)


@pytest.mark.parametrize(
    "model", [*CLASSIFIERS, models.LinearRegression, models.MixtureOfRegressions]
)
def test_bad_input_is_named(model):
    for features, labels, message in [
        (X[:, 0], Y, "reshape"),
        (X * np.nan, Y, "NaN"),
        (X, Y[1:], "each of the 6 rows"),
        (X[:0], Y[:0], "at least one"),
        (X, [0, 1, 0, 1, 0, np.nan], "missing"),
    ]:
        with pytest.raises(ValueError, match=message):
            model().fit(features, labels)
    with pytest.raises(ValueError, match="not fitted"):
        model().predict(X)


@pytest.mark.parametrize("odd", [None, np.nan, pd.NA, 3])
def test_missing_or_mixed_labels_among_strings(odd):
    with pytest.raises(ValueError, match="missing labels"):
        models.GaussianNB().fit(X, [*"aabbb", odd])


def test_other_columns_are_refused():
    table = pd.DataFrame(X, columns=["a", "b"])
    fitted = models.GaussianNB().fit(table, Y)
    with pytest.raises(ValueError, match="in that order"):
        fitted.predict(table[["b", "a"]])
    with pytest.raises(ValueError, match="expecting 2"):
        fitted.predict(X[:, :1])
    with pytest.raises(ValueError, match="toarray"):
        fitted.predict(sparse.csr_array(X))


@pytest.mark.parametrize("model", [*FOR_TEXT, models.LinearRegression])
def test_sparse_input_stays_sparse_and_unchanged(model):
    words = sparse.random_array((2000, 20_000), density=5e-4, rng=0, format="csr")
    before = words.copy()
    tracemalloc.start()
    model().fit(words, np.arange(2000) % 2).predict(words)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 16e6  # a dense copy would take 320 MB
    assert (words != before).nnz == 0


@given(st.lists(st.text("abÉ1_ ,'", max_size=25), min_size=1, max_size=5), st.integers(1, 2))
def test_bag_of_words_agrees_with_scikit_learn(texts, least):
    texts = [*texts, "ab ba", "ab"]
    ours, theirs = models.BagOfWords(min_documents=least), CountVectorizer(min_df=least)
    assert (ours.fit_transform(texts) != theirs.fit_transform(texts)).nnz == 0
    assert ours.words_.tolist() == theirs.get_feature_names_out().tolist()


def test_unseen_words_leave_the_prior():
    bag = models.BagOfWords()
    fitted = models.MultinomialNB().fit(bag.fit_transform(["aa", "aa bb", "cc"]), [0, 0, 1])
    assert_allclose(fitted.predict_proba(bag.transform(["zz", ""])), [[2 / 3, 1 / 3]] * 2)


@pytest.mark.parametrize(
    ("texts", "message"), [("one", "list"), ([None], "strings"), (["a"], "No word")]
)
def test_bad_documents(texts, message):
    with pytest.raises(ValueError, match=message):
        models.BagOfWords().fit(texts)


@pytest.mark.parametrize("n", [5, 3000])
@pytest.mark.parametrize("kind", [bool, np.uint8, int, float, str, object])
def test_labels_are_numbered_as_numpy_numbers_them(kind, n):
    labels = np.random.default_rng(0).choice([0, 2, 3], n).astype(kind)
    distinct, codes = encode_labels(labels, "y")
    expected, positions = np.unique(labels, return_inverse=True)
    np.testing.assert_array_equal(distinct, expected, strict=True)
    np.testing.assert_array_equal(codes, positions, strict=True)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("bad, message", [(np.nan, "NaN"), (np.inf, "infinity")])
@pytest.mark.parametrize(
    "model",
    [
        *(kind() for kind in [*CLASSIFIERS, models.LinearRegression]),
        models.GaussianDiscriminant(shared_covariance=False),
        models.MixtureOfRegressions(n_components=1, n_starts=1),
    ],
    ids=repr,
)
def test_no_prediction_hides_a_bad_feature(model, bad, message):
    """The last column is all zeros in training, so its weight may be exactly 0."""
    features = np.c_[np.random.default_rng(0).poisson(3, (40, 2)), np.zeros(40)]
    y = np.arange(40) % 2
    model.fit(features, y)
    calls = [getattr(model, name) for name in dir(model) if name.startswith("predict")]
    calls.append(lambda rows: model.score(rows, y))
    containers = [np.array, pd.DataFrame, *[sparse.csr_array] * (type(model) in FOR_TEXT)]
    for column in range(3):
        spoilt = features.copy()
        spoilt[7, column] = bad
        for call in calls:
            for container in containers:
                with pytest.raises(ValueError, match=message):
                    call(container(spoilt))
