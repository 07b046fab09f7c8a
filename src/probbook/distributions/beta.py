"""The Beta distribution: a distribution over one probability."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc, betaincinv, betaln, xlog1py, xlogy

from probbook._arrays import (
    Array,
    as_array,
    as_count,
    as_positive,
    with_weight,
)
from probbook._immutable import Immutable
from probbook.distributions._dirichlet_mle import alpha_from_logs
from probbook.distributions._discrete import as_probabilities


@dataclass(frozen=True, kw_only=True)
class Beta(Immutable):
    """The density on [0, 1] proportional to x^(alpha - 1) (1 - x)^(beta - 1).

    >>> from probbook.distributions import Beta
    >>> belief = Beta(alpha=4, beta=2)
    >>> belief.mode, round(belief.mean, 3), float(belief.cdf(0.5))
    (0.75, 0.667, 0.1875)
    """

    alpha: float
    beta: float

    def __post_init__(self) -> None:
        self._set(
            alpha=as_positive(self.alpha, "alpha"), beta=as_positive(self.beta, "beta")
        )

    @property
    def mean(self) -> float:
        """The expected value."""
        return self.alpha / (self.alpha + self.beta)

    @property
    def variance(self) -> float:
        """The expected squared distance from the mean."""
        strength = self.alpha + self.beta
        return self.mean * (self.beta / strength) / (strength + 1)

    @property
    def mode(self) -> float:
        """The point of highest density, which may be 0 or 1."""
        if self.alpha == self.beta == 1 or max(self.alpha, self.beta) < 1:
            raise ValueError(
                f"{self} has no single mode: it is flat, or unbounded at both ends. "
                "Use its mean."
            )
        if min(self.alpha, self.beta) < 1:
            return float(self.alpha > self.beta)
        return (self.alpha - 1) / ((self.alpha - 1) + (self.beta - 1))

    def log_prob(self, x: ArrayLike) -> Array:
        """Return the log-density at each entry of `x`; it is -inf outside [0, 1]."""
        return log_density(as_array(x, "x", infinite=True), self.alpha, self.beta)

    def cdf(self, x: ArrayLike) -> Array:
        """Return P(X <= x) for each entry of `x`."""
        x = as_array(x, "x", infinite=True)
        return betainc(self.alpha, self.beta, x.clip(0, 1))

    def quantile(self, u: ArrayLike) -> Array:
        """Return the point with probability `u` below it, for each entry of `u`."""
        return betaincinv(self.alpha, self.beta, as_probabilities(u, "u"))

    def sample(self, n: int, rng: np.random.Generator | int) -> Array:
        """Return `n` independent draws, with shape (n,)."""
        return np.random.default_rng(rng).beta(self.alpha, self.beta, as_count(n, "n"))

    @classmethod
    def fit(cls, x: ArrayLike, weights: ArrayLike | None = None) -> Self:
        """Return the MLE from proportions `x`, of shape (n,), strictly inside (0, 1).

        >>> from probbook.distributions import Beta
        >>> round(Beta.fit([0.2, 0.4, 0.6, 0.8]).alpha, 2)
        2.27
        """
        x, weights = with_weight(as_array(x, "x", 1), weights)
        if x.min() <= 0 or x.max() >= 1:
            raise ValueError(
                "The MLE does not exist unless every x lies strictly between 0 and 1. "
                "If x holds successes / trials, use probbook.bayes.empirical_beta."
            )
        logs = np.array([np.log(x), np.log1p(-x)])
        alpha, beta = alpha_from_logs(logs.T, weights)
        return cls(alpha=alpha, beta=beta)


def log_density(x: Array, a: Array | float, b: Array | float) -> Array:
    """Return the log-density of Beta(a, b) at any `x`. xlogy takes 0 log 0 as 0."""
    log_p = xlogy(a - 1, x) + xlog1py(b - 1, -x) - betaln(a, b)
    return np.where((x >= 0) & (x <= 1), log_p, -np.inf)[()]
