"""Check the named variables of a joint table, and number their values."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from probbook._arrays import as_unmasked
from probbook._labels import Codes, encode_labels

Values = tuple[Any, ...]


def as_values(values: Iterable[Any], name: str) -> Values:
    """Return the values that a variable can take, as plain Python objects."""
    if isinstance(values, str | set | frozenset) or not isinstance(values, Iterable):
        raise ValueError(f"Give the values of {name!r} as a list, not {values!r}.")
    plain = _plain(values)
    if not all(isinstance(value, Hashable) for value in plain):
        raise ValueError(f"Each value of {name!r} must be one number or label.")
    if any(value is None or value != value for value in plain):
        raise ValueError(f"{name!r} contains NaN or None. Drop or fill in those.")
    if not plain or len(set(plain)) < len(plain):
        raise ValueError(f"{name!r} needs one or more distinct values, not {plain}.")
    return plain


def as_column(values: Values) -> NDArray[Any]:
    """Return values as a 1-D array, without turning numbers into strings."""
    kinds = {type(value) for value in values}
    if kinds == {str} or kinds <= {bool, int, float}:
        return np.array(values)
    return np.fromiter(values, object)


def position(item: Any, options: Sequence[Any], what: str) -> int:
    """Return where `item` is among `options`, or list them in an error."""
    if item not in options:
        raise ValueError(f"{item!r} is not {what}. Choose from {list(options)}.")
    return options.index(item)


def encode(
    data: Mapping[str, ArrayLike],
) -> tuple[dict[str, Values], list[Codes]]:
    """Return each column's sorted values, and the column as positions among them."""
    if not hasattr(data, "items"):
        raise ValueError("data must be a dictionary of columns, or a data frame.")
    variables, codes = {}, []
    for name, given in data.items():
        # NumPy would turn the NaN in a list of strings into the label "nan".
        kind = None if hasattr(given, "dtype") else object
        column = as_unmasked(given, repr(name), kind)
        if column.ndim != 1:
            raise ValueError(f"{name!r} must be 1-D, but has shape {column.shape}.")
        distinct, positions = encode_labels(column, repr(name))
        variables[name] = _plain(distinct.tolist())
        codes.append(positions)
    lengths = [len(column) for column in codes]
    if len(set(lengths)) != 1:
        raise ValueError(f"data needs columns of one length, but has {lengths}.")
    return variables, codes


def _plain(values: Iterable[Any]) -> Values:
    return tuple([v.item() if isinstance(v, np.generic) else v for v in values])
