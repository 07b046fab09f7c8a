"""The Gamma distribution: a distribution over one positive number, such as a rate."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import digamma, gammainc, gammaincinv, gammaln, xlogy

from probbook._arrays import (
    Array,
    as_array,
    as_count,
    as_positive,
    with_weight,
)
from probbook._immutable import Immutable
from probbook.distributions._discrete import as_probabilities

# Below this gap the shape passes 5e9, and rounding swamps the equation for it.
SMALLEST_GAP = 1e-10


@dataclass(frozen=True, kw_only=True)
class Gamma(Immutable):
    """The density on x > 0 proportional to x^(shape - 1) exp(-rate x).

    NumPy and SciPy take a scale instead, which is 1 / `rate`.

    >>> from probbook.distributions import Gamma
    >>> belief = Gamma(shape=6, rate=4)
    >>> belief.mean, belief.variance
    (1.5, 0.375)
    """

    shape: float
    rate: float

    def __post_init__(self) -> None:
        self._set(
            shape=as_positive(self.shape, "shape"), rate=as_positive(self.rate, "rate")
        )

    @property
    def mean(self) -> float:
        """The expected value."""
        return self.shape / self.rate

    @property
    def variance(self) -> float:
        """The expected squared distance from the mean."""
        return self.mean / self.rate

    def log_prob(self, x: ArrayLike) -> Array:
        """Return the log-density at each entry of `x`; it is -inf below 0."""
        x = as_array(x, "x", infinite=True)
        inside = (x >= 0) & (x < np.inf)
        a, b, x = self.shape, self.rate, np.where(inside, x, 1)
        log_p = a * np.log(b) - gammaln(a) + xlogy(a - 1, x) - b * x
        return np.where(inside, log_p, -np.inf)[()]

    def cdf(self, x: ArrayLike) -> Array:
        """Return P(X <= x) for each entry of `x`."""
        x = as_array(x, "x", infinite=True)
        return gammainc(self.shape, self.rate * np.maximum(x, 0))

    def quantile(self, u: ArrayLike) -> Array:
        """Return the point with probability `u` below it, for each entry of `u`."""
        return gammaincinv(self.shape, as_probabilities(u, "u")) / self.rate

    def sample(self, n: int, rng: np.random.Generator | int) -> Array:
        """Return `n` independent draws, with shape (n,)."""
        rng = np.random.default_rng(rng)
        return rng.standard_gamma(self.shape, as_count(n, "n")) / self.rate

    @classmethod
    def fit(cls, x: ArrayLike, weights: ArrayLike | None = None) -> Self:
        """Return the MLE from positive numbers `x`, of shape (n,).

        >>> from probbook.distributions import Gamma
        >>> round(Gamma.fit([1, 2, 3, 6]).shape, 2)
        2.62
        """
        x, weights = with_weight(as_array(x, "x", 1), weights)
        if x.min() <= 0:
            raise ValueError("The MLE does not exist unless every x is positive.")
        mean = np.average(x, weights=weights)
        gap = np.log(mean) - np.average(np.log(x), weights=weights)
        if gap < SMALLEST_GAP:
            raise ValueError(
                "The examples are equal, or too nearly so to fit a shape. "
                "If they do differ, fit a Gaussian."
            )
        # log a - digamma(a) lies between 1 / (2a) and 1 / a, which brackets the root.
        shape = brentq(lambda a: np.log(a) - digamma(a) - gap, 0.4 / gap, 1 / gap)
        return cls(shape=shape, rate=shape / mean)
