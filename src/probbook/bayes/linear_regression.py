"""Bayesian linear regression, with a Gaussian prior and a known noise variance."""

import copy
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from probbook._arrays import Array, as_array, as_positive
from probbook._columns import check_columns, column_labels
from probbook._immutable import Immutable
from probbook.bayes._checks import check_family
from probbook.distributions import (
    MultivariateGaussian,
    gaussian_from_precision,
    precision_matrix,
)


@dataclass(frozen=True, eq=False, init=False)
class BayesianLinearRegression(Immutable):
    """A Gaussian prior over theta, for targets y ~ N(theta·x, noise_variance).

    For an intercept, add a column of ones and centre the other columns. The data seen
    so far are kept as `XtX` and `Xty`, the two sides of the normal equations.

    >>> from probbook.bayes import BayesianLinearRegression
    >>> from probbook.distributions import MultivariateGaussian
    >>> prior = MultivariateGaussian(mean=[0], covariance=[[1]])
    >>> model = BayesianLinearRegression(prior=prior, noise_variance=5)
    >>> model = model.update(X=[[1], [2]], y=[4, 8])
    >>> model.posterior.mean.round(3), model.posterior.covariance.round(3)
    (array([2.]), array([[0.5]]))
    >>> model.predictive([[4]]).covariance.round(3)
    array([[13.]])
    """

    prior: MultivariateGaussian
    noise_variance: float
    XtX: Array
    Xty: Array

    def __init__(self, *, prior: MultivariateGaussian, noise_variance: float) -> None:
        check_family(prior, MultivariateGaussian, "prior")
        self._set(
            prior=prior,
            _columns=prior._columns,
            noise_variance=as_positive(noise_variance, "noise_variance"),
            XtX=np.zeros_like(prior.covariance),
            Xty=np.zeros_like(prior.mean),
        )

    def update(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Return the model after also seeing inputs (n, d) and targets (n,)."""
        columns = self._columns or column_labels(X)
        X, y = self._as_inputs(X), as_array(y, "y", 1)
        if len(y) != len(X):
            raise ValueError(f"X has {len(X)} rows, but y has {len(y)} entries.")
        updated = copy.copy(self)
        updated._set(XtX=self.XtX + X.T @ X, Xty=self.Xty + X.T @ y, _columns=columns)
        return updated

    @property
    def posterior(self) -> MultivariateGaussian:
        """The distribution of theta given the data."""
        prior_precision = precision_matrix(self.prior)
        precision = prior_precision + self.XtX / self.noise_variance
        weighted = prior_precision @ self.prior.mean + self.Xty / self.noise_variance
        mean = np.linalg.solve(precision, weighted)
        posterior = gaussian_from_precision(mean=mean, precision=precision)
        return posterior._set(_columns=self._columns)

    @property
    def map_estimate(self) -> Array:
        """The theta of highest posterior density."""
        return self.posterior.mean

    def predictive(self, X: ArrayLike) -> MultivariateGaussian:
        """Return the joint distribution of new targets at the m rows of `X`.

        Its covariance is m × m, so take a long `X` a few hundred rows at a time.
        """
        line = self.posterior.affine(self._as_inputs(X))
        noise = self.noise_variance * np.eye(line.dimension)
        return MultivariateGaussian(mean=line.mean, covariance=line.covariance + noise)

    def _as_inputs(self, X: ArrayLike) -> Array:
        check_columns(X, self._columns, "X")
        X, d = as_array(X, "X", 2), self.prior.dimension
        if X.shape[1] != d:
            raise ValueError(
                f"X has {X.shape[1]} columns, but the prior has {d} weights. An "
                "intercept needs a column of ones, and a weight in the prior."
            )
        return X
