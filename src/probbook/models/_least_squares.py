"""Least squares with an intercept, by the quickest route that keeps its digits."""

import warnings
from functools import partial

import numpy as np
from scipy import sparse
from scipy.linalg import cho_solve, lapack
from scipy.sparse.linalg import LinearOperator, lsqr

from probbook._arrays import Array
from probbook.models._inputs import Matrix
from probbook.models._matrices import remove_offsets, sums_of_squares
from probbook.models.base import ConvergenceWarning

_WEAK = (
    1e-8  # an eigenvalue below this share of the largest spoils the normal equations
)


def _spreads(centred_squares: Array) -> Array:
    """Return each column's length, or infinity to give a constant one no weight."""
    return np.sqrt(np.where(centred_squares > 0, centred_squares, np.inf))


def _dense(X: Array, means: Array, y: Array) -> Array:
    """Solve the normal equations if they are well conditioned, else use the SVD."""
    scatter = X.T @ X
    scatter -= np.outer(len(y) * means, means)
    spreads = _spreads(scatter.diagonal())
    varies = np.isfinite(spreads)
    scatter /= spreads
    scatter /= spreads[:, None]
    np.fill_diagonal(scatter, 1)  # these are now correlations
    upper, failed = lapack.dpotrf(scatter.T)
    # This estimates the ratio of the smallest eigenvalue to the largest.
    ratio = 0 if failed else lapack.dpocon(upper, np.linalg.norm(scatter, 1))[0]
    if ratio > _WEAK:
        inverse_times = partial(cho_solve, (upper, False), check_finite=False)
    else:
        values, vectors = np.linalg.eigh(scatter)
        weak = values < _WEAK * values[-1]
        # Exactly redundant directions are dropped. Nearly redundant ones need the SVD.
        directions = vectors[:, weak] / spreads[:, None]
        lengths = np.linalg.norm(X @ directions - means @ directions, axis=0)
        if lengths.max(initial=0) > 1e-12 * np.sqrt(values[-1]):
            weights = np.zeros(len(means))
            standardised = (X[:, varies] - means[varies]) / spreads[varies]
            weights[varies] = np.linalg.lstsq(standardised, y)[0] / spreads[varies]
            return weights
        inverse_times = partial(_divide_along, vectors[:, ~weak], values[~weak])

    def solve(targets: Array) -> Array:
        return inverse_times((targets - targets.mean()) @ X / spreads) / spreads

    weights = solve(y)
    if ratio < 1e-2:  # fitting the residuals restores lost digits
        weights += solve(y - X @ weights)
    return weights


def _divide_along(vectors: Array, values: Array, moments: Array) -> Array:
    return vectors @ (moments @ vectors / values)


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
            stacklevel=4,
        )
    return solution / spreads


def least_squares(X: Matrix, y: Array) -> tuple[Array, float, Array]:
    """Return the weights, the intercept and the residuals."""
    X, origin = remove_offsets(X)
    means, centred_y = np.ones(len(y)) @ X / len(y), y - y.mean()
    weights = (_sparse if sparse.issparse(X) else _dense)(X, means, centred_y)
    residuals = centred_y - X @ weights + means @ weights
    return weights, float(y.mean() - (origin + means) @ weights), residuals
