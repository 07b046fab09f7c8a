"""Write a covariance as Σ = R Rᵀ, so that x = μ + R z for a standard Gaussian z.

R has one column for each dimension of the support. That number, the rank, is decided
on the correlation scale, so it does not depend on the units of any variable.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import blas, lapack, qr

from probbook._arrays import Array

Indices = NDArray[np.intp]

_EPS = float(np.finfo(np.float64).eps)
_FORGIVEN = 1e-8  # the asymmetry or indefiniteness in correlations put down to rounding


def negligible_share(d: int) -> float:
    """Return the share of a variance that rounding can explain, with `d` variables."""
    return 100 * d * _EPS


@dataclass(frozen=True, eq=False)
class Factor:
    """A root of shape (d, rank) whose `basis` rows form a lower-triangular matrix.

    The basis variables determine z, and through it the other variables. At full rank
    the root is the Cholesky factor.
    """

    root: Array
    basis: Indices

    @property
    def rank(self) -> int:
        return len(self.basis)

    @cached_property
    def log_determinant(self) -> float:
        """log det Σ, which is -inf if Σ is singular."""
        if self.rank < len(self.root):
            return -np.inf
        return 2 * float(np.log(self.root.diagonal()).sum())

    def solve(self, x: Array, mean: Array) -> tuple[Array, NDArray[np.bool_]]:
        """Return z for each row of `x`, and whether μ + R z gives that row back."""
        deviations = x - mean
        z = deviations[:, self.basis] @ self._inverse.T
        # Forgive the spread that the rank ignores, and the rounding of x and μ.
        ignored = np.sqrt(negligible_share(len(mean)) * (self.root**2).sum(axis=1))
        rounding = 8 * _EPS * (np.abs(x) + np.abs(mean))
        rounding += rounding[:, self.basis] @ np.abs(self.root @ self._inverse).T
        slack = rounding + ignored * (10 + np.linalg.norm(z, axis=1, keepdims=True))
        return z, (np.abs(deviations - z @ self.root.T) <= slack).all(axis=1)

    def split(self, observed: Indices) -> tuple["Factor", Array, Array]:
        """Rotate z so that the observed variables depend on its first entries alone.

        Return their factor, and the rotated root's columns for the entries that they
        fix and for the entries that they leave free.
        """
        rows = self.root[observed]
        unit_rows = rows * _reciprocal(np.linalg.norm(rows, axis=1))[:, None]
        rotation, upper, order = _pivoted_qr(unit_rows.T)
        rank = np.count_nonzero(upper.diagonal() ** 2 > negligible_share(len(rows)))
        fixed, free = np.hsplit(self.root @ rotation, [rank])
        return Factor(fixed[observed], order[:rank]), fixed, free

    @cached_property
    def _inverse(self) -> Array:
        lower = self.root[self.basis]
        return lapack.dtrtri(np.tril(lower).T)[0].T if self.rank else lower


def solve_lower(L: Array, b: Array) -> Array:
    """Return the z with L z = b for each row b, which it may overwrite."""
    columns = b.reshape(-1, len(L)).T
    return blas.dtrsm(1.0, L.T, columns, trans_a=1, overwrite_b=1).T.reshape(b.shape)


def squared_length(z: Array) -> Array:
    """Return zᵀz for each row. NaN can only come from an infinite x, so it is inf."""
    return np.fmin(np.einsum("...j,...j->...", z, z), np.inf)


def factorise(covariance: Array) -> Factor:
    """Return the factor of a square matrix, or say why it is not a covariance."""
    d, variances = len(covariance), covariance.diagonal()
    if variances.min() < 0:
        raise _not_semidefinite(f"variable {variances.argmin()} has variance < 0")
    constant = variances == 0
    if constant.any() and (covariance[constant].any() or covariance[:, constant].any()):
        raise _not_semidefinite("a variable with variance 0 covaries with another")
    std = np.sqrt(variances)
    per_std = _reciprocal(std)
    correlation = covariance * per_std * per_std[:, None]
    if (correlation - correlation.T).max() > _FORGIVEN:
        raise ValueError(
            "covariance must be symmetric. If rounding is to blame, pass (C + C.T) / 2."
        )
    upper, failed = lapack.dpotrf(correlation.T)  # Cholesky's factor, transposed
    # The rank is in doubt only if the least eigenvalue, which dpocon gauges, is tiny.
    if failed or lapack.dpocon(upper, 1.0)[0] < 1000 * negligible_share(d):
        # Pivoting takes the least explained variable next, which reveals the rank.
        lower, pivots, rank, _ = lapack.dpstrf(
            correlation, negligible_share(d), lower=True
        )
        if failed or rank < d:
            return _singular_factor(
                correlation, std, lower[:, : min(rank, d - 1)], pivots
            )
    return Factor(std[:, None] * upper.T, np.arange(d))


def _singular_factor(
    correlation: Array, std: Array, lower: Array, pivots: Indices
) -> Factor:
    order = pivots.astype(np.intp) - 1
    root = np.tril(lower)[order.argsort()]
    if np.abs(correlation - root @ root.T).max() > _FORGIVEN:
        raise _not_semidefinite("some combination of the variables has variance < 0")
    return Factor(std[:, None] * root, order[: root.shape[1]])


def covariance_from_root(root: Array, source_variances: Array) -> Array:
    """Return R Rᵀ, with exact zeros where the source variances have cancelled out."""
    floor = negligible_share(root.shape[1]) * source_variances
    root = root * ((root**2).sum(axis=1) > floor)[:, None]
    return root @ root.T


def _pivoted_qr(matrix: Array) -> tuple[Array, Array, Indices]:
    if matrix.size == 0:  # SciPy 1.13 refuses an empty matrix
        return np.eye(len(matrix)), matrix, np.arange(matrix.shape[1])
    return qr(matrix, pivoting=True, check_finite=False)


def _reciprocal(scales: Array) -> Array:
    return 1 / np.where(scales > 0, scales, np.inf)


def _not_semidefinite(reason: str) -> ValueError:
    return ValueError(
        f"covariance must be positive semi-definite, but {reason}. Check its entries, "
        "or, if rounding is to blame, add a little to its diagonal."
    )
