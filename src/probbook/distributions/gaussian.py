"""The Gaussian distribution of one variable."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_ndtr, ndtr, ndtri

from probbook._arrays import (
    Array,
    as_array,
    as_count,
    as_non_negative,
    as_number,
    as_weights,
)
from probbook._immutable import Immutable
from probbook.distributions._discrete import as_probabilities
from probbook.distributions._gaussian_intervals import log_mass


@dataclass(frozen=True, kw_only=True)
class Gaussian(Immutable):
    """N(mean, variance). Methods take a number or an array of any shape.

    A variance of zero puts all the probability on the mean. Such a Gaussian has no
    density, so `log_prob` raises an error; every other method works.

    >>> from probbook.distributions import Gaussian
    >>> life = Gaussian(mean=20, variance=4)
    >>> print(f"{life.log_prob(20):.3f} {life.survival(21):.3f}")
    -1.612 0.309
    """

    mean: float
    variance: float

    def __post_init__(self) -> None:
        self._set(
            mean=as_number(self.mean, "mean"),
            variance=as_non_negative(self.variance, "variance"),
        )

    @property
    def std(self) -> float:
        """The standard deviation, σ."""
        return math.sqrt(self.variance)

    def log_prob(self, x: ArrayLike) -> Array:
        """Return the log of the density at `x`."""
        self._require_density()
        x, mu, sigma = as_array(x, "x", infinite=True), self.mean, self.std
        log_normaliser = math.log(sigma * math.sqrt(2 * math.pi))
        return -0.5 * ((x - mu) / sigma) ** 2 - log_normaliser

    def cdf(self, x: ArrayLike) -> Array:
        """Return P(X ≤ x)."""
        return ndtr(self._standardise(x))

    def survival(self, x: ArrayLike) -> Array:
        """Return P(X > x), accurately even where 1 - cdf(x) rounds to zero."""
        return ndtr(-self._standardise(x))

    def log_cdf(self, x: ArrayLike) -> Array:
        """Return log P(X ≤ x), even where the probability itself underflows."""
        return log_ndtr(self._standardise(x))

    def log_survival(self, x: ArrayLike) -> Array:
        """Return log P(X > x), even where the probability itself underflows."""
        return log_ndtr(-self._standardise(x))

    def interval_probability(self, low: ArrayLike, high: ArrayLike) -> Array:
        """Return P(low < X ≤ high), also for far or narrow intervals.

        >>> from probbook.distributions import Gaussian
        >>> print(f"{Gaussian(mean=0, variance=1).interval_probability(10, 11):.2e}")
        7.62e-24
        """
        return np.exp(self.log_interval_probability(low, high))

    def log_interval_probability(self, low: ArrayLike, high: ArrayLike) -> Array:
        """Return log P(low < X ≤ high), even where the probability underflows."""
        low = as_array(low, "low", infinite=True)
        high = as_array(high, "high", infinite=True)
        if (low > high).any():
            raise ValueError("low must not exceed high. Swap the interval's ends.")
        with np.errstate(all="ignore"):  # infinite ends, or a variance of zero
            width = (high - low) / self.std
        return log_mass(self._standardise(low), self._standardise(high), width)

    def quantile(self, u: ArrayLike) -> Array:
        """Return the c with P(X ≤ c) = u. The ends, 0 and 1, give the support's."""
        u = as_probabilities(u, "u")
        if self.variance == 0:
            return self.mean + 0 * u
        return self.mean + self.std * ndtri(u)

    def sample(self, n: int, rng: np.random.Generator | int) -> Array:
        """Return `n` independent draws, given a generator or a seed."""
        z = np.random.default_rng(rng).standard_normal(as_count(n, "n"))
        return self.mean + self.std * z

    def entropy(self) -> float:
        """Return the differential entropy in nats: -inf if the variance is zero."""
        if self.variance == 0:
            return -math.inf
        return math.log(self.std * math.sqrt(2 * math.pi * math.e))

    @classmethod
    def fit(cls, x: ArrayLike, weights: ArrayLike | None = None) -> Self:
        """Return the MLE for examples `x` of shape (n,). It divides by n, not n - 1.

        If all the examples are equal there is no MLE, and this raises an error.

        >>> from probbook.distributions import Gaussian
        >>> Gaussian.fit([1, 3, 3, 5])
        Gaussian(mean=3.0, variance=2.0)
        """
        x = as_array(x, "x", 1)
        weights = as_weights(weights, len(x))
        # Measuring from an example keeps the digits that a large offset would take.
        origin = x[0 if weights is None else weights.argmax()]
        deviations = x - origin
        shift = deviations.sum() / len(x) if weights is None else weights @ deviations
        deviations -= shift
        if weights is None:
            variance = deviations @ deviations / len(x)
        else:
            variance = weights @ deviations**2
        if variance == 0:
            raise ValueError(
                "The MLE does not exist: the examples are all equal, so the likelihood "
                "grows without limit as the variance shrinks to 0. Fit at least two "
                "different values, or choose the variance: Gaussian(mean=, variance=)."
            )
        return cls(mean=origin + shift, variance=variance)

    def _standardise(self, x: ArrayLike) -> Array:
        x = as_array(x, "x", infinite=True)
        if self.variance == 0:
            return np.where(x < self.mean, -np.inf, np.inf)
        return (x - self.mean) / self.std

    def _require_density(self) -> None:
        if self.variance == 0:
            raise ValueError(
                "A Gaussian with variance 0 has no density: all its probability is on "
                "the mean. Use cdf or interval_probability, or a positive variance."
            )
