"""The joint distribution of independent variables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from probbook._arrays import Array, as_array, as_count
from probbook._columns import as_rows, column_labels
from probbook._immutable import Immutable
from probbook.distributions._covariance_factor import squared_length
from probbook.distributions._discrete import log_or_zero
from probbook.distributions.bernoulli import Bernoulli
from probbook.distributions.gaussian import Gaussian


class Factor(Protocol):
    """The distribution of one number."""

    def log_prob(self, x: ArrayLike, /) -> Any: ...

    def sample(self, n: int, rng: np.random.Generator, /) -> NDArray[Any]: ...


class Family(Protocol):
    """A class of factors, such as `Gaussian`, that can be fitted to a column."""

    def fit(self, x: ArrayLike, weights: ArrayLike | None, /) -> Factor: ...


@dataclass(frozen=True, init=False, eq=False)
class Product(Immutable):
    """Independent columns: p(x) = p_1(x_1) p_2(x_2) ... p_d(x_d).

    `factors` is a list with a distribution for each column, or one `Bernoulli`
    whose `theta` has an entry for each column.

    >>> import numpy as np
    >>> from probbook.distributions import Bernoulli, Categorical, Product
    >>> pair = Product(factors=[Bernoulli(theta=0.5), Categorical(theta=[0.2, 0.8])])
    >>> np.exp(pair.log_prob([[1, 0], [0, 1]]))
    array([0.1, 0.4])
    >>> Product.fit([[1, 0], [1, 1]], family=Bernoulli).factors
    Bernoulli(theta=array([1. , 0.5]))
    """

    factors: tuple[Factor, ...] | Bernoulli

    def __init__(self, *, factors: Iterable[Factor] | Bernoulli) -> None:
        labels = factors._columns if isinstance(factors, Bernoulli) else ()
        self._set(factors=_as_factors(factors), _columns=labels)

    @property
    def dimension(self) -> int:
        """The number of columns."""
        if isinstance(self.factors, Bernoulli):
            return np.size(self.factors.theta)
        return len(self.factors)

    @cached_property
    def _gaussians(self) -> Array | None:
        """The means and standard deviations, if every factor is a Gaussian density."""
        factors = () if isinstance(self.factors, Bernoulli) else self.factors
        pairs = [(f.mean, f.std) for f in factors if type(f) is Gaussian and f.std > 0]
        return np.transpose(pairs).copy() if len(pairs) == self.dimension else None

    def log_prob(self, x: ArrayLike) -> Array:
        """Return the log-probability of each row of `x`, shape (..., d)."""
        x = as_rows(x, self.dimension, self._columns)
        if isinstance(self.factors, Bernoulli):
            return _bernoulli_log_prob(x, np.asarray(self.factors.theta))
        if self._gaussians is not None:  # a loop over 784 pixels would be slow
            mu, sigma = self._gaussians
            log_normaliser = np.log(sigma * np.sqrt(2 * np.pi)).sum()
            return -0.5 * squared_length((x - mu) / sigma) - log_normaliser
        return np.sum([f.log_prob(x[..., j]) for j, f in enumerate(self.factors)], 0)

    def sample(self, n: int, rng: np.random.Generator | int) -> NDArray[Any]:
        """Draw `n` rows, shape (n, d)."""
        rng = np.random.default_rng(rng)  # one stream, or a seed would tie the columns
        if isinstance(self.factors, Bernoulli):
            return self.factors.sample(n, rng)
        if self._gaussians is not None:
            mu, sigma = self._gaussians
            return rng.standard_normal((len(mu), as_count(n, "n"))).T * sigma + mu
        return np.array([factor.sample(n, rng) for factor in self.factors]).T

    @classmethod
    def fit(
        cls,
        x: ArrayLike,
        weights: ArrayLike | None = None,
        *,
        family: Family | Sequence[Family],
    ) -> Self:
        """Return the MLE from `x`, shape (n, d), by fitting each column alone.

        `family` is one class for every column, or a list with a class for each.
        """
        if family is Bernoulli:
            return cls(factors=Bernoulli.fit(x, weights))
        columns = as_array(x, "x", 2).T
        families = family if isinstance(family, Sequence) else [family] * len(columns)
        if len(families) != len(columns):
            raise ValueError(
                f"x has {len(columns)} columns, but family lists {len(families)}."
            )
        factors = []
        for j, column in enumerate(columns):
            try:
                factors.append(families[j].fit(column, weights))
            except ValueError as error:
                raise ValueError(f"Column {j}: {error}") from error
        return cls(factors=factors)._set(_columns=column_labels(x))


def _bernoulli_log_prob(x: NDArray[Any], theta: Array) -> Array:
    """Return Σ_j x_j log θ_j + (1 - x_j) log(1 - θ_j), as one matrix product."""
    log_on, log_off = log_or_zero(theta), np.log1p(-theta * (theta < 1))
    ones, zeros = x == 1, x == 0
    log_p = np.einsum("...j,j->...", ones, log_on - log_off) + log_off.sum()
    ones[..., theta == 0] = zeros[..., theta == 1] = False  # these cannot occur
    impossible = np.einsum("...j->...", ones == zeros)  # a Boolean sum is "any"
    return np.where(impossible, -np.inf, log_p)[()]


def _as_factors(
    factors: Iterable[Factor] | Bernoulli,
) -> tuple[Factor, ...] | Bernoulli:
    if isinstance(factors, Bernoulli) and np.ndim(factors.theta) == 1:
        return factors
    listed = tuple(factors) if isinstance(factors, Iterable) else ()
    if not listed or not all(map(_describes_one_number, listed)):
        raise ValueError(
            "factors must list the distribution of each column, or be one Bernoulli "
            "with a theta for each column (fitted to x of shape (n, d))."
        )
    return listed


def _describes_one_number(factor: object) -> bool:
    is_distribution = hasattr(factor, "log_prob") and not isinstance(factor, type)
    return is_distribution and getattr(getattr(factor, "mean", 0), "ndim", 0) == 0
