"""Update a Gaussian belief about a vector with noisy linear measurements of it."""

import numpy as np
from numpy.typing import ArrayLike

from probbook._arrays import Array, as_array
from probbook._columns import check_columns, column_labels
from probbook.bayes._checks import check_family
from probbook.distributions import (
    MultivariateGaussian,
    gaussian_from_precision,
    precision_matrix,
)


def linear_gaussian_update(
    prior: MultivariateGaussian, H: ArrayLike, noise: ArrayLike, y: ArrayLike
) -> MultivariateGaussian:
    """Return the distribution of x given y = H x + e, where e ~ N(0, noise).

    For m measurements, `H` has shape (m, d), the covariance `noise` has shape (m, m)
    and `y` has shape (m,). Both covariances must be positive definite.

    >>> import numpy as np
    >>> from probbook.bayes import linear_gaussian_update
    >>> from probbook.distributions import MultivariateGaussian
    >>> prior = MultivariateGaussian(mean=[0, 0], covariance=np.eye(2))
    >>> total = linear_gaussian_update(prior, H=[[1, 1]], noise=[[2]], y=[4])
    >>> total.mean.round(3).tolist(), total.covariance.round(3).tolist()
    ([1.0, 1.0], [[0.75, -0.25], [-0.25, 0.75]])
    """
    H, R, y = _as_measurements(prior, H, noise, y)
    precision = precision_matrix(prior) + H.T @ np.linalg.solve(R, H)
    pull = H.T @ np.linalg.solve(R, y - H @ prior.mean)
    mean = prior.mean + np.linalg.solve(precision, pull)
    posterior = gaussian_from_precision(mean=mean, precision=precision)
    return posterior._set(_columns=prior._columns)


def as_noise(noise: ArrayLike, name: str, m: int) -> Array:
    """Return `noise` as the positive definite covariance of `m` measurements."""
    covariance = as_array(noise, name)
    if covariance.shape != (m, m):
        raise ValueError(
            f"{name} must be a covariance of shape {(m, m)}, not {covariance.shape}. "
            "For variances alone, pass np.diag(variances)."
        )
    errors = MultivariateGaussian(mean=np.zeros(m), covariance=covariance)
    if errors.rank < m:
        raise ValueError(
            f"{name} is singular, so some measurement is exact. Add a little to its "
            "diagonal, or use MultivariateGaussian.condition."
        )
    return errors.covariance


def _as_measurements(
    prior: MultivariateGaussian, H: ArrayLike, noise: ArrayLike, y: ArrayLike
) -> tuple[Array, Array, Array]:
    check_family(prior, MultivariateGaussian, "prior")
    check_columns(H, prior._columns, "H")
    check_columns(y, column_labels(getattr(H, "T", None)), "y")
    check_columns(noise, column_labels(y), "noise")
    H, y = as_array(H, "H"), as_array(y, "y", 1)
    if H.shape != (len(y), prior.dimension):
        raise ValueError(
            f"H must have shape {(len(y), prior.dimension)}, with a row for each entry "
            f"of y and a column for each variable, not {H.shape}."
        )
    return H, as_noise(noise, "noise", len(y)), y
