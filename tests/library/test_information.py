import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats
from sklearn.metrics import log_loss, mutual_info_score

from probbook.information import cross_entropy, entropy, kl_divergence, mutual_information

tables = arrays(np.int64, (3, 4), elements=st.integers(0, 30)).filter(np.any)


@given(tables, tables)
def test_entropies_match_scipy(first, second):
    p, q = first / first.sum(), second / second.sum()
    own, extra = stats.entropy(p.ravel()), stats.entropy(p.ravel(), q.ravel())
    assert entropy(p) == pytest.approx(own)
    assert kl_divergence(p, q) == pytest.approx(extra)
    assert cross_entropy(p, q) == pytest.approx(own + extra)
    assert kl_divergence(p, q) >= 0 == kl_divergence(p, p)


@given(tables)
def test_mutual_information_matches_scikit_learn(counts):
    expected = mutual_info_score(None, None, contingency=counts)
    assert mutual_information(counts / counts.sum()) == pytest.approx(expected)


def test_cross_entropy_of_the_frequencies_is_the_log_loss():
    labels, q = [0, 2, 2, 1, 2], [0.1, 0.3, 0.6]
    assert cross_entropy([0.2, 0.2, 0.6], q) == pytest.approx(log_loss(labels, [q] * 5))


def test_a_tiny_probability_does_not_make_the_information_infinite():
    assert mutual_information([[1, 0], [0, 1e-200]]) == pytest.approx(0)


def test_certainty_prints_as_zero():
    assert str(entropy([0, 1])) == "0.0"


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: entropy([3, 1]), "sum to 1"),
        (lambda: entropy([1.5, -0.5]), "non-negative"),
        (lambda: entropy([]), "sum to 1"),
        (lambda: entropy([0.5, np.nan]), "NaN"),
        (lambda: kl_divergence([0.5, 0.5], [1]), "same outcomes"),
        (lambda: cross_entropy([0.5, 0.5], [2, 2]), "q must"),
        (lambda: mutual_information([0.5, 0.5]), "2-D"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
