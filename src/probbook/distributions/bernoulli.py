"""The distribution of a variable that is either 0 or 1."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from probbook._arrays import Array, as_count, as_real, as_weights
from probbook._columns import as_rows, column_labels
from probbook._immutable import Immutable
from probbook.distributions._discrete import as_bits, as_probabilities


@dataclass(frozen=True, init=False, eq=False)
class Bernoulli(Immutable):
    """A variable that is 1 with probability `theta`, and otherwise 0.

    A `theta` of shape (d,) stands for d separate variables, and the methods then
    work column by column. `Product` gives their joint distribution.

    >>> from probbook.distributions import Bernoulli
    >>> coin = Bernoulli.fit([1, 0, 0, 0])
    >>> coin
    Bernoulli(theta=0.25)
    >>> coin.prob([0, 1])
    array([0.75, 0.25])
    """

    theta: float | Array

    def __init__(self, *, theta: ArrayLike) -> None:
        array = as_probabilities(theta, "theta")
        if array.ndim > 1 or array.size == 0:
            raise ValueError(
                f"theta must be a number or a 1-D array of them, not {array.shape}."
            )
        self._set(theta=array if array.ndim else float(array))
        self._set(_columns=column_labels(theta))

    @property
    def mean(self) -> float | Array:
        """The expected value."""
        return self.theta

    @property
    def variance(self) -> float | Array:
        """The expected squared distance from the mean."""
        return self.theta * (1 - self.theta)

    def prob(self, x: ArrayLike) -> Array:
        """Return the probability of each entry of `x`: 0 unless it is 0 or 1."""
        x = self._by_column(x, as_real(x, "x"))
        return (x == 1) * self.theta + (x == 0) * (1 - self.theta)

    def log_prob(self, x: ArrayLike) -> Array:
        """Return the log-probability of each entry of `x`: -inf unless 0 or 1."""
        x = self._by_column(x, as_real(x, "x"))
        with np.errstate(divide="ignore"):  # log 0 = -inf is the right answer
            log_p = np.where(x == 1, np.log(self.theta), np.log1p(-self.theta))
        log_p[(x != 0) & (x != 1)] = -np.inf
        return log_p[()]

    def cdf(self, c: ArrayLike) -> Array:
        """Return P(X <= c) for each entry of `c`."""
        c = self._by_column(c, as_real(c, "c"))
        return (c >= 0) * (1 - self.theta) + (c >= 1) * self.theta

    def quantile(self, u: ArrayLike) -> NDArray[np.int64]:
        """Return the smallest possible value c with P(X <= c) >= u."""
        u, theta = self._by_column(u, as_probabilities(u, "u")), self.theta
        # At u = 1 a tiny theta counts, although 1 - theta rounds to 1.
        is_one = (u > 1 - theta) | (theta == 1) | ((u == 1) & (theta > 0))
        return is_one.astype(np.int64)

    def sample(self, n: int, rng: np.random.Generator | int) -> NDArray[np.int64]:
        """Draw `n` values: shape (n,), or (n, d) if `theta` has shape (d,)."""
        u = np.random.default_rng(rng).random((as_count(n, "n"), *np.shape(self.theta)))
        return (u < self.theta).astype(np.int64)

    @classmethod
    def fit(cls, x: ArrayLike, weights: ArrayLike | None = None) -> Self:
        """Return the MLE from `x` of shape (n,), or one a column from (n, d)."""
        bits = as_bits(x, "x")
        if bits.ndim not in (1, 2):
            raise ValueError(f"x must have shape (n,) or (n, d), not {bits.shape}.")
        shares = as_weights(weights, len(bits))
        if shares is None:
            theta = np.count_nonzero(bits, 0 if bits.ndim == 2 else None) / len(bits)
        else:
            ones, zeros = shares @ bits, shares @ ~bits
            theta = ones / (ones + zeros)
        labels = column_labels(x) if bits.ndim == 2 else ()
        return cls(theta=theta)._set(_columns=labels)

    def _by_column(self, given: ArrayLike, values: NDArray[Any]) -> NDArray[Any]:
        """Return `values`, read from `given`, with a column for each theta."""
        if isinstance(self.theta, float):
            return values
        if values.ndim == 0:
            return np.full(len(self.theta), values)
        return as_rows(given, len(self.theta), self._columns)
