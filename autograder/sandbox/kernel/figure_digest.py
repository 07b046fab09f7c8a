"""A digest of all that decides how a figure looks, which takes a tenth of the time to draw it."""

import hashlib
import io
import pickle
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.cbook import CallbackRegistry
from matplotlib.figure import Figure
from matplotlib.transforms import TransformNode


class _Pickler(pickle.Pickler):
    def reducer_override(self, item: Any) -> Any:
        if isinstance(item, TransformNode):  # it names its dependants by their addresses
            return (
                object,
                (),
                {k: v for k, v in vars(item).items() if k != "_parents"} | {"": type(item)},
            )
        if isinstance(item, CallbackRegistry):
            return object, ()
        if type(item) in (np.ndarray, np.float64):
            return tuple, (item.shape, item.dtype.str, _rounded(item))
        return NotImplemented


def _rounded(numbers: Any) -> Any:
    """Two right answers differ in their last digits, which no picture shows."""
    if numbers.dtype != np.float64:
        return numbers.tolist() if numbers.dtype.hasobject else numbers.tobytes()
    return (np.asarray(numbers).view(np.int64) >> 12).tobytes()


def digest_of(figure: Figure) -> str | None:
    """None if it holds code of the notebook's own, such as a function that labels its ticks."""
    try:
        _Pickler(state := io.BytesIO()).dump((figure, repr(list(dict.values(mpl.rcParams)))))
    except Exception:  # whatever it holds may raise anything
        return None
    return None if b"__main__" in state.getvalue() else hashlib.sha256(state.getvalue()).hexdigest()
