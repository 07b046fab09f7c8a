"""Least squares with an intercept, on standardised columns."""

import warnings

import numpy as np
from scipy import sparse
from scipy.linalg import lapack
from scipy.sparse.linalg import LinearOperator, lsqr

from probbook._arrays import Array
from probbook.models._inputs import Matrix
from probbook.models._matrices import remove_offsets, sums_of_squares
from probbook.models.base import ConvergenceWarning


def _spreads(centred_squares: Array) -> Array:
    """Return each column's length, or infinity to give a constant one no weight."""
    return np.sqrt(np.where(centred_squares > 0, centred_squares, np.inf))


def _dense(X: Array, means: Array, y: Array) -> Array:
    """Solve the normal equations if they are well conditioned, else use the SVD."""
    scatter = X.T @ X - np.outer(len(y) * means, means)
    spreads = _spreads(scatter.diagonal())
    correlations = scatter / spreads / spreads[:, None]
    np.fill_diagonal(correlations, 1)
    upper, failed = lapack.dpotrf(correlations.T)
    # dpocon estimates the ratio of the smallest eigenvalue to the largest.
    ratio = 0 if failed else lapack.dpocon(upper, np.linalg.norm(correlations, 1))[0]
    if ratio < 1e-8:
        return np.linalg.lstsq((X - means) / spreads, y, 1e-12)[0] / spreads

    def solve(targets: Array) -> Array:
        moments = (targets - targets.mean()) @ X / spreads
        return lapack.dpotrs(upper, moments)[0] / spreads

    weights = solve(y)
    # If the columns are strongly correlated, fitting the residuals restores digits.
    return weights + solve(y - X @ weights) if ratio < 1e-2 else weights


def _sparse(X: Matrix, means: Array, y: Array) -> Array:
    """Iterate on the standardised matrix without forming it: it would be dense."""
    spreads, transposed = _spreads(sums_of_squares(X) - len(y) * means**2), X.T
    standardised = LinearOperator(
        X.shape,
        matvec=lambda v: X @ (v / spreads) - means @ (v / spreads),
        rmatvec=lambda r: transposed @ (r - r.mean()) / spreads,
        dtype=float,
    )
    limit = 100 + 10 * min(X.shape)
    solution, reason = lsqr(standardised, y, atol=1e-10, btol=1e-10, iter_lim=limit)[:2]
    if reason in (3, 6, 7):  # too ill-conditioned, or out of iterations
        warnings.warn(
            "Sparse least squares has not converged. Drop nearly redundant columns, "
            "or pass X.toarray().",
            ConvergenceWarning,
            stacklevel=5,
        )
    return solution / spreads


def least_squares(X: Matrix, y: Array) -> tuple[Array, float, Array]:
    """Return the weights, the intercept and the residuals."""
    X, origin = remove_offsets(X)
    means, centred_y = np.ones(len(y)) @ X / len(y), y - y.mean()
    weights = (_sparse if sparse.issparse(X) else _dense)(X, means, centred_y)
    residuals = centred_y - X @ weights + means @ weights
    return weights, float(y.mean() - (origin + means) @ weights), residuals
