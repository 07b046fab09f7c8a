"""Learn the mean of a multivariate Gaussian whose covariance is known."""

import copy
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from probbook._arrays import Array, as_array
from probbook._columns import check_columns, column_labels
from probbook._immutable import Immutable
from probbook.bayes._checks import check_family
from probbook.bayes.linear_gaussian import as_noise, linear_gaussian_update
from probbook.distributions import MultivariateGaussian


@dataclass(frozen=True, eq=False, init=False)
class MultivariateGaussianMean(Immutable):
    """A Gaussian prior over mu, for rows drawn from N(mu, noise_covariance).

    The data seen so far are kept as their number `n` and their `sample_mean`.

    >>> import numpy as np
    >>> from probbook.bayes import MultivariateGaussianMean
    >>> from probbook.distributions import MultivariateGaussian
    >>> prior = MultivariateGaussian(mean=[0, 0], covariance=np.eye(2))
    >>> model = MultivariateGaussianMean(prior=prior, noise_covariance=2 * np.eye(2))
    >>> model.update([[3, 0], [5, 2]]).posterior.mean.round(3).tolist()
    [2.0, 0.5]
    """

    prior: MultivariateGaussian
    noise_covariance: Array
    n: int
    sample_mean: Array

    def __init__(
        self, *, prior: MultivariateGaussian, noise_covariance: ArrayLike
    ) -> None:
        check_family(prior, MultivariateGaussian, "prior")
        check_columns(noise_covariance, prior._columns, "noise_covariance")
        self._set(_columns=prior._columns or column_labels(noise_covariance))
        noise = as_noise(noise_covariance, "noise_covariance", prior.dimension)
        zeros = np.zeros(prior.dimension)
        self._set(prior=prior, noise_covariance=noise, n=0, sample_mean=zeros)

    def update(self, x: ArrayLike) -> Self:
        """Return the model after also seeing the rows of `x`, of shape (n, d)."""
        check_columns(x, self._columns)
        columns = self._columns or column_labels(x)
        x, d = as_array(x, "x", 2), self.prior.dimension
        if x.shape[1] != d:
            raise ValueError(f"x must have {d} columns, not {x.shape[1]}.")
        if len(x) == 0:
            return self
        n, updated = self.n + len(x), copy.copy(self)
        mean = self.sample_mean + (x - self.sample_mean).sum(axis=0) / n
        updated._set(n=n, sample_mean=mean, _columns=columns)
        return updated

    @property
    def posterior(self) -> MultivariateGaussian:
        """The distribution of mu given the data."""
        if self.n == 0:
            return self.prior
        H, noise = np.eye(self.prior.dimension), self.noise_covariance / self.n
        posterior = linear_gaussian_update(self.prior, H, noise, y=self.sample_mean)
        return posterior._set(_columns=self._columns)

    @property
    def map_estimate(self) -> Array:
        """The mu of highest posterior density."""
        return self.posterior.mean

    @property
    def predictive(self) -> MultivariateGaussian:
        """The distribution of the next row, with mu integrated out."""
        posterior = self.posterior
        covariance = posterior.covariance + self.noise_covariance
        predictive = MultivariateGaussian(mean=posterior.mean, covariance=covariance)
        return predictive._set(_columns=self._columns)
