"""The Dirichlet distribution: a distribution over vectors of probabilities."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln

from probbook._arrays import (
    Array,
    as_array,
    as_count,
    as_index,
    with_weight,
)
from probbook._columns import as_rows, column_labels
from probbook._immutable import Immutable
from probbook.distributions._dirichlet_mle import alpha_from_logs
from probbook.distributions._discrete import check_simplex, on_simplex
from probbook.distributions.beta import Beta


@dataclass(frozen=True, init=False, eq=False)
class Dirichlet(Immutable):
    """The density on the simplex proportional to the product of x_c^(alpha_c - 1).

    >>> from probbook.distributions import Dirichlet
    >>> belief = Dirichlet(alpha=[5, 3, 2])
    >>> belief.mean, belief.marginal(0)
    (array([0.5, 0.3, 0.2]), Beta(alpha=5.0, beta=5.0))
    """

    alpha: Array

    def __init__(self, *, alpha: ArrayLike) -> None:
        self._set(alpha=as_array(alpha, "alpha", 1), _columns=column_labels(alpha))
        if len(self.alpha) < 2 or self.alpha.min() <= 0:
            raise ValueError("alpha must hold two or more numbers, all positive.")

    @property
    def mean(self) -> Array:
        """The expected probabilities, with shape (k,)."""
        return self.alpha / self.alpha.sum()

    @property
    def covariance(self) -> Array:
        """The (k, k) covariance. It is singular, because the entries sum to 1."""
        mean = self.mean
        return (np.diag(mean) - np.outer(mean, mean)) / (self.alpha.sum() + 1)

    @property
    def mode(self) -> Array:
        """The point of highest density, with shape (k,)."""
        excess = self.alpha - 1
        if excess.min() < 0 or excess.max() == 0:
            raise ValueError(
                "A Dirichlet has a highest point only if every alpha is at least 1 "
                "and one is larger. Use its mean."
            )
        return excess / excess.sum()

    def marginal(self, index: int) -> Beta:
        """Return the distribution of the probability of one category."""
        index = as_index(index, "index", len(self.alpha))
        return Beta(alpha=self.alpha[index], beta=np.delete(self.alpha, index).sum())

    def log_prob(self, x: ArrayLike) -> Array:
        """Return the log-density of each probability vector in `x`, of shape (..., k).

        It is -inf off the simplex, and where one zero entry makes the density 0
        although another makes it infinite.
        """
        x = np.asarray(as_rows(x, len(self.alpha), self._columns), float)
        with np.errstate(divide="ignore", invalid="ignore"):
            log_x = np.log(x)
            log_x[..., self.alpha == 1] = 0  # x⁰ is 1, even at x = 0
            log_p = log_x @ (self.alpha - 1)
        log_normaliser = gammaln(self.alpha).sum() - gammaln(self.alpha.sum())
        possible = on_simplex(x) & ~np.isnan(log_p)
        return np.where(possible, log_p - log_normaliser, -np.inf)[()]

    def sample(self, n: int, rng: np.random.Generator | int) -> Array:
        """Return `n` independent probability vectors, with shape (n, k)."""
        return np.random.default_rng(rng).dirichlet(self.alpha, as_count(n, "n"))

    @classmethod
    def fit(cls, x: ArrayLike, weights: ArrayLike | None = None) -> Self:
        """Return the MLE from `x`, of shape (n, k), whose rows are probabilities.

        >>> import numpy as np
        >>> from probbook.distributions import Dirichlet
        >>> x = Dirichlet(alpha=[6, 3, 1]).sample(20_000, np.random.default_rng(0))
        >>> Dirichlet.fit(x).alpha.round()
        array([6., 3., 1.])
        """
        x, labels = as_array(x, "x", 2), column_labels(x)
        check_simplex(x, "x")
        x, weights = with_weight(x, weights)
        if not x.all():
            raise ValueError(
                "The MLE does not exist: x contains a zero. If x holds "
                "normalised counts, use probbook.bayes.empirical_dirichlet."
            )
        alpha = alpha_from_logs(np.log(x / x.sum(axis=1)[:, None]), weights)
        return cls(alpha=alpha)._set(_columns=labels)
