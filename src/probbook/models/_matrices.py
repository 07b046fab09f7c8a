"""Column statistics that work alike on dense and sparse matrices."""

import numpy as np
from scipy import sparse

from probbook._arrays import Array
from probbook._labels import Codes
from probbook.models._inputs import Matrix, with_values


def remove_offsets(X: Matrix) -> tuple[Matrix, Array]:
    """Return `X - origin` and `origin`, which is 0 for columns already near zero.

    Sums of squares lose their digits when a column, such as a timestamp, lies far from
    zero. Subtracting one of its own values cures that, and turns a constant column into
    exact zeros. Most data has no such column, and is not copied.
    """
    n, d = X.shape
    if sparse.issparse(X):
        origin, first = np.zeros(d), slice(0, X.indptr[1])
        origin[X.indices[first]] = X.data[first]
        if np.diff(X.indptr).min() < 1:
            return X, np.zeros(d)
        origin[np.bincount(X.indices, minlength=d) < n] = 0  # zeros must stay zeros
        if origin.any():
            X = with_values(X, X.data - origin[X.indices])
        return X, origin
    sample = X[:: max(1, n // 64)]
    low, high = sample.min(axis=0), sample.max(axis=0)
    origin = np.where(np.abs(low) > 2 * (high - low), low, 0.0)
    return (X - origin if origin.any() else X), origin


def sums_of_squares(X: Matrix) -> Array:
    """Return the sum of the squares in each column."""
    if sparse.issparse(X):
        return np.ones(X.shape[0]) @ with_values(X, X.data**2)
    return np.einsum("ij,ij->j", X, X)


def class_sums(X: Matrix, codes: Codes, k: int) -> Array:
    """Add up the rows of each class, in one pass. The result has shape (k, d)."""
    n, d = X.shape
    if sparse.issparse(X):
        rows = np.repeat(codes.astype(X.indices.dtype), np.diff(X.indptr))
        return sparse.coo_array((X.data, (rows, X.indices)), shape=(k, d)).toarray()
    if k * n < 10_000 or not X.flags.c_contiguous:
        return (codes == np.arange(k)[:, None]) @ X
    return sparse.csc_array((np.ones(n), codes, np.arange(n + 1)), shape=(k, n)) @ X


def linear_scores(X: Matrix, weights: Array, intercepts: Array | float) -> Array:
    """Return `X @ weights.T + intercepts`, stored column by column.

    NumPy reduces over a few classes many times faster in that layout.
    """
    if len(weights) == 2 and not weights[0].any():  # two classes, one the reference
        scores = np.empty((X.shape[0], 2), order="F")
        scores[:, 0], second = intercepts + np.zeros(2)
        np.add(X @ weights[1], second, out=scores[:, 1])
        return scores
    dense = isinstance(X, np.ndarray)
    scores = (weights @ X.T).T if dense else np.asfortranarray(X @ weights.T)
    scores += intercepts
    return scores
