"""Turn real scores into probabilities, without overflow."""

import numpy as np
from numpy.typing import ArrayLike

from probbook._arrays import Array, as_unmasked


def log_sigmoid(scores: ArrayLike) -> Array:
    """Return log(1 / (1 + exp(-z))) for each score z.

    >>> from probbook.models import log_sigmoid
    >>> log_sigmoid([-1000, 0]).round(3).tolist()
    [-1000.0, -0.693]
    """
    z = as_unmasked(scores, "scores", float)
    return np.minimum(z, 0) - np.log1p(np.exp(-np.abs(z)))


def sigmoid(scores: ArrayLike) -> Array:
    """Return 1 / (1 + exp(-z)) for each score z.

    >>> from probbook.models import sigmoid
    >>> sigmoid([-1000, 0, 1000]).tolist()
    [0.0, 0.5, 1.0]
    """
    return np.exp(log_sigmoid(scores))


def log_sum_exp(scores: ArrayLike) -> Array:
    """Return log(sum(exp(z))) over the last axis.

    >>> from probbook.models import log_sum_exp
    >>> log_sum_exp([[1000, 1000]]).round(3).tolist()
    [1000.693]
    """
    z = as_unmasked(scores, "scores", float)
    m = z.max(axis=-1)
    m = np.where(np.isinf(m), 0, m)  # an infinite answer needs no shift
    with np.errstate(divide="ignore", over="ignore"):
        return m + np.log(np.exp(z - m[..., None]).sum(axis=-1))


def log_softmax(scores: ArrayLike) -> Array:
    """Return the logarithm of `softmax(scores)`, even where that underflows.

    >>> from probbook.models import log_softmax
    >>> log_softmax([0, -1000]).tolist()
    [0.0, -1000.0]
    """
    z = as_unmasked(scores, "scores", float)
    shifted = z - z.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def softmax(scores: ArrayLike) -> Array:
    """Return exp(z) / sum(exp(z)) over the last axis.

    >>> from probbook.models import softmax
    >>> softmax([1000, 1000, 0]).tolist()
    [0.5, 0.5, 0.0]
    """
    z = as_unmasked(scores, "scores", float)
    weights = np.exp(z - z.max(axis=-1, keepdims=True))
    weights /= weights.sum(axis=-1, keepdims=True)
    return weights
