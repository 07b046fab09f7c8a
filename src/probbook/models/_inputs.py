"""Check the features and targets that a model is given."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from probbook._arrays import Array, as_array, as_numeric, as_real, as_unmasked

Matrix: TypeAlias = Any  # a 2-D float array, or a SciPy CSR array


def as_matrix(X: Any) -> Matrix:
    """Return `X` as floats, which may not be `finite`. A sparse one stays sparse."""
    is_sparse = sparse.issparse(X)
    matrix = X if is_sparse else np.asarray(as_numeric(X, "X"), float)
    if matrix.ndim != 2:
        raise ValueError(
            f"X must have one row per example, but has shape {matrix.shape}. "
            "Reshape your data: X.reshape(-1, 1) for one feature, or X.reshape(1, -1) "
            "for one example."
        )
    if not is_sparse:
        return matrix
    rows = X.tocsr()
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    return with_values(rows, np.asarray(as_numeric(rows.data, "X"), float))


def finite(X: Matrix) -> Matrix:
    """Return `X`, unless it holds NaN or an infinity."""
    as_real(X if isinstance(X, np.ndarray) else X.data, "X", infinite=False)
    return X


def with_values(X: Matrix, values: Array) -> Matrix:
    """Return a sparse matrix with the pattern of `X` and other stored values."""
    return sparse.csr_array((values, X.indices, X.indptr), shape=X.shape)


def _one_per_row(y: NDArray[Any], n: int) -> NDArray[Any]:
    if y.shape not in [(n,), (n, 1)]:
        raise ValueError(
            f"y must have one entry for each of the {n} rows of X, "
            f"but has shape {y.shape}."
        )
    return y.ravel()


def as_targets(y: ArrayLike, n: int, *, infinite: bool = False) -> Array:
    """Return `n` real targets."""
    return _one_per_row(as_array(y, "y", infinite=infinite), n)


def as_labels(y: ArrayLike, n: int) -> NDArray[Any]:
    """Return `n` class labels, of any type."""
    labels = _one_per_row(as_unmasked(y, "y"), n)
    if labels.dtype.kind == "f" and np.isinf(labels).any():
        raise ValueError("y contains an infinity. Pass class labels.")
    if labels.dtype.kind == "U" and isinstance(y, list | tuple):
        # NumPy would quietly turn a NaN or a number among strings into a string.
        given = np.asarray(y, dtype=object).ravel()
        if not all(issubclass(kind, str) for kind in set(map(type, given))):
            return given
    return labels
