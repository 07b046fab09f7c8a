"""A weighted mixture of Betas: the posterior of one rate in a hierarchical model."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import betainc, logsumexp

from probbook._arrays import Array, as_array, as_weights
from probbook._immutable import Immutable
from probbook.distributions._discrete import as_probabilities
from probbook.distributions.beta import log_density


@dataclass(frozen=True, init=False, eq=False)
class BetaMixture(Immutable):
    """Beta(alpha[j], beta[j]) with probability proportional to weights[j].

    >>> from probbook.bayes import BetaMixture
    >>> mixture = BetaMixture(alpha=[1, 2], beta=[2, 1], weights=[1, 1])
    >>> mixture.mean, float(mixture.cdf(0.25))
    (0.5, 0.25)
    """

    alpha: Array
    beta: Array
    weights: Array

    def __init__(
        self, *, alpha: ArrayLike, beta: ArrayLike, weights: ArrayLike
    ) -> None:
        alpha, beta = as_array(alpha, "alpha", 1), as_array(beta, "beta", 1)
        shares = as_weights(weights, len(alpha))
        if shares is None or len(beta) != len(alpha) or np.min([alpha, beta]) <= 0:
            raise ValueError("Each component needs a weight, alpha > 0 and beta > 0.")
        kept = shares > 0
        self._set(alpha=alpha[kept], beta=beta[kept], weights=shares[kept])

    @property
    def mean(self) -> float:
        """The expected value."""
        return float(self.weights @ (self.alpha / (self.alpha + self.beta)))

    def log_prob(self, x: ArrayLike) -> Array:
        """Return the log-density at each entry of `x`; it is -inf outside [0, 1]."""
        x = as_array(x, "x", infinite=True)
        parts = log_density(x[..., None], self.alpha, self.beta)
        return logsumexp(parts + np.log(self.weights), axis=-1)

    def cdf(self, x: ArrayLike) -> Array:
        """Return P(X <= x) for each entry of `x`."""
        inside = as_array(x, "x", infinite=True).clip(0, 1)[..., None]
        return np.minimum(betainc(self.alpha, self.beta, inside) @ self.weights, 1)

    def quantile(self, u: ArrayLike) -> Array:
        """Return the point with probability `u` below it, for each entry of `u`."""
        u = as_probabilities(u, "u")
        return np.vectorize(self._invert_cdf, otypes=[float])(u)[()]

    def _invert_cdf(self, u: float) -> float:
        if u >= self.cdf(1):  # which rounding may leave just below 1
            return 1.0
        return brentq(
            lambda x: self.cdf(x) - u, 0, 1, xtol=1e-300, rtol=1e-10, maxiter=5000
        )
