"""A joint distribution over named discrete variables, stored cell by cell."""

import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from probbook._arrays import Array, as_array, as_count, as_weights, normalise
from probbook._immutable import Immutable
from probbook.distributions._discrete import SUM_TOLERANCE
from probbook.distributions._named_values import (
    Values,
    as_column,
    as_values,
    encode,
    position,
)

Variables = Mapping[str, Iterable[Any]]


@dataclass(frozen=True, eq=False, init=False, repr=False)
class JointTable(Immutable):
    """The probability of every combination of values, with one axis per variable.

    >>> from probbook.distributions import JointTable
    >>> table = JointTable(
    ...     variables={"x": [0, 1], "y": [0, 1]},
    ...     probabilities=[[0.4, 0.1], [0.3, 0.2]],
    ... )
    >>> table.condition(x=1)
    y  probability
    0  0.6
    1  0.4
    """

    names: tuple[str, ...]
    values: tuple[Values, ...]
    probabilities: Array

    def __init__(self, *, variables: Variables, probabilities: ArrayLike) -> None:
        values = tuple(as_values(given, name) for name, given in variables.items())
        cells = _as_cells(probabilities, "probabilities", tuple(map(len, values)))
        if abs(cells.sum() - 1) > SUM_TOLERANCE:
            raise ValueError(
                f"probabilities must sum to 1, not {cells.sum():.7g}. "
                "To normalise them, use JointTable.from_weights."
            )
        self._store(dict(zip(variables, values, strict=True)), cells / cells.sum())

    @classmethod
    def from_weights(cls, variables: Variables, weights: ArrayLike) -> Self:
        """Return the table that is proportional to `weights`, such as counts.

        >>> from probbook.distributions import JointTable
        >>> JointTable.from_weights({"x": ["a", "b"]}, [3, 1]).probability(x="a")
        0.75
        """
        shares = normalise(as_array(weights, "weights"))
        return cls(variables=variables, probabilities=shares)

    @classmethod
    def fit(
        cls, data: Mapping[str, ArrayLike], weights: ArrayLike | None = None
    ) -> Self:
        """Return the share of examples in each cell, which is the MLE.

        `data` is a dictionary of equally long columns, or a data frame.

        >>> from probbook.distributions import JointTable
        >>> JointTable.fit({"x": ["a", "b", "a", "a"]}).probability(x="b")
        0.25
        """
        variables, codes = encode(data)
        shape = tuple(len(values) for values in variables.values())
        if math.prod(shape) > 10**8:
            raise ValueError(
                f"A table of shape {shape} is too large. "
                "Use fewer columns, and group continuous ones into bins."
            )
        cell = codes[0]
        for size, column in zip(shape[1:], codes[1:], strict=True):
            cell = cell * size + column
        weights = as_weights(weights, len(cell))  # they now sum to 1
        totals = np.bincount(cell, weights, math.prod(shape)).reshape(shape)
        shares = totals / (len(cell) if weights is None else 1)
        return cls.__new__(cls)._store(variables, shares)

    @property
    def variables(self) -> dict[str, Values]:
        """The values of each variable, in the order of the axes."""
        return dict(zip(self.names, self.values, strict=True))

    def probability(self, /, **event: Any) -> float:
        """Return the probability that the named variables take these values.

        A number that a numerical variable never takes has probability 0. Any other
        unlisted value is refused, as it is probably misspelt.

        >>> from probbook.distributions import JointTable
        >>> JointTable.fit({"x": [0, 0, 1, 1], "y": [0, 1, 1, 1]}).probability(y=1)
        0.75
        """
        numbers = {n: v for n, v in event.items() if self._is_unlisted_number(n, v)}
        index = self._index({n: v for n, v in event.items() if n not in numbers})
        return 0.0 if numbers else float(self.probabilities[index].sum())

    def marginal(self, *names: str) -> Self:
        """Return the distribution of `names`, in that order, summing out the rest.

        >>> from probbook.distributions import JointTable
        >>> table = JointTable.fit({"x": [0, 0, 1, 1], "y": [0, 1, 1, 1]})
        >>> table.marginal("y").probabilities
        array([0.25, 0.75])
        """
        kept = self._axes(names)
        others = [a for a in range(len(self.names)) if a not in kept]
        cells = self.probabilities.transpose(others + kept)
        summed = cells.sum(axis=tuple(range(len(others))))
        return self._over(names, summed)

    def condition(self, /, **observed: Any) -> Self:
        """Return the distribution of the other variables, given those observed.

        >>> from probbook.distributions import JointTable
        >>> table = JointTable.fit({"x": [0, 0, 1, 1], "y": [0, 1, 1, 1]})
        >>> table.condition(x=0).probabilities
        array([0.5, 0.5])
        """
        cells = self.probabilities[self._index(observed)]
        if cells.sum() == 0:
            raise ValueError(f"Cannot condition on {observed}: it never occurs.")
        unobserved = [name for name in self.names if name not in observed]
        return self._over(unobserved, cells / cells.sum())

    def update(self, name: str, likelihood: ArrayLike) -> Self:
        """Return the posterior by Bayes' rule, with this table as the prior.

        `likelihood` holds p(observation | value) for each value of `name`, up to a
        constant. Given `name`, the observation must be independent of the rest.

        >>> from probbook.distributions import JointTable
        >>> prior = JointTable.from_weights({"coin": ["fair", "two heads"]}, [1, 1])
        >>> prior.update("coin", likelihood=[0.5, 1.0]).probabilities.round(3)
        array([0.333, 0.667])
        """
        product = self._as_likelihood(name, likelihood) * self.probabilities
        evidence = product.sum()
        return self._over(self.names, product / evidence)

    def expectation(self, function: Callable[..., float], *names: str) -> float:
        """Return the expectation of `function`, called with the values of `names`.

        With no names, it is called with every variable. Cells that cannot occur are
        skipped, so the function need not be defined there.

        >>> from probbook.distributions import JointTable
        >>> die = JointTable.from_weights({"x": [1, 2, 3, 4]}, [1, 1, 1, 1])
        >>> die.expectation(lambda x: x**2, "x")
        7.5
        """
        table = self.marginal(*(names or self.names))
        terms = [p * function(*x) for x, p in table._cells() if p > 0]
        return math.fsum(as_array(terms, "The function's result", 1))

    def mean(self, name: str) -> float:
        """Return the expectation of a numerical variable.

        >>> from probbook.distributions import JointTable
        >>> JointTable.fit({"x": [0, 0, 0, 20]}).mean("x")
        5.0
        """
        return float(self.marginal(name).probabilities @ self._numbers(name))

    def variance(self, name: str) -> float:
        """Return the expected squared distance of a variable from its mean.

        >>> from probbook.distributions import JointTable
        >>> JointTable.fit({"x": [0, 4]}).variance("x")
        4.0
        """
        return self.covariance(name, name)

    def covariance(self, first: str, second: str) -> float:
        """Return the expected product of two variables' distances from their means.

        >>> from probbook.distributions import JointTable
        >>> JointTable.fit({"x": [0, 2], "y": [2, 0]}).covariance("x", "y")
        -1.0
        """
        x, y = self._centred(first), self._centred(second)
        return float(np.sum(self.probabilities * x * y))

    def conditional_expectation(self, name: str, given: str) -> dict[Any, float]:
        """Return the mean of `name` for each value of `given` that can occur.

        >>> from probbook.distributions import JointTable
        >>> table = JointTable.fit({"x": [0, 0, 1, 1], "y": [0, 1, 1, 1]})
        >>> table.conditional_expectation("y", given="x")
        {0: 0.5, 1: 1.0}
        """
        pair = self.marginal(given, name)
        return {
            value: pair.condition(**{given: value}).mean(name)
            for (value,), p in pair.marginal(given)._cells()
            if p > 0
        }

    def independent(
        self,
        first: str,
        second: str,
        given: str | Sequence[str] = (),
        *,
        tolerance: float = 1e-9,
    ) -> bool:
        """Say whether p(first | second, given) equals p(first | given) throughout.

        The tolerance is relative and allows for rounding. This is no statistical
        test: a table fitted to a sample is almost never exactly independent.

        >>> import numpy as np
        >>> from probbook.distributions import JointTable
        >>> coins = JointTable.from_weights({"x": [0, 1], "y": [0, 1]}, np.ones((2, 2)))
        >>> coins.independent("x", "y")
        True
        """
        given = [given] if isinstance(given, str) else given
        joint = self.marginal(*given, second, first).probabilities
        without_second = joint.sum(axis=-2, keepdims=True)
        occurs = joint.sum(axis=-1) > 0
        told, untold = (
            rows[occurs] / rows[occurs].sum(axis=-1, keepdims=True)
            for rows in np.broadcast_arrays(joint, without_second)
        )
        return bool(np.allclose(told, untold, rtol=tolerance, atol=0))

    def log_prob(self, data: Mapping[str, ArrayLike]) -> Array:
        """Return each example's log probability, summing out absent variables.

        It is -inf if the example has a value that the table does not list.

        >>> from probbook.distributions import JointTable
        >>> JointTable.fit({"x": [0, 1]}).log_prob({"x": [1, 1]}).round(3)
        array([-0.693, -0.693])
        """
        seen, codes = encode(data)
        cells, index = self.marginal(*seen).probabilities, []
        for (name, values), column in zip(seen.items(), codes, strict=True):
            known = {value: i for i, value in enumerate(self.variables[name])}
            index.append(np.array([known.get(v, -1) for v in values], int)[column])
        listed = np.min(index, axis=0) >= 0
        with np.errstate(divide="ignore"):
            return np.log(cells[tuple(index)] * listed)

    def sample(self, n: int, rng: np.random.Generator | int) -> dict[str, NDArray[Any]]:
        """Return `n` independent examples, as one column per variable.

        >>> import numpy as np
        >>> from probbook.distributions import JointTable
        >>> table = JointTable.fit({"x": ["a", "b"]})
        >>> table.sample(3, np.random.default_rng(0))["x"].tolist()
        ['b', 'a', 'a']
        """
        p = self.probabilities
        cell = np.random.default_rng(rng).choice(p.size, as_count(n, "n"), p=p.ravel())
        columns = zip(self.values, np.unravel_index(cell, p.shape), strict=True)
        drawn = [as_column(values)[codes] for values, codes in columns]
        return dict(zip(self.names, drawn, strict=True))

    def __repr__(self) -> str:
        rows = [[*map(str, x), f"{p:.4g}"] for x, p in self._cells()]
        rows.insert(0, [*self.names, "probability"])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        if len(lines) > 60:
            lines[30:] = [f"... and {len(lines) - 30} more cells"]
        return "\n".join(lines)

    def _store(self, variables: dict[str, Values], cells: Array) -> Self:
        """Fill in a new table from values and probabilities known to be valid."""
        if not variables or not all(isinstance(name, str) for name in variables):
            raise ValueError("A table needs at least one variable, named by a string.")
        names, values = tuple(variables), tuple(variables.values())
        return self._set(names=names, values=values, probabilities=cells)

    def _over(self, names: Sequence[str], cells: Array) -> Self:
        variables = {name: self.variables[name] for name in names}
        return self.__new__(type(self))._store(variables, cells)

    def _cells(self) -> Iterable[tuple[Values, float]]:
        combinations = itertools.product(*self.values)
        return zip(combinations, self.probabilities.ravel().tolist(), strict=True)

    def _axis(self, name: str) -> int:
        return position(name, self.names, "a variable of this table")

    def _axes(self, names: Sequence[str]) -> list[int]:
        axes = [self._axis(name) for name in names]
        if len(set(axes)) < len(axes):
            raise ValueError(f"Name each variable only once, not {list(names)}.")
        return axes

    def _position(self, name: str, value: Any) -> int:
        return position(value, self.values[self._axis(name)], f"a value of {name!r}")

    def _is_unlisted_number(self, name: str, value: Any) -> bool:
        listed = self.values[self._axis(name)]
        numerical = all(isinstance(v, Real) and v == v for v in (value, *listed))
        return numerical and value not in listed

    def _index(self, event: Mapping[str, Any]) -> tuple[int | slice, ...]:
        fixed = {name: self._position(name, value) for name, value in event.items()}
        return tuple(fixed.get(name, slice(None)) for name in self.names)

    def _along(self, name: str, vector: Array) -> Array:
        """Shape one number per value of `name` to broadcast against the table."""
        return vector.reshape([-1 if other == name else 1 for other in self.names])

    def _numbers(self, name: str) -> Array:
        return as_array(self.values[self._axis(name)], f"The variable {name!r}", 1)

    def _centred(self, name: str) -> Array:
        p, x = self.marginal(name).probabilities, self._numbers(name)
        x = x - x[p.argmax()]  # so that a large offset cannot blur the mean
        return self._along(name, x - p @ x)

    def _as_likelihood(self, name: str, likelihood: ArrayLike) -> Array:
        prior = self.marginal(name).probabilities
        possible = _as_cells(likelihood, "likelihood", prior.shape) * (prior > 0)
        if possible.max() == 0:
            raise ValueError(
                "The likelihood is zero wherever the prior is not, so there is no "
                "posterior. Widen the prior, or check the likelihood for underflow."
            )
        return self._along(name, possible / possible.max())  # the scale cancels


def _as_cells(numbers: ArrayLike, name: str, shape: tuple[int, ...]) -> Array:
    cells = as_array(numbers, name)
    if cells.shape != shape:
        raise ValueError(
            f"{name} must have shape {shape} to match the values, not {cells.shape}."
        )
    if cells.min() < 0:
        raise ValueError(f"{name} must not be negative, but has {cells.min():g}.")
    return cells
