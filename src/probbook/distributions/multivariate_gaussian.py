"""The Gaussian distribution of a vector."""

import math
from dataclasses import dataclass, field
from typing import Literal, Self, get_args

import numpy as np
from numpy.typing import ArrayLike

from probbook._arrays import Array, as_array, as_count, as_unmasked, as_weights
from probbook._columns import Labels, as_rows, check_columns, column_labels
from probbook._immutable import Immutable
from probbook.distributions._covariance_factor import (
    Factor,
    Indices,
    covariance_from_root,
    factorise,
    solve_lower,
    squared_length,
)

Structure = Literal["spherical", "diagonal", "full"]


@dataclass(frozen=True, eq=False, init=False)
class MultivariateGaussian(Immutable):
    """N(mean, covariance), with a mean of shape (d,) and a covariance of shape (d, d).

    A singular covariance gives a degenerate Gaussian, which lives on a line, plane or
    other flat of dimension `rank`. It has no density, so `log_prob` raises an error;
    every other method works. A variable counts as determined by the others when they
    leave under 2e-14 × d of its variance unexplained, whatever its units.

    >>> from probbook.distributions import MultivariateGaussian
    >>> pair = MultivariateGaussian(mean=[0, 0], covariance=[[4, 2], [2, 2]])
    >>> print(f"{pair.log_prob([0, 0]):.3f}")
    -2.531
    >>> rest = pair.condition([0], [2])
    >>> print(rest.mean.round(3), rest.covariance.round(3))
    [1.] [[1.]]
    """

    mean: Array
    covariance: Array
    _factor: Factor = field(repr=False)

    def __init__(self, *, mean: ArrayLike, covariance: ArrayLike) -> None:
        labels = column_labels(mean) or column_labels(covariance)
        check_columns(covariance, labels, "covariance")
        mean = as_array(mean, "mean", 1)
        covariance = as_array(covariance, "covariance")
        d = len(mean)
        if d == 0:
            raise ValueError("mean is empty. A Gaussian needs at least one variable.")
        if covariance.shape != (d, d):
            raise ValueError(
                f"covariance must have shape {(d, d)} to match the mean, not "
                f"{covariance.shape}. For variances alone, pass np.diag(variances)."
            )
        self._set(mean=mean, covariance=covariance, _columns=labels)
        self._set(_factor=factorise(covariance))

    @property
    def dimension(self) -> int:
        """The number of variables, d."""
        return len(self.mean)

    @property
    def rank(self) -> int:
        """The dimension of the support: below d if the Gaussian is degenerate."""
        return self._factor.rank

    def log_prob(self, x: ArrayLike) -> Array:
        """Return the log density of one point (d,), or of each row of (n, d)."""
        self._require_density()
        L, d = self._factor.root, self.dimension  # the Cholesky factor: L Lᵀ = Σ
        z = solve_lower(L, as_rows(x, d, self._columns) - self.mean)  # L z = x - μ
        log_normaliser = np.log(L.diagonal()).sum() + d / 2 * math.log(2 * math.pi)
        return -0.5 * squared_length(z) - log_normaliser

    def mahalanobis(self, x: ArrayLike) -> Array:
        """Return √((x - μ)ᵀ Σ⁻¹ (x - μ)) for one point (d,), or each row of (n, d).

        A degenerate Gaussian measures within its support, and gives infinity off it.
        """
        x = as_rows(x, self.dimension, self._columns)
        if self.rank == self.dimension:
            z = solve_lower(self._factor.root, x - self.mean)
            return np.sqrt(squared_length(z))
        with np.errstate(invalid="ignore"):  # an infinite x is off the support
            z, possible = self._factor.solve(x.reshape(-1, self.dimension), self.mean)
        squares = np.where(possible, squared_length(z), np.inf)
        return np.sqrt(squares.reshape(x.shape[:-1]))

    def entropy(self) -> float:
        """Return the differential entropy in nats: -inf if degenerate."""
        d, log_determinant = self.dimension, self._factor.log_determinant
        return 0.5 * (d * math.log(2 * math.pi * math.e) + log_determinant)

    def sample(self, n: int, rng: np.random.Generator | int) -> Array:
        """Return independent draws of shape (n, d), given a generator or a seed."""
        R = self._factor.root  # R Rᵀ = Σ, with shape (d, rank)
        z = np.random.default_rng(rng).standard_normal((as_count(n, "n"), self.rank))
        return z @ R.T + self.mean

    def affine(self, A: ArrayLike, b: ArrayLike = 0.0) -> Self:
        """Return the distribution of A x + b, for any A of shape (m, d).

        `b` has shape (m,), or is one number for every output.
        """
        A, b = _as_affine_map(A, b, self)
        root = A @ self._factor.root  # A Σ Aᵀ = (A R)(A R)ᵀ
        covariance = covariance_from_root(root, A**2 @ self.covariance.diagonal())
        return type(self)(mean=A @ self.mean + b, covariance=covariance)

    def marginal(self, indices: ArrayLike) -> Self:
        """Return the distribution of x[indices], given positions or a Boolean mask."""
        a = self._positions(indices)
        return self._over(a, self.mean[a], self.covariance[np.ix_(a, a)])

    def condition(self, indices: ArrayLike, values: ArrayLike) -> Self:
        """Return the other variables, in their order, given x[indices] = values.

        `indices` are positions or a Boolean mask. A degenerate Gaussian rules some
        values out, and conditioning on those raises an error.
        """
        seen = self._positions(indices)
        check_columns(values, self._labels(seen), "values")
        values, rest = _as_observation(values, seen, self.dimension)
        # In x = μ + R z, the values fix part of z and leave the remainder free.
        seen_factor, fixed, free = self._factor.split(seen)
        z, possible = seen_factor.solve(values[None], self.mean[seen])
        if not possible[0]:
            raise ValueError(
                "These values are impossible: the observed variables are constant or "
                "determine one another, and the values disagree. Observe fewer, or "
                "allow for noise by adding a little to the covariance's diagonal."
            )
        mean = self.mean[rest] + fixed[rest] @ z[0]
        covariance = covariance_from_root(free[rest], self.covariance[rest, rest])
        return self._over(rest, mean, covariance)

    @classmethod
    def fit(
        cls,
        x: ArrayLike,
        weights: ArrayLike | None = None,
        *,
        structure: Structure = "full",
        regularisation: ArrayLike = 0.0,
        allow_singular: bool = False,
    ) -> Self:
        """Return the MLE for the rows of `x`, (n, d). It divides by n, not n - 1.

        `structure` is "spherical" (one shared variance), "diagonal" or "full".
        `regularisation` is added to the diagonal: one variance, or one for each column.
        A shared variance, in either role, suits only columns in the same units.

        If the covariance comes out singular there is no MLE, and this raises an error,
        unless `allow_singular` asks for the degenerate Gaussian with those moments.

        >>> from probbook.distributions import MultivariateGaussian
        >>> x = [[0, 0], [2, 4]]
        >>> MultivariateGaussian.fit(x, regularisation=0.5).covariance
        array([[1.5, 2. ],
               [2. , 4.5]])
        """
        data, shares = _as_training_data(x, weights)  # unweighted, each share is 1/n
        extra = _as_regularisation(regularisation, x, data.shape[1])
        origin = data[shares.argmax()]  # measuring from an example saves digits
        data = data - origin
        mean = shares @ data
        deviations = np.sqrt(shares)[:, None] * (data - mean)
        S = deviations.T @ deviations  # the sum of share × (x - mean)(x - mean)ᵀ
        covariance = _restrict(S, structure) + np.diag(extra)
        fitted = cls(mean=origin + mean, covariance=covariance)
        if fitted.rank < fitted.dimension and not allow_singular:
            raise _singular_fit(fitted, len(data))
        return fitted._set(_columns=column_labels(x))

    def _positions(self, indices: ArrayLike) -> Indices:
        given, d = np.atleast_1d(as_unmasked(indices, "indices")), self.dimension
        if given.dtype == bool:
            check_columns(indices, self._columns, "indices")
        try:
            positions = np.arange(d)[given if given.size else []]
        except IndexError as error:
            raise ValueError(
                f"indices must be whole numbers from 0 to {d - 1}, or a Boolean mask "
                f"of length {d} ({error})."
            ) from None
        if positions.ndim != 1 or len(set(positions.tolist())) < len(positions):
            raise ValueError(
                "indices must be a flat list that names no variable twice."
            )
        return positions

    def _labels(self, positions: Indices) -> Labels:
        return tuple(self._columns[j] for j in positions) if self._columns else ()

    def _over(self, positions: Indices, mean: Array, covariance: Array) -> Self:
        """Return a Gaussian over some of the variables, which keep their labels."""
        gaussian = type(self)(mean=mean, covariance=covariance)
        return gaussian._set(_columns=self._labels(positions))

    def _require_density(self) -> None:
        if self.rank < self.dimension:
            raise ValueError(
                "This Gaussian has no density: its covariance is singular (rank "
                f"{self.rank} of {self.dimension}). Add a little to the diagonal, or "
                "take the marginal of variables that do not determine one another."
            )


def _as_observation(values: ArrayLike, seen: Indices, d: int) -> tuple[Array, Indices]:
    """Return the observed values, and the positions of the other variables."""
    values = np.atleast_1d(as_array(values, "values"))
    if values.shape != seen.shape:
        raise ValueError(
            f"values must have shape {seen.shape}, one for each observed variable, "
            f"not {values.shape}."
        )
    if len(seen) == d:
        raise ValueError("Every variable is observed. Leave at least one to predict.")
    return values, np.delete(np.arange(d), seen)


def _as_affine_map(
    A: ArrayLike, b: ArrayLike, source: MultivariateGaussian
) -> tuple[Array, Array]:
    check_columns(A, source._columns, "A")
    A, b, d = as_array(A, "A"), as_array(b, "b"), source.dimension
    if A.shape[1:] != (d,):
        raise ValueError(f"A must have shape (m, {d}), a row an output, not {A.shape}.")
    if b.shape not in ((), (len(A),)):
        raise ValueError(f"b must have shape ({len(A)},) to match A, not {b.shape}.")
    return A, b


def _as_training_data(x: ArrayLike, weights: ArrayLike | None) -> tuple[Array, Array]:
    data = as_array(x, "x", 2)
    if data.shape[1] == 0:
        raise ValueError("x has no columns. A Gaussian needs at least one variable.")
    shares = as_weights(weights, len(data))
    return data, np.full(len(data), 1 / len(data)) if shares is None else shares


def _as_regularisation(regularisation: ArrayLike, x: ArrayLike, d: int) -> Array:
    check_columns(regularisation, column_labels(x), "regularisation")
    extra = as_array(regularisation, "regularisation")
    if extra.shape not in ((), (d,)) or extra.min() < 0:
        raise ValueError(
            f"regularisation must be one number, or {d} (one per column), "
            "and at least 0."
        )
    return np.full(d, extra)


def _restrict(S: Array, structure: Structure) -> Array:
    """Return the likeliest covariance of this structure, if the data's own is S."""
    if structure == "full":
        return S
    if structure == "diagonal":
        return np.diag(S.diagonal())
    if structure == "spherical":
        return S.diagonal().mean() * np.eye(len(S))
    raise ValueError(
        f"structure must be one of {get_args(Structure)}, not {structure!r}."
    )


def _singular_fit(fitted: MultivariateGaussian, n: int) -> ValueError:
    d = fitted.dimension
    constant = np.flatnonzero(fitted.covariance.diagonal() == 0)
    if len(constant):
        cause = f"{len(constant)} of the columns never vary (first: {constant[0]})"
    elif n <= d:
        cause = f"{n} examples cannot span {d} dimensions"
    else:
        cause = "some columns are linear functions of the others"
    return ValueError(
        f"The MLE does not exist: the covariance is singular (rank {fitted.rank} of "
        f"{d}), because {cause}. Pass a larger regularisation= to add to its diagonal, "
        "use fewer columns, or pass allow_singular=True for a Gaussian with no density."
    )
