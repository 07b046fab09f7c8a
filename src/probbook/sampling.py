"""Quantiles and samples of a distribution that is known only by its CDF."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from probbook._arrays import Array, as_array, as_count

CDF = Callable[[Array], ArrayLike]

_ROUNDING = 1e-9  # how far a computed CDF may fall, or stray outside [0, 1]


def generalised_quantile(cdf: CDF, u: ArrayLike) -> Array:
    """Return the smallest c with `cdf(c) >= u`, for each `u` with 0 < u <= 1.

    `cdf` maps a 1-D array of real numbers c to P(X <= c), and may have jumps and flat
    stretches. The answer is exact for `cdf` as computed, so a jump is found to the
    last bit, usually in 60 to 120 calls. A computed CDF rounds to 1 in the far
    upper tail: for quantiles there, negate those of -X.

    >>> import numpy as np
    >>> from probbook.sampling import generalised_quantile
    >>> def dry_half_the_time(c):
    ...     return np.where(c < 0, 0, np.minimum(0.5 + c / 8, 1))
    >>> generalised_quantile(dry_half_the_time, [0.2, 0.5, 0.75])
    array([0., 0., 2.])
    """
    u = _as_levels(u)
    low, high = _bracket(cdf, u)  # cdf(low) < u <= cdf(high), now and throughout
    while (np.nextafter(low, high) < high).any():  # some float lies between them
        middle = low / 2 + high / 2
        reached = _evaluate(cdf, middle) >= u
        low, high = np.where(reached, low, middle), np.where(reached, middle, high)
    return high[()]


def inverse_transform_sample(cdf: CDF, n: int, rng: np.random.Generator | int) -> Array:
    """Draw `n` values, shape (n,), from the distribution with this `cdf`.

    >>> import numpy as np
    >>> from probbook.sampling import inverse_transform_sample
    >>> def fair_die(c):
    ...     return np.clip(np.floor(c), 0, 6) / 6
    >>> inverse_transform_sample(fair_die, 5, np.random.default_rng(0))
    array([3., 5., 6., 6., 2.])
    """
    u = 1 - np.random.default_rng(rng).random(as_count(n, "n"))  # never 0
    return generalised_quantile(cdf, u)


def _bracket(cdf: CDF, u: Array) -> tuple[Array, Array]:
    """Double outwards, so that `cdf` never meets needlessly huge numbers."""
    ends = np.array([-1.0, 1.0])
    lowest, highest = u.min(initial=1), u.max(initial=0)
    while True:
        at_low, at_high = _evaluate(cdf, ends)
        too_near = np.array([at_low >= lowest, at_high < highest])
        if not too_near.any():
            break
        if np.abs(ends).max() > np.finfo(float).max / 2:
            raise ValueError(
                f"cdf must rise from 0 to 1, but runs from {at_low} to {at_high}. "
                "Check that it is a CDF, not a density, and that it is normalised."
            )
        ends = np.where(too_near, 2 * ends, ends)
    probes = np.linspace(ends[0] / 2, ends[1] / 2, 129) * 2
    if np.diff(_evaluate(cdf, probes)).min() < -_ROUNDING:
        raise ValueError("cdf falls somewhere. Pass a function that gives P(X <= c).")
    # Floats crowd together near 0, where finding a jump would take 1,000 halvings.
    just_below = np.nextafter(0, -1)
    below_zero, at_zero = _evaluate(cdf, np.array([just_below, 0]))
    low = np.where(below_zero < u, just_below, ends[0])
    return low, np.where(at_zero >= u, 0.0, ends[1])


def _evaluate(cdf: CDF, c: Array) -> Array:
    with np.errstate(all="ignore"):  # such as from the unused branch of an np.where
        values = np.asarray(cdf(c.flatten()), dtype=np.float64)
    if values.shape != (c.size,):
        raise ValueError(
            f"cdf must return one value for each of its {c.size} inputs, not shape "
            f"{values.shape}. Write it with NumPy, or wrap it in np.vectorize."
        )
    valid = (values >= -_ROUNDING) & (values <= 1 + _ROUNDING)
    if not valid.all():
        raise ValueError(
            f"cdf({c.ravel()[~valid][0]}) is {values[~valid][0]}, not a probability. "
            "Define it for all real numbers: 0 below the smallest value, and 1 above "
            "the largest."
        )
    return values.reshape(c.shape)


def _as_levels(u: ArrayLike) -> Array:
    levels = as_array(u, "u")
    if ((levels <= 0) | (levels > 1)).any():
        raise ValueError(
            "u must be above 0 and at most 1. (Every c has cdf(c) >= 0, so at u = 0 "
            "there is no smallest.)"
        )
    return levels
