"""Beam search against enumeration, and top-k against torch."""

import itertools

import numpy as np
import pytest
import torch

from probbook.decoding import beam_search, top_k

seeds = pytest.mark.parametrize("seed", range(10))


def random_model(seed):
    return lambda tokens: np.log(
        np.random.default_rng([seed, len(tokens), *tokens]).dirichlet([1, 2, 2])
    )


@seeds
def test_a_wide_beam_ranks_every_outcome(seed):
    model = random_model(seed)
    paths = itertools.product(range(3), repeat=4)
    outcomes = {path[: path.index(0) + 1] if 0 in path else path for path in paths}
    scores = {y: sum(model(y[:t])[y[t]] for t in range(len(y))) for y in outcomes}
    beam = beam_search(model, end=0, width=100, limit=4)
    assert [tokens for tokens, _ in beam] == sorted(scores, key=scores.get, reverse=True)
    assert dict(beam) == pytest.approx(scores)
    narrow = beam_search(model, end=0, width=3, limit=4)
    assert dict(narrow) == pytest.approx({tokens: scores[tokens] for tokens, _ in narrow})
    assert len(narrow) == 3


@seeds
def test_a_width_of_one_is_greedy(seed):
    model, greedy = random_model(seed), ()
    while len(greedy) < 6 and 0 not in greedy:
        greedy += (model(greedy).argmax(),)
    assert beam_search(model, end=0, width=1, limit=6)[0].tokens == greedy


def test_an_impossible_token_is_never_written():
    beam = beam_search(lambda tokens: [-np.inf, 0.0], end=0, width=5, limit=3)
    assert beam == [((1, 1, 1), 0.0)]


@seeds
def test_top_k_agrees_with_torch(seed):
    rng = np.random.default_rng(seed)
    logits, k = torch.tensor(rng.normal(size=7)), int(rng.integers(1, 8))
    kept = logits.topk(k)
    expected = torch.zeros_like(logits).scatter(0, kept.indices, kept.values.softmax(0))
    assert top_k(logits.softmax(0).numpy(), k) == pytest.approx(expected.numpy())


def test_top_k_keeps_ties_and_allows_a_large_k():
    assert top_k([0.4, 0.2, 0.4], 1) == pytest.approx([0.5, 0, 0.5])
    assert top_k([0.4, 0.6], 9) == pytest.approx([0.4, 0.6])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: top_k([1.5, -0.3], 1), "softmax"),
        (lambda: top_k([0.5, 0.5], 0), "k must be at least 1"),
        (lambda: beam_search(lambda _: [0.5, 0.5], end=0, width=1, limit=2), "logarithms"),
        (lambda: beam_search(lambda _: [-1, -1], end=2, width=1, limit=2), "end must be below"),
        (lambda: beam_search(lambda _: [-1, -1], end=0, width=0, limit=2), "width"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
