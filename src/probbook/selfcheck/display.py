"""Put inputs and results into words, and into Python that a student can paste."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from probbook.selfcheck.plain import describe

PASTE_CHARACTERS = 1500
KINDS = {"b": "truth values", "i": "integers", "u": "integers", "f": "floats"}


def form(value: Any) -> str:
    """Say what kind of thing a plain result is, and none of its values.

    >>> import numpy as np
    >>> from probbook.selfcheck.display import form
    >>> form([np.eye(2), 3])
    '2 items (floats of shape (2, 2); a number)'
    """
    if isinstance(value, np.ndarray):
        return f"{KINDS.get(value.dtype.kind, 'values')} of shape {value.shape}"
    if isinstance(value, dict):
        return f"a dictionary with {len(value)} keys"
    if isinstance(value, list):
        inside = "; ".join(map(form, value[:3])) + "; …" * (len(value) > 3)
        return f"{len(value)} items ({inside})" if value else "an empty list"
    if isinstance(value, str):
        return "text"
    return "None" if value is None else "a number"


def literal(value: Any, digits: int = 17, *, exact: bool = False) -> str:
    """Python source for `value`, with floats rounded to `digits`.

    NumPy's scalars are written as Python's, unless `exact`.

    >>> import numpy as np
    >>> from probbook.selfcheck.display import literal
    >>> literal({"x": np.array([0.5, np.inf]), "shape": (np.int64(2),)})
    "{'x': np.array([0.5, np.inf]), 'shape': (2,)}"
    """
    if isinstance(value, np.ndarray):
        if value.size == 0:
            return f"np.zeros({value.shape}, dtype={str(value.dtype)!r})"
        usual = value.dtype.kind in "bU" or value.dtype.name in ("float64", "int64")
        dtype = "" if usual else f", dtype={value.dtype.name!r}"
        return f"np.array({literal(value.tolist(), digits)}{dtype})"
    if isinstance(value, np.generic):
        text = literal(value.item(), digits)
        return f"np.{type(value).__name__}({text})" if exact else text
    if isinstance(value, float):
        if value - value != 0:
            return str(value).replace("inf", "np.inf").replace("nan", "np.nan")
        return repr(float(f"{value:.{digits}g}"))
    if isinstance(value, dict):
        pairs = (
            f"{literal(key)}: {literal(item, digits, exact=exact)}"
            for key, item in value.items()
        )
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list | tuple):
        items = ", ".join(literal(item, digits, exact=exact) for item in value)
        if isinstance(value, list):
            return f"[{items}]"
        return f"({items}{',' * (len(value) == 1)})"
    return describe(value) if isinstance(value, np.random.Generator) else repr(value)


def size_of(value: Any) -> int:
    """How many numbers or other items a value holds."""
    if isinstance(value, Mapping):
        return sum(map(size_of, value.values()))
    if isinstance(value, list | tuple):
        return sum(map(size_of, value))
    return value.size if isinstance(value, np.ndarray) else 1


def pasteable(function: str, inputs: Mapping[str, Any]) -> str:
    """Lines that set up `inputs` and call `function`, or "" if they would be too long.

    >>> import numpy as np
    >>> from probbook.selfcheck.display import pasteable
    >>> print(pasteable("f", {"x": np.ones(2), "n": 3}))
    x = np.array([1.0, 1.0])
    n = 3
    f(x, n)
    """
    if size_of(inputs) > PASTE_CHARACTERS // 3:
        return ""
    lines = [f"{name} = {literal(value)}" for name, value in inputs.items()]
    call = [f"{function}({', '.join(inputs)})"] if function else []
    text = "\n".join(lines + call)
    return text if len(text) <= PASTE_CHARACTERS else ""
