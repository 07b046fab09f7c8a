"""Reduce a result to plain data, whose comparison no answer can redefine."""

import numbers
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

MAX_DEPTH = 20


class NotPlainError(TypeError):
    """A result is not made of numbers, text, arrays, lists and dictionaries."""


def plain(value: Any, depth: int = 0) -> Any:
    """Return `value` as None, text, numbers, arrays, and lists and dicts of these.

    >>> import numpy as np
    >>> from probbook.selfcheck.plain import plain
    >>> plain((np.float32(0.5), {"n": range(2)}))
    [0.5, {'n': [0, 1]}]
    """
    if depth > MAX_DEPTH:
        raise NotPlainError(f"the result is nested more than {MAX_DEPTH} levels deep")
    if value is None:
        return None
    if isinstance(value, str):
        return "".join(value)
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real):
        return float(value)
    if isinstance(value, Mapping):
        return {str(key): plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        items = list(value)
        if depth < MAX_DEPTH and set(map(type, items)) <= {bool, int, float}:
            return items  # without a call for each
        return [plain(item, depth + 1) for item in items]
    if hasattr(value, "detach"):  # a torch tensor
        value = value.detach().cpu().numpy()
    elif hasattr(value, "toarray"):  # a sparse matrix
        value = value.toarray()
    if hasattr(value, "__array__"):
        array = np.asarray(value)
        if array.dtype.kind in "biuf" and array.ndim > 0:
            return array
        return plain(array.tolist(), depth + 1)
    raise NotPlainError(
        f"the result holds a {type(value).__name__}, where numbers, text, arrays, "
        "lists or dictionaries are expected"
    )


def named(value: Any, outputs: Sequence[str]) -> Any:
    """Turn a plain result with one item for each of `outputs` into a dictionary.

    >>> from probbook.selfcheck.plain import named
    >>> named([0.5, 2.0], ["mean", "variance"])
    {'mean': 0.5, 'variance': 2.0}
    """
    if outputs and isinstance(value, list | np.ndarray) and len(value) == len(outputs):
        return dict(zip(outputs, map(plain, value), strict=True))
    return value


def describe(value: Any, limit: int = 600) -> str:
    """Return a short, readable form of an input or a result."""
    if isinstance(value, np.random.Generator):
        seed = getattr(value.bit_generator.seed_seq, "entropy", "")
        return f"np.random.default_rng({seed})"
    if isinstance(value, np.ndarray):
        text = np.array2string(
            value, separator=", ", threshold=40, formatter={"float_kind": describe}
        )
        if value.size > 40 or value.size == 0:
            text += f" (shape {value.shape})"
    elif isinstance(value, float | np.floating):
        text = repr(float(f"{value:.10g}"))
    elif isinstance(value, dict):
        pairs = [f"{key!r}: {describe(item)}" for key, item in [*value.items()][:limit]]
        text = "{" + ",\n ".join(pairs) + "}"
    elif isinstance(value, list | tuple):
        items = [describe(item) for item in value[:limit]]
        text = "[" + (",\n " if "\n" in "".join(items) else ", ").join(items) + "]"
    else:
        text = repr(value)
    return text if len(text) <= limit else text[:limit] + " …"
