"""Measure uncertainty, and the cost of a wrong model, in nats.

Each distribution is an array of probabilities that sum to 1: a vector, or a whole joint
table. Divide a result by log 2 to get bits.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import xlogy

from probbook._arrays import Array, as_array
from probbook._columns import check_columns, column_labels
from probbook.distributions._discrete import as_simplex


def entropy(p: ArrayLike) -> float:
    """Return H(p), the expected surprise of a draw from `p`.

    >>> from probbook.information import entropy
    >>> round(entropy([0.5, 0.25, 0.25]), 4)
    1.0397
    """
    p = _as_table(p, "p")
    return float(np.sum(-xlogy(p, p)))  # xlogy(0, 0) is 0


def cross_entropy(p: ArrayLike, q: ArrayLike) -> float:
    """Return H(p, q), the expected surprise of the model `q` at a draw from `p`.

    >>> from probbook.information import cross_entropy
    >>> round(cross_entropy([0.9, 0.1], [0.5, 0.5]), 4)
    0.6931
    """
    p, q = _as_pair(p, q)
    return float(np.sum(-xlogy(p, q)))


def kl_divergence(p: ArrayLike, q: ArrayLike) -> float:
    """Return KL(p || q). It is infinite if `q` rules out something that `p` allows.

    >>> from probbook.information import kl_divergence
    >>> round(kl_divergence([1, 0], [0.5, 0.5]), 4), kl_divergence([0.5, 0.5], [1, 0])
    (0.6931, inf)
    """
    divergence = cross_entropy(p, q) - entropy(p)
    return max(divergence, 0.0)  # rounding can leave it just below 0


def mutual_information(joint: ArrayLike) -> float:
    """Return I(X; Y) from a table of p(x, y), with a row for each x.

    >>> from probbook.information import mutual_information
    >>> round(mutual_information([[0.4, 0.1], [0.3, 0.2]]), 4)
    0.0242
    """
    joint = _as_table(joint, "joint", ndim=2)
    p_x, p_y = joint.sum(axis=1), joint.sum(axis=0)
    return max(entropy(p_x) + entropy(p_y) - entropy(joint), 0.0)


def _as_table(values: ArrayLike, name: str, ndim: int | None = None) -> Array:
    table = as_array(values, name, ndim)
    return as_simplex(table.ravel(), name).reshape(table.shape)


def _as_pair(p: ArrayLike, q: ArrayLike) -> tuple[Array, Array]:
    check_columns(q, column_labels(p), "q")
    check_columns(getattr(q, "T", None), column_labels(getattr(p, "T", None)), "q.T")
    p, q = _as_table(p, "p"), _as_table(q, "q")
    if p.shape != q.shape:
        raise ValueError(
            f"p and q must cover the same outcomes, but have shapes {p.shape} "
            f"and {q.shape}."
        )
    return p, q
