import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from probbook.distributions import MarkovChain


@given(st.integers(0, 10_000), st.integers(1, 4), st.integers(1, 4))
def test_a_chain_agrees_with_a_list_of_all_its_sequences(seed, k, length):
    initial, *rows = np.random.default_rng(seed).dirichlet(np.ones(k), k + 1)
    chain = MarkovChain(initial=initial, transition=rows)
    paths = np.array(list(itertools.product(range(k), repeat=length)))
    listed = [
        initial[path[0]] * math.prod(rows[a][b] for a, b in itertools.pairwise(path))
        for path in paths
    ]
    assert_allclose(np.exp(chain.log_prob(paths)), listed)
    assert_allclose(np.exp(chain.log_prob(paths[-1])), listed[-1])
    assert_allclose(chain.after(length - 1), np.bincount(paths[:, -1], listed))
    values, vectors = np.linalg.eig(np.transpose(rows))
    leading = vectors[:, values.real.argmax()].real
    assert_allclose(chain.stationary, leading / leading.sum())


def test_a_periodic_chain_has_a_stationary_distribution_that_it_never_reaches():
    chain = MarkovChain(initial=[1, 0], transition=[[0, 1], [1, 0]])
    assert_allclose(chain.stationary, [0.5, 0.5])
    assert_allclose(chain.after(1001), [0, 1])
    assert chain.log_prob([0, 0]) == chain.log_prob([1, 0]) == -np.inf


def test_a_sequence_with_an_unknown_state_is_impossible():
    chain = MarkovChain(initial=[0.5, 0.5], transition=np.full((2, 2), 0.5))
    x = [[0, 1], [0, 2], [-1, 0], [0.5, 1], [1, np.inf]]
    assert_allclose(chain.log_prob(x), [np.log(0.25), *[-np.inf] * 4])


def test_a_trap_takes_all_the_probability():
    chain = MarkovChain(initial=[1, 0], transition=[[0.9, 0.1], [0, 1]])
    assert_allclose(chain.stationary, [0, 1], atol=1e-12)
    assert chain.stationary.min() >= 0


@pytest.mark.parametrize(
    "transition, use, message",
    [
        ([[0.8, 0.6], [0.2, 0.4]], repr, "Each row"),
        ([[1.0]], repr, "shape"),
        (np.eye(2), lambda chain: chain.stationary, "more than one"),
        (np.eye(2), lambda chain: chain.log_prob([]), "at least 1"),
        (np.eye(2), lambda chain: chain.after(-1), "steps"),
    ],
)
def test_bad_input_is_named(transition, use, message):
    with pytest.raises(ValueError, match=message):
        use(MarkovChain(initial=[0.5, 0.5], transition=transition))


@pytest.mark.parametrize("steps", [10**3, 10**12, 10**18, 10**30])
def test_a_far_forecast_is_the_stationary_distribution(steps):
    chain = MarkovChain(initial=[1, 0], transition=[[0.9, 0.1], [0.3, 0.7]])
    assert_allclose(chain.after(steps), [0.75, 0.25], rtol=1e-12)


@pytest.mark.parametrize("rare", [1e-7, 1e-13, 1e-30])
def test_a_chain_that_seldom_moves_keeps_its_digits(rare):
    chain = MarkovChain(initial=[1, 0], transition=[[1 - rare, rare], [3 * rare, 1 - 3 * rare]])
    assert_allclose(chain.stationary, [0.75, 0.25], rtol=1e-12)
