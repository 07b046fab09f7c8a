"""Choose what a next-token model writes: search for likely sequences, or cut the tail.

These work on NumPy arrays, so they serve any model that can score its next token.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from probbook._arrays import Array, as_array, as_count, as_index, normalise

Tokens = tuple[int, ...]


class Hypothesis(NamedTuple):
    """A sequence of tokens, and the logarithm of its probability."""

    tokens: Tokens
    log_prob: float


def beam_search(
    next_log_probs: Callable[[Tokens], ArrayLike], *, end: int, width: int, limit: int
) -> list[Hypothesis]:
    """Return up to `width` likely sequences of at most `limit` tokens, likeliest first.

    `next_log_probs(tokens)` gives the log-probability of each token that could follow.
    A sequence is finished by the token `end`, and then keeps its place in the beam
    until it is beaten. One that lacks `end` was cut off by the limit.

    >>> import numpy as np
    >>> from probbook.decoding import beam_search
    >>> table = {(): [0.1, 0.5, 0.4], (1,): [0.4, 0.3, 0.3], (2,): [0.9, 0.05, 0.05]}
    >>> def model(tokens):
    ...     return np.log(table[tokens])
    >>> [beam_search(model, end=0, width=w, limit=2)[0].tokens for w in (1, 2)]
    [(1, 0), (2, 0)]
    """
    width, limit = as_count(width, "width", 1), as_count(limit, "limit", 1)
    beam = [Hypothesis((), 0.0)]
    for _ in range(limit):
        candidates = []
        for tokens, log_prob in beam:
            if tokens and tokens[-1] == end:
                candidates.append(Hypothesis(tokens, log_prob))
                continue
            for token, step in _possible(next_log_probs(tokens), end):
                candidates.append(Hypothesis((*tokens, token), log_prob + step))
        beam = sorted(candidates, key=lambda each: -each.log_prob)[:width]
    return beam


def top_k(probs: ArrayLike, k: int) -> Array:
    """Return a distribution, given that the token is one of its `k` likeliest.

    `probs` has one entry for each token. Any token that ties for place `k` is kept.

    >>> from probbook.decoding import top_k
    >>> top_k([0.2, 0.6, 0.05, 0.15], k=2).round(3).tolist()
    [0.25, 0.75, 0.0, 0.0]
    """
    probs, k = _as_probs(probs), as_count(k, "k", 1)
    cut_off = np.sort(probs)[-k:].min()
    kept = np.where(probs >= cut_off, probs, 0)
    return kept / kept.sum()


def _as_probs(probs: ArrayLike) -> Array:
    probs = as_array(probs, "probs", 1)
    if np.any(probs < 0):
        raise ValueError(
            "probs has a negative entry. Take the softmax of logits first."
        )
    return normalise(probs)


def _possible(log_probs: ArrayLike, end: int) -> list[tuple[int, float]]:
    """Pair each token that can follow with its log-probability."""
    steps = as_array(log_probs, "The result of next_log_probs", 1, infinite=True)
    as_index(end, "end", len(steps))
    if not -np.inf < steps.max() <= 1e-6:
        raise ValueError(
            "next_log_probs must return logarithms of probabilities: none above 0, and "
            "not all -inf. Take the log-softmax of logits first."
        )
    return [
        (token, step) for token, step in enumerate(steps.tolist()) if step > -np.inf
    ]
