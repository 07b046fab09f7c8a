"""Sums over a, a + 1, ..., a + n - 1, accurate however large a is.

Each is a difference of two special functions, which cancel when a is large. There we
subtract their asymptotic series term by term.
"""

import numpy as np
from scipy.special import digamma, gammaln

from probbook._arrays import Array

_LARGE = 1e3  # from here, the first term left out of each series is below 1e-13


def log_rising(a: Array | float, n: Array | float) -> Array:
    """Return log[a (a + 1) ... (a + n - 1)]."""
    large = np.maximum(a, _LARGE)
    end = large + n
    series = (large - 0.5) * np.log1p(n / large) + n * (np.log(end) - 1)
    series += _stirling_remainder(end) - _stirling_remainder(large)
    return np.where(a < _LARGE, gammaln(a + n) - gammaln(a), series)


def log_rising_slope(a: Array | float, n: Array | float) -> Array:
    """Return the derivative of `log_rising` in log a: the sum of a / (a + i)."""
    large = np.maximum(a, _LARGE)
    end = large + n
    series = large * np.log1p(n / large) + n / (2 * end)
    series += (1 / large - large / end / end) / 12
    return np.where(a < _LARGE, a * (digamma(a + n) - digamma(a)), series)


def _stirling_remainder(a: Array) -> Array:
    inverse = 1 / a
    return inverse * (1 / 12 - inverse**2 / 360)
