"""Credible intervals: ranges that hold a stated share of a posterior."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize_scalar

from probbook._arrays import as_fraction


class HasQuantile(Protocol):
    """A distribution over one real number."""

    def quantile(self, u: ArrayLike, /) -> Any:
        """Return the point with probability `u` below it."""


def credible_interval(
    posterior: HasQuantile, mass: float = 0.95
) -> tuple[float, float]:
    """Return the interval that holds `mass` and leaves equal tails outside.

    >>> from probbook.bayes import credible_interval
    >>> from probbook.distributions import Beta
    >>> credible_interval(Beta(alpha=1, beta=1), mass=0.5)
    (0.25, 0.75)
    """
    tail = (1 - as_fraction(mass, "mass")) / 2
    low, high = posterior.quantile([tail, 1 - tail])
    return float(low), float(high)


def shortest_interval(
    posterior: HasQuantile, mass: float = 0.95
) -> tuple[float, float]:
    """Return the shortest interval that holds `mass`, for a density with one peak.

    >>> from probbook.bayes import shortest_interval
    >>> from probbook.distributions import Beta
    >>> shortest_interval(Beta(alpha=2, beta=1), mass=0.75)
    (0.5, 1.0)
    """
    outside = 1 - as_fraction(mass, "mass")

    def ends(share_below: float) -> tuple[float, float]:
        below, above = share_below * outside, (1 - share_below) * outside
        low, high = posterior.quantile([below, 1 - above])
        return float(low), float(high)

    def width(share_below: float) -> float:
        return np.ptp(ends(share_below))

    inner = minimize_scalar(width, bounds=(0, 1), options={"xatol": 1e-10}).x
    return ends(min([0, 1, inner], key=width))  # the peak may be at either end
