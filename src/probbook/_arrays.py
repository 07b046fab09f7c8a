"""Turn what users pass in into arrays and numbers, or say what is wrong with it."""

import math
import operator
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]

_SHAPE_NAMES = ["a single number", "a 1-D array", "a 2-D array (one row per example)"]


def as_unmasked(values: Any, name: str, dtype: Any = None) -> NDArray[Any]:
    """Return `np.asarray(values)`, unless that would uncover masked entries."""
    parts = values if isinstance(values, (list, tuple)) else [values]
    for kind in set(map(type, parts)):
        if issubclass(kind, np.ma.MaskedArray) and any(map(np.ma.is_masked, parts)):
            raise ValueError(
                f"{name} has masked entries. Drop or fill in missing values, as with "
                ".compressed(), np.ma.compress_rows or .filled(value)."
            )
    try:
        return np.asarray(values, dtype)
    except ValueError as error:
        raise ValueError(f"{name} must have rows of equal length ({error}).") from error


def as_numeric(values: ArrayLike, name: str) -> NDArray[Any]:
    """Return floats, which may be NaN. Integers and Booleans keep their type."""
    array = values if type(values) is np.ndarray else as_unmasked(values, name)
    if array.dtype.type is not np.float64 and array.dtype.kind not in "biu":
        try:
            if array.dtype.kind in "cmM":
                kind = "Complex" if array.dtype.kind == "c" else "Date or time"
                raise TypeError(f"{kind} data not supported")
            array = array.astype(np.float64)
        except (TypeError, ValueError) as error:
            raise ValueError(f"{name} must hold real numbers ({error}).") from error
    return array


def surely_finite(array: Array) -> bool:
    """Say whether the sum of the squares is finite, in which case every entry is."""
    flat = array.ravel("K")
    return math.isfinite(np.vdot(flat, flat))


def as_real(values: ArrayLike, name: str, *, infinite: bool = True) -> NDArray[Any]:
    """Return `as_numeric(values)`, with none missing."""
    array = as_numeric(values, name)
    if array.dtype.kind == "f" and not surely_finite(array):
        if np.isnan(array).any():
            raise ValueError(f"{name} contains NaN. Drop or fill in missing values.")
        if not infinite and np.isinf(array).any():
            raise ValueError(f"{name} contains an infinity. Pass finite numbers.")
    return array


def as_array(
    values: ArrayLike, name: str, ndim: int | None = None, *, infinite: bool = False
) -> Array:
    """Return `values` as floats, none missing and, unless allowed, none infinite."""
    array = np.asarray(as_real(values, name, infinite=infinite), np.float64)
    if ndim is not None and array.ndim != ndim:
        wanted = _SHAPE_NAMES[ndim] if ndim < 3 else f"a {ndim}-D array"
        raise ValueError(f"{name} must be {wanted}, but has shape {array.shape}.")
    return array


def as_number(value: Any, name: str) -> float:
    """Return `value` as one finite float."""
    if isinstance(value, float) and math.isfinite(value):
        return float(value)
    return float(as_array(value, name, 0))


def as_non_negative(value: Any, name: str) -> float:
    """Return `value` as one finite float of at least 0."""
    number = as_number(value, name)
    if number < 0:
        raise ValueError(f"{name} must be at least 0, not {number}.")
    return number


def as_positive(value: Any, name: str) -> float:
    """Return `value` as one finite float above 0."""
    number = as_number(value, name)
    if number <= 0:
        raise ValueError(f"{name} must be positive, not {number}.")
    return number


def as_fraction(value: Any, name: str) -> float:
    """Return `value` as one float strictly between 0 and 1."""
    number = as_number(value, name)
    if not 0 < number < 1:
        raise ValueError(
            f"{name} must lie strictly between 0 and 1, not {number}. "
            "Write a percentage as a fraction, such as 0.95."
        )
    return number


def as_count(value: SupportsIndex, name: str, minimum: int = 0) -> int:
    """Return `value` as a whole number of at least `minimum`."""
    try:
        count = operator.index(value)
    except TypeError:
        raise ValueError(f"{name} must be a whole number, not {value!r}.") from None
    if count < minimum:
        raise ValueError(f"{name} must be at least {minimum}, not {count}.")
    return count


def as_index(value: SupportsIndex, name: str, size: int) -> int:
    """Return `value` as a position among `size` things, numbered from 0."""
    index = as_count(value, name)
    if index >= size:
        raise ValueError(f"{name} must be below {size}, not {index}.")
    return index


def check_flat(array: NDArray[Any], name: str) -> None:
    """Refuse examples that do not form a 1-D array."""
    if array.ndim != 1:
        raise ValueError(f"{name} must have shape (n,), not {array.shape}.")


def as_weights(weights: ArrayLike | None, n: int) -> Array | None:
    """Return weights for `n` examples that sum to 1, or None for equal weights."""
    if n == 0:
        raise ValueError("There are no examples to fit. Pass at least one.")
    if weights is None:
        return None
    array = as_array(weights, "weights", 1)
    if len(array) != n:
        raise ValueError(f"There are {n} examples but {len(array)} weights.")
    return normalise(array)


def with_weight(x: Array, weights: ArrayLike | None) -> tuple[Array, Array | None]:
    """Return the examples whose weight is not 0, and their `as_weights`."""
    shares = as_weights(weights, len(x))
    return (x, None) if shares is None else (x[shares > 0], shares[shares > 0])


def normalise(weights: Array) -> Array:
    """Return `weights` divided by their sum."""
    if weights.max(initial=0) == 0 or weights.min() < 0:
        raise ValueError("weights must be non-negative, and not all zero.")
    weights = weights / weights.max()  # so that the sum cannot overflow
    return weights / weights.sum()
