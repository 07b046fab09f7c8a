"""The Poisson distribution: a count of rare, independent events."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import gammaincc, gammaln, pdtrik, xlogy

from probbook._arrays import (
    Array,
    as_array,
    as_count,
    as_non_negative,
    as_weights,
    check_flat,
)
from probbook._immutable import Immutable
from probbook.distributions._discrete import as_naturals, as_probabilities, is_natural


@dataclass(frozen=True, kw_only=True)
class Poisson(Immutable):
    """The number of events in a period that holds `rate` of them on average.

    >>> from probbook.distributions import Poisson
    >>> Poisson(rate=2).prob([0, 1, 2]).round(3)
    array([0.135, 0.271, 0.271])
    >>> Poisson.fit([0, 3, 1, 2])
    Poisson(rate=1.5)
    """

    rate: float

    def __post_init__(self) -> None:
        self._set(rate=as_non_negative(self.rate, "rate"))

    @property
    def mean(self) -> float:
        """The expected count."""
        return self.rate

    @property
    def variance(self) -> float:
        """The expected squared distance from the mean, which equals the mean."""
        return self.rate

    def prob(self, x: ArrayLike) -> Array:
        """Return the probability of each entry of `x`."""
        return np.exp(self.log_prob(x))

    def log_prob(self, x: ArrayLike) -> Array:
        """Return the log-probability of each entry of `x`; -inf if it is no count."""
        x = as_array(x, "x", infinite=True)
        is_count = is_natural(x)
        x = np.where(is_count, x, 0)
        log_p = xlogy(x, self.rate) - self.rate - gammaln(x + 1)
        return np.where(is_count, log_p, -np.inf)[()]

    def cdf(self, c: ArrayLike) -> Array:
        """Return P(X <= c) for each entry of `c`."""
        c = as_array(c, "c", infinite=True)
        return np.where(c < 0, 0, gammaincc(np.floor(c) + 1, self.rate))[()]

    def quantile(self, u: ArrayLike) -> Array:
        """Return the smallest count c with P(X <= c) >= u; it is inf at u = 1."""
        u = as_probabilities(u, "u")
        if self.rate == 0:
            return np.zeros_like(u)[()]
        # pdtrik inverts a smooth version of the CDF, to within one step of the answer.
        near = np.round(pdtrik(np.where(u == 1, 0, u), self.rate))
        return np.where(u == 1, np.inf, near + (self.cdf(near) < u))[()]

    def sample(self, n: int, rng: np.random.Generator | int) -> NDArray[np.int64]:
        """Return `n` independent counts, with shape (n,)."""
        return np.random.default_rng(rng).poisson(self.rate, as_count(n, "n"))

    @classmethod
    def fit(cls, x: ArrayLike, weights: ArrayLike | None = None) -> Self:
        """Return the MLE from counts `x`, of shape (n,), over periods of one length."""
        x = as_naturals(x, "x")
        check_flat(x, "x")
        return cls(rate=np.average(x, weights=as_weights(weights, len(x))))
