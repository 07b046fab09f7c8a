"""The base of every distribution: its parameters cannot change once it is made."""

from typing import Any

import numpy as np


class Immutable:
    """Gives a frozen dataclass read-only arrays, which stay so in a copy or pickle."""

    def _set(self, **fields: Any) -> None:
        """Store the fields of a new object. Arrays are copied."""
        for name, value in fields.items():
            if isinstance(value, np.ndarray):
                fields[name] = value.copy("K")
                fields[name].setflags(write=False)
        vars(self).update(fields)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._set(**state)
