"""The distribution of a variable that takes one of k values."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from probbook._arrays import (
    Array,
    as_array,
    as_count,
    as_real,
    as_weights,
    check_flat,
    normalise,
)
from probbook._immutable import Immutable
from probbook.distributions._discrete import (
    as_categories,
    as_positions,
    as_probabilities,
    as_simplex,
)


@dataclass(frozen=True, init=False, eq=False)
class Categorical(Immutable):
    """A variable that is c with probability `theta[c]`, for c = 0, ..., k - 1.

    >>> from probbook.distributions import Categorical
    >>> spinner = Categorical.from_weights([1, 2, 5])
    >>> spinner.prob([2, 0])
    array([0.625, 0.125])
    >>> Categorical.fit([0, 1, 1, 1], k=3)
    Categorical(theta=array([0.25, 0.75, 0.  ]))
    """

    theta: Array

    def __init__(self, *, theta: ArrayLike) -> None:
        self._set(theta=as_simplex(theta, "theta"))

    @classmethod
    def from_weights(cls, weights: ArrayLike) -> Self:
        """Return the distribution with `theta` proportional to `weights`."""
        return cls(theta=normalise(as_array(weights, "weights", 1)))

    @classmethod
    def from_log_weights(cls, log_weights: ArrayLike) -> Self:
        """Return the distribution with `theta` proportional to exp(`log_weights`).

        A log-weight of -inf rules its category out.

        >>> from probbook.distributions import Categorical
        >>> Categorical.from_log_weights([-5000, -3000]).log_prob([0, 1])
        array([-2000.,     0.])
        """
        z = _as_log_weights(log_weights)
        shifted = z - z.max()
        weights = np.exp(shifted)
        Z = weights.sum()
        # Keep the logs, which are still accurate where theta underflows to 0.
        return cls(theta=weights / Z)._set(log_theta=shifted - np.log(Z))

    @property
    def k(self) -> int:
        """The number of categories."""
        return len(self.theta)

    @cached_property
    def log_theta(self) -> Array:
        """The log-probability of each category, shape (k,)."""
        with np.errstate(divide="ignore"):  # log 0 = -inf is the right answer
            return self._set(log_theta=np.log(self.theta)).log_theta  # read-only

    @cached_property
    def _cumulative(self) -> Array:
        sums = np.cumsum(self.theta)
        return sums / sums[-1]  # ends at exactly 1, whatever the rounding

    def prob(self, x: ArrayLike) -> Array:
        """Return the probability of each entry of `x`: 0 unless it is a category."""
        positions = as_positions(as_real(x, "x"), self.k)
        return np.concatenate([self.theta, [0.0]]).take(positions)

    def log_prob(self, x: ArrayLike) -> Array:
        """Return the log-probability of each entry of `x`: -inf unless a category."""
        positions = as_positions(as_real(x, "x"), self.k)
        return np.concatenate([self.log_theta, [-np.inf]]).take(positions)

    def cdf(self, c: ArrayLike) -> Array:
        """Return P(X <= c) for each entry of `c`."""
        c = as_array(c, "c", infinite=True)
        return self._cumulative.take(c.clip(0, self.k - 1).astype(int)) * (c >= 0)

    def quantile(self, u: ArrayLike) -> NDArray[np.intp]:
        """Return the smallest possible category c with P(X <= c) >= u."""
        u = as_probabilities(u, "u")
        first, last = (self.log_theta > -np.inf).nonzero()[0][[0, -1]]
        category = self._cumulative.searchsorted(u)
        return np.maximum(category, np.where(u == 1, last, first))

    def sample(self, n: int, rng: np.random.Generator | int) -> NDArray[np.intp]:
        """Draw `n` categories, shape (n,)."""
        u = np.random.default_rng(rng).random(as_count(n, "n"))
        F = self._cumulative  # the running totals of theta
        return F.searchsorted(u, side="right")  # the first c with F[c] > u

    @classmethod
    def fit(
        cls, x: ArrayLike, weights: ArrayLike | None = None, *, k: int | None = None
    ) -> Self:
        """Return the MLE from the categories `x`, shape (n,).

        Without `k`, the largest category in `x` is taken to be the last one.
        """
        x = _as_examples(x, k)
        counts = np.bincount(x, as_weights(weights, len(x)), minlength=k or 0)
        return cls(theta=counts / counts.sum())


def _as_examples(x: ArrayLike, k: int | None) -> NDArray[np.int64]:
    categories = as_categories(x, k)
    check_flat(categories, "x")
    return categories


def _as_log_weights(values: ArrayLike) -> Array:
    log_weights = as_array(values, "log_weights", 1, infinite=True)
    if np.isinf(log_weights.max(initial=-np.inf)):
        raise ValueError("log_weights must hold a finite number, and no +inf.")
    return log_weights
