"""Learn the mean of a Gaussian whose variance is known, from a Gaussian prior."""

import math
from dataclasses import dataclass, replace
from typing import Self

from numpy.typing import ArrayLike

from probbook._arrays import as_array, as_count, as_non_negative, as_number, as_positive
from probbook._immutable import Immutable
from probbook.bayes._checks import check_family
from probbook.distributions import Gaussian


@dataclass(frozen=True, kw_only=True)
class GaussianMean(Immutable):
    """A Gaussian prior over mu, for data drawn from N(mu, noise_variance).

    The data seen so far are kept as their number `n`, their `sample_mean` and their
    `scatter`, the sum of squared distances from that mean.

    >>> from probbook.bayes import GaussianMean
    >>> from probbook.distributions import Gaussian
    >>> model = GaussianMean(prior=Gaussian(mean=0, variance=1), noise_variance=2)
    >>> model.update([3, 5]).posterior
    Gaussian(mean=2.0, variance=0.5)
    """

    prior: Gaussian
    noise_variance: float
    n: int = 0
    sample_mean: float = 0.0
    scatter: float = 0.0

    def __post_init__(self) -> None:
        check_family(self.prior, Gaussian, "prior")
        self._set(
            noise_variance=as_positive(self.noise_variance, "noise_variance"),
            n=as_count(self.n, "n"),
            sample_mean=as_number(self.sample_mean, "sample_mean"),
            scatter=as_non_negative(self.scatter, "scatter"),
        )

    def update(self, x: ArrayLike) -> Self:
        """Return the model after also seeing `x`, of shape (n,)."""
        x = as_array(x, "x", 1)
        if len(x) == 0:
            return self
        # Merging centred summaries keeps the digits that a sum of squares would lose.
        n, mean = self.n + len(x), x.mean()
        gap, share, centred = mean - self.sample_mean, len(x) / n, x - mean
        return replace(
            self,
            n=n,
            sample_mean=self.sample_mean + share * gap,
            scatter=self.scatter + centred @ centred + self.n * share * gap * gap,
        )

    @property
    def posterior(self) -> Gaussian:
        """The distribution of mu given the data."""
        m, v = self.prior.mean, self.prior.variance
        n, noise = self.n, self.noise_variance
        on_data, on_prior = n * v / (n * v + noise), noise / (n * v + noise)
        mean = on_data * self.sample_mean + on_prior * m
        variance = on_prior * v  # 1 / (n / noise + 1 / v), but v may be 0
        return Gaussian(mean=mean, variance=variance)

    @property
    def map_estimate(self) -> float:
        """The mu of highest posterior density."""
        return self.posterior.mean

    @property
    def predictive(self) -> Gaussian:
        """The distribution of the next observation, with mu integrated out."""
        posterior = self.posterior
        variance = posterior.variance + self.noise_variance
        return Gaussian(mean=posterior.mean, variance=variance)

    @property
    def log_marginal_likelihood(self) -> float:
        """The log-density of the data, with mu integrated out."""
        n, v, noise = self.n, self.prior.variance, self.noise_variance
        gap = self.sample_mean - self.prior.mean
        return -0.5 * (
            n * math.log(2 * math.pi * noise)
            + math.log1p(n * v / noise)
            + self.scatter / noise
            + n * gap * gap / (n * v + noise)
        )
