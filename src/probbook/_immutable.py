"""The base of every distribution: its parameters cannot change once it is made."""

from typing import Any, Self

import numpy as np

from probbook._columns import Labels


class Immutable:
    """Gives a frozen dataclass read-only arrays, which stay so in a copy or pickle."""

    _columns: Labels = ()  # of the data frame that it came from, if any

    def _set(self, **fields: Any) -> Self:
        """Store the fields of a new object, and return it. Arrays are copied."""
        for name, value in fields.items():
            if isinstance(value, np.ndarray):
                fields[name] = value.copy("K")
                fields[name].setflags(write=False)
        vars(self).update(fields)
        return self

    def __post_init__(self) -> None:
        self._set(**vars(self))

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._set(**state)
