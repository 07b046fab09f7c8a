"""The standard Gaussian's probability between a and b, without cancellation.

Φ(b) - Φ(a) loses its digits in the right tail, where both terms round to 1, and on a
narrow interval, where they nearly agree. Reflection cures one and a series the other.
"""

import math

import numpy as np
from scipy.special import log_ndtr

from probbook._arrays import Array

_NARROW = 0.03  # below this, the first term that the series omits is under 1e-13


def log_mass(a: Array, b: Array, width: Array) -> Array:
    """Return log(Φ(b) - Φ(a)), where `width` is b - a."""
    a, b = np.minimum(a, -b), np.minimum(b, -a)  # reflect into the left tail
    log_upper = log_ndtr(b)
    with np.errstate(divide="ignore", invalid="ignore"):  # empty intervals
        log_rest = np.log1p(-np.exp(log_ndtr(a) - log_upper))
        result = np.where(log_upper == -np.inf, -np.inf, log_upper + log_rest)
        narrow = np.asarray(width < _NARROW / (1 + np.abs(a)))
        result[narrow] = _log_series(np.asarray(a)[narrow], np.asarray(width)[narrow])
    return result[()]


def _log_series(a: Array, w: Array) -> Array:
    """Integrate the density's Taylor series about the middle of [a, a + w]."""
    m = a + w / 2
    w2, mw2 = w**2, (m * w) ** 2
    series = (mw2 - w2) / 24 + (mw2**2 - 6 * mw2 * w2 + 3 * w2**2) / 1920
    return np.log(w / math.sqrt(2 * math.pi)) - m**2 / 2 + np.log1p(series)
