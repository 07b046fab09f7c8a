"""Matrix operations that work alike on dense and sparse matrices."""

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


def one_hot(codes: Codes, k: int) -> Array:
    """Return an (n, k) matrix with a 1 in each row, in the column of its class."""
    return (np.arange(k)[:, None] == codes).T.astype(float)


def linear_scores(X: Matrix, weights: Array, intercepts: Array | float) -> Array:
    """Return X Wᵀ + b, stored by column: NumPy then sums over classes far faster."""
    scores = np.asfortranarray((weights @ X.T).T)
    scores += intercepts
    return scores


def scores_against_first(X: Matrix, weights: Array, intercepts: Array) -> Array:
    """Return a score of 0 for the first class, and `linear_scores` for the others."""
    scores = np.zeros((len(weights) + 1, X.shape[0]))
    np.add(weights @ X.T, intercepts[:, None], out=scores[1:])
    return scores.T


def with_ones(X: Matrix) -> Matrix:
    """Return `X` with a last column of ones, whose weight is the intercept."""
    ones = np.ones((X.shape[0], 1))
    if sparse.issparse(X):
        return sparse.hstack([X, sparse.csr_array(ones)], format="csr")
    return np.concatenate([X, ones], 1, np.empty((len(X), X.shape[1] + 1), order="F"))
