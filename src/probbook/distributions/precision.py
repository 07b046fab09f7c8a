"""Move between a Gaussian's covariance Σ and its precision matrix Λ = Σ⁻¹."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import cho_factor, cho_solve

from probbook._arrays import Array, as_array
from probbook._columns import check_columns, column_labels
from probbook.distributions.multivariate_gaussian import MultivariateGaussian


def precision_matrix(gaussian: MultivariateGaussian) -> Array:
    """Return Λ = Σ⁻¹, which is zero where two variables are independent given the rest.

    >>> from probbook.distributions import MultivariateGaussian, precision_matrix
    >>> pair = MultivariateGaussian(mean=[0, 0], covariance=[[1, 1], [1, 2]])
    >>> precision_matrix(pair).round(3).tolist()
    [[2.0, -1.0], [-1.0, 1.0]]
    """
    if gaussian.rank < gaussian.dimension:
        raise ValueError(
            "This Gaussian has no precision matrix: its covariance is singular (rank "
            f"{gaussian.rank} of {gaussian.dimension}). Add a little to the diagonal."
        )
    return _inverse(gaussian.covariance)


def gaussian_from_precision(
    *, mean: ArrayLike, precision: ArrayLike
) -> MultivariateGaussian:
    """Return N(mean, Λ⁻¹), for a positive definite `precision` Λ of shape (d, d).

    >>> from probbook.distributions import gaussian_from_precision
    >>> pair = gaussian_from_precision(mean=[0, 0], precision=[[2, -1], [-1, 1]])
    >>> pair.covariance.round(3).tolist()
    [[1.0, 1.0], [1.0, 2.0]]
    """
    labels = column_labels(mean) or column_labels(precision)
    check_columns(precision, labels, "precision")
    mean, precision = as_array(mean, "mean", 1), as_array(precision, "precision")
    _check_precision(precision, len(mean))
    gaussian = MultivariateGaussian(mean=mean, covariance=_inverse(precision))
    return gaussian._set(_columns=labels)


def _inverse(matrix: Array) -> Array:
    try:
        inverse: Array = cho_solve(cho_factor(matrix), np.eye(len(matrix)))
    except np.linalg.LinAlgError:
        raise ValueError(
            "The precision matrix is not positive definite, or too near singular to "
            "invert. Centre any variable that is far from zero, or add a little to the "
            "diagonal."
        ) from None
    return (inverse + inverse.T) / 2


def _check_precision(precision: Array, d: int) -> None:
    if precision.shape != (d, d):
        raise ValueError(
            f"precision must have shape {(d, d)} to match the mean, not "
            f"{precision.shape}."
        )
    scale = np.sqrt(np.abs(precision.diagonal()))
    if np.any(np.abs(precision - precision.T) > 1e-6 * np.outer(scale, scale)):
        raise ValueError("precision must be symmetric.")
