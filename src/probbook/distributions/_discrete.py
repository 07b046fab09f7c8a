"""Input checks for probabilities, bits, counts and categories."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from probbook._arrays import Array, as_array, as_count, as_numeric, as_real

SUM_TOLERANCE = 1e-6  # admits probabilities computed in single precision


def as_probabilities(values: ArrayLike, name: str) -> Array:
    """Return `values` as floats from 0 to 1."""
    array = np.asarray(as_numeric(values, name), float)
    if np.count_nonzero(inside := (array >= 0) & (array <= 1)) < array.size:
        culprit = as_array(array[~inside], name)[0]  # NaN gets its own message
        raise ValueError(f"{name} must lie between 0 and 1, but holds {culprit}.")
    return array


def as_simplex(values: ArrayLike, name: str) -> Array:
    """Return `values` as a vector of probabilities that sum to 1."""
    array = as_array(values, name, 1)
    total = array.sum()
    if abs(total - 1) > SUM_TOLERANCE or array.min() < 0:
        raise ValueError(
            f"{name} must be non-negative and sum to 1, but is {array}, with sum "
            f"{total:.8g}. To normalise weights, use Categorical.from_weights."
        )
    return array / total


def on_simplex(x: Array) -> NDArray[np.bool_]:
    """Say which rows of `x` hold probabilities that sum to 1."""
    inside = np.abs(np.einsum("...j->...", x) - 1) <= SUM_TOLERANCE
    return inside if x.min(initial=0) >= 0 else inside & (x >= 0).all(axis=-1)


def check_simplex(x: Array, name: str) -> None:
    """Refuse `x` unless it holds probabilities that sum to 1 along its last axis."""
    if not on_simplex(x).all():
        raise ValueError(
            f"Each row of {name} must be non-negative and sum to 1. "
            "Divide it by its total."
        )


def as_bits(values: ArrayLike, name: str) -> NDArray[np.bool_]:
    """Return `values`, which must all be 0 or 1, as booleans."""
    array = as_real(values, name)
    if array.dtype == bool:
        return array
    bits = array == 1
    if np.count_nonzero(bits) + np.count_nonzero(array == 0) < array.size:
        culprit = array[~bits & (array != 0)][0]
        raise ValueError(
            f"{name} must hold only 0 and 1, but holds {culprit:g}. "
            f"Binarise it first, as in {name} > threshold."
        )
    return bits


def is_natural(x: NDArray[Any]) -> NDArray[np.bool_]:
    """Say which entries of `x` are among 0, 1, 2, ..."""
    if x.dtype.kind == "f":
        return (x >= 0) & (x < np.inf) & (x == np.floor(x))
    return x >= 0


def as_positions(x: NDArray[Any], size: int) -> NDArray[np.intp]:
    """Return `x` as integers, with `size` for any entry not among 0, ..., size - 1."""
    outside = ~is_natural(x) | (x >= np.intp(size))
    if np.count_nonzero(outside):
        x = np.where(outside, np.intp(size), x)
    return x.astype(np.intp, copy=False)


@np.errstate(invalid="ignore")  # infinity is caught when its cast differs from it
def as_naturals(values: ArrayLike, name: str) -> NDArray[np.int64]:
    """Return `values`, which must all be among 0, 1, 2, ..., as integers."""
    array = as_real(values, name)
    whole = array.astype(np.int64, copy=False)
    if whole.min(initial=0) < 0 or (whole is not array and (whole != array).any()):
        culprit = array[(whole < 0) | (whole != array)][0]
        raise ValueError(
            f"{name} must hold whole numbers from 0 up, but holds {culprit:g}."
        )
    return whole


def as_categories(x: ArrayLike, k: int | None) -> NDArray[np.int64]:
    """Return `x`, which must be among 0, ..., k - 1 if `k` is given, as integers."""
    categories = as_naturals(x, "x")
    if k is not None and categories.max(initial=0) >= as_count(k, "k", 1):
        raise ValueError(
            f"x holds {categories.max()}, but the {k} categories are numbered 0 to "
            f"{k - 1}. Renumber them, or use a larger k."
        )
    return categories


def log_or_zero(probabilities: Array) -> Array:
    """Return logs, with 0 for log 0, so that a product with counts has 0 log 0 = 0."""
    return np.log(probabilities + (probabilities == 0))
