"""Decide whether a plain result agrees with the expected one."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from probbook._arrays import Array
from probbook.selfcheck.display import form
from probbook.selfcheck.plain import describe

EASILY_READ = 6  # entries; in a longer array the wrong one is pointed out


def numbers_in(value: Any) -> Array | None:
    """Return `value` as one float array, if it is a regular block of numbers."""
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    return array.astype(np.float64) if array.dtype.kind in "biuf" else None


def _shape_in_words(array: Array) -> str:
    return f"shape {array.shape}" if array.ndim else "a single number"


def _is_vector(value: Any) -> bool:
    return isinstance(value, list) and all(type(item) in (int, float) for item in value)


def _count(value: Any) -> str:
    if not isinstance(value, list | np.ndarray):
        return form(value)
    return f"{len(value)} item{'s' * (len(value) != 1)}"


class Comparison:
    """Walks a result and the expected one together.

    A list may stand for an array, and an array with one element for a number.
    """

    complaint = "the values differ"

    def accepts(self, got: Array, expected: Array) -> NDArray[np.bool_]:
        """Compare two arrays of one shape, entry by entry."""
        raise NotImplementedError

    def difference(self, got: Any, expected: Any) -> str | None:
        """Say how `got` falls short of `expected`, or return None if it does not."""
        if got is None and expected is not None:
            return "the result is None (is a return statement missing?)"
        if expected is None or isinstance(expected, str):
            same = type(got) is type(expected) and got == expected
            return None if same else "the values differ"
        if isinstance(expected, dict):
            if not isinstance(got, dict) or got.keys() != expected.keys():
                return f"expected {', '.join(expected)}, but got {form(got)}"
            parts = [(key, got[key], expected[key]) for key in expected]
        elif isinstance(expected, list):
            if isinstance(got, np.ndarray) and _is_vector(expected):
                return self._numeric_difference(
                    numbers_in(got), np.array(expected, float)
                )
            if not isinstance(got, list | np.ndarray) or len(got) != len(expected):
                if _is_vector(got) and _is_vector(expected):
                    wanted, given = describe(expected, 60), describe(got, 60)
                    return f"expected {wanted}, but got {given}"
                return f"expected {_count(expected)}, but got {_count(got)}"
            if _is_vector(got) and _is_vector(expected):
                return self._numeric_difference(
                    numbers_in(got), np.array(expected, float)
                )
            pairs = enumerate(zip(got, expected, strict=True), 1)
            parts = [(f"item {place}", mine, theirs) for place, (mine, theirs) in pairs]
        else:
            found = self._numeric_difference(
                numbers_in(got), np.asarray(expected, float)
            )
            if found and type(expected) is type(got) is bool:
                return f"this should be {expected}, but is {got}"
            return found
        for name, mine, theirs in parts:
            if difference := self.difference(mine, theirs):
                return f"{name}: {difference}"
        return None

    def _numeric_difference(self, got: Array | None, expected: Array) -> str | None:
        wanted = _shape_in_words(expected)
        if got is None:
            return f"expected {wanted}, but the result is not an array of numbers"
        if expected.ndim == 0 and got.size == 1:
            got = got.reshape(())
        if got.shape != expected.shape and (got.size or expected.size):
            return f"expected {wanted}, but got {_shape_in_words(got)}"
        with np.errstate(all="ignore"):
            if got.size == 0 or (right := self.accepts(got, expected)).all():
                return None
        if np.isnan(got).any() and not np.isnan(expected).any():
            return "the result contains NaN"
        if got.size <= EASILY_READ:
            return self.complaint
        first = tuple(np.argwhere(~right)[0].tolist())
        return (
            f"{self.complaint}, first at {list(first)}: "
            f"expected {expected[first]:.10g}, but got {got[first]:.10g}"
        )


@dataclass(frozen=True)
class Close(Comparison):
    """Every number is within `atol + rtol * |expected|` of the expected one.

    >>> import numpy as np
    >>> from probbook.selfcheck import Close
    >>> Close().difference([1.0, 2.0], np.array([[1.0, 2.0]]))
    'expected shape (1, 2), but got shape (2,)'
    """

    rtol: float = 1e-6
    atol: float = 1e-9

    def accepts(self, got: Array, expected: Array) -> NDArray[np.bool_]:
        """Compare two arrays of one shape, entry by entry."""
        near = np.abs(got - expected) <= self.atol + self.rtol * np.abs(expected)
        near &= np.isfinite(expected)
        if near.all():  # the usual case, in a third of the time of `isclose`
            return near
        return np.isclose(got, expected, self.rtol, self.atol, equal_nan=True)


@dataclass(frozen=True)
class AtLeast(Comparison):
    """A score, such as an accuracy, is no more than `margin` below the expected one."""

    margin: float
    complaint = "the score is too low"

    def accepts(self, got: Array, expected: Array) -> NDArray[np.bool_]:
        """Compare two arrays of one shape, entry by entry."""
        return np.isfinite(got) & (got >= expected - self.margin)


@dataclass(frozen=True)
class AtMost(Comparison):
    """A loss or an error rate is no more than `margin` above the expected one."""

    margin: float
    complaint = "the error is too high"

    def accepts(self, got: Array, expected: Array) -> NDArray[np.bool_]:
        """Compare two arrays of one shape, entry by entry."""
        return np.isfinite(got) & (got <= expected + self.margin)
