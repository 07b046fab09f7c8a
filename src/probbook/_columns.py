"""Remember the labels of a data frame's columns, and refuse a frame with others."""

from typing import Any

from numpy.typing import ArrayLike, NDArray

from probbook._arrays import as_real

Labels = tuple[Any, ...]


def column_labels(x: Any) -> Labels:
    """Return the labels along the last axis of a data frame, or of one of its rows."""
    labels = x.columns if hasattr(x, "columns") else getattr(x, "index", ())
    return () if callable(labels) else tuple(labels)  # a list's `index` is a method


def check_columns(x: Any, expected: Labels, name: str = "x") -> None:
    """Refuse `x` if it has labels, and they are not those expected, in order."""
    if not expected or (labels := column_labels(x)) in ((), expected):
        return
    # pandas numbers the columns that nobody has named, which says nothing of order.
    unnamed = tuple(range(len(expected))) in (labels, expected)
    if not unnamed or set(labels) == set(expected):
        raise ValueError(
            f"{name} has the columns {list(labels)}. "
            f"Pass {list(expected)}, in that order."
        )


def as_rows(x: ArrayLike, d: int, labels: Labels) -> NDArray[Any]:
    """Return points, of shape (..., d), at which to evaluate a distribution."""
    rows = as_real(x, "x")
    if rows.shape[-1:] != (d,):
        raise ValueError(f"x must have {d} columns, but has shape {rows.shape}.")
    check_columns(x, labels)
    return rows
