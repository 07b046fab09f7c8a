"""The distribution of the counts in repeated draws from a categorical."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import gammaln

from probbook._arrays import Array, as_count, as_weights
from probbook._columns import as_rows, column_labels
from probbook._immutable import Immutable
from probbook.distributions._discrete import (
    as_naturals,
    as_positions,
    as_simplex,
    log_or_zero,
)


@dataclass(frozen=True, init=False, eq=False)
class Multinomial(Immutable):
    """How often each of k categories comes up in `trials` independent draws.

    >>> from probbook.distributions import Multinomial
    >>> two_flips = Multinomial(trials=2, theta=[0.5, 0.5])
    >>> two_flips.prob([[2, 0], [1, 1], [0, 2]])
    array([0.25, 0.5 , 0.25])
    """

    trials: int
    theta: Array

    def __init__(self, *, trials: int, theta: ArrayLike) -> None:
        self._set(trials=as_count(trials, "trials", 1), _columns=column_labels(theta))
        self._set(theta=as_simplex(theta, "theta"))

    @property
    def mean(self) -> Array:
        """The expected counts, shape (k,)."""
        return self.trials * self.theta

    @property
    def covariance(self) -> Array:
        """The covariance of the counts, shape (k, k). It is always singular."""
        return self.trials * (np.diag(self.theta) - np.outer(self.theta, self.theta))

    def prob(self, x: ArrayLike) -> Array:
        """Return the probability of each row of counts in `x`, shape (..., k)."""
        return np.exp(self.log_prob(x))

    def log_prob(self, x: ArrayLike) -> Array:
        """Return the log-probability of each row of `x`, shape (..., k).

        It is -inf unless the row holds counts that add up to `trials`.
        """
        x = as_rows(x, len(self.theta), self._columns)
        counts = as_positions(x, self.trials + 1)  # a bad entry spoils its row's total
        log_orderings = gammaln(self.trials + 1) - _row_sums(_log_factorials(counts))
        log_p = log_orderings + counts @ log_or_zero(self.theta)
        ruled_out = counts.compress(self.theta == 0, axis=-1).any(axis=-1)
        possible = (_row_sums(counts) == self.trials) & ~ruled_out
        return np.where(possible, log_p, -np.inf)[()]

    def sample(self, n: int, rng: np.random.Generator | int) -> NDArray[np.int64]:
        """Draw `n` rows of counts, shape (n, k)."""
        rng = np.random.default_rng(rng)
        return rng.multinomial(self.trials, self.theta, size=as_count(n, "n"))

    @classmethod
    def fit(cls, x: ArrayLike, weights: ArrayLike | None = None) -> Self:
        """Return the MLE from rows of counts with equal totals, shape (n, k)."""
        counts = as_naturals(x, "x")
        if counts.ndim != 2:
            raise ValueError(f"x must have shape (n, k), not {counts.shape}.")
        shares = as_weights(weights, len(counts))
        sizes = _row_sums(counts)
        if (sizes != sizes[0]).any():
            raise ValueError(
                f"The first row of x has {sizes[0]} trials, but another adds up to "
                f"{sizes[sizes != sizes[0]][0]}. Use one Multinomial for each total, "
                "or pool rows with Categorical.from_weights(x.sum(axis=0))."
            )
        if sizes[0] == 0:
            raise ValueError(
                "The MLE does not exist: every count is 0. Pass some draws."
            )
        totals = counts.sum(axis=0) if shares is None else shares @ counts
        fitted = cls(trials=sizes[0], theta=totals / totals.sum())
        return fitted._set(_columns=column_labels(x))


def _log_factorials(counts: NDArray[np.int64]) -> Array:
    largest = counts.max(initial=0)
    if largest < counts.size:  # values repeat, so work each one out once
        return gammaln(np.arange(largest + 1) + 1).take(counts)
    return gammaln(counts + 1)


def _row_sums(x: NDArray[Any]) -> NDArray[Any]:
    return np.einsum("...j->...", x)
