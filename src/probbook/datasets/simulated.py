"""Simulated data, for examples in which the truth has to be known."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from probbook._arrays import Array, as_array, as_count

BATTERY_MEAN = 20.3  # hours
BATTERY_SD = 1.5  # hours
CANNON_MAX_RANGE = 100.0  # metres, reached at 45°
CANNON_ANGLE_SD = 1.5  # degrees


def simulate_battery_life(n: int, rng: np.random.Generator) -> Array:
    """Return `n` simulated Gaussian battery lives, in hours.

    >>> import numpy as np
    >>> from probbook.datasets import simulate_battery_life
    >>> simulate_battery_life(3, np.random.default_rng(0)).round(1)
    array([20.5, 20.1, 21.3])
    """
    return rng.normal(BATTERY_MEAN, BATTERY_SD, as_count(n, "n"))


@dataclass(frozen=True, eq=False)
class CannonShots:
    """One entry per simulated shot."""

    distance: Array  # metres; the input x
    angle: Array  # degrees, as recorded; the output y


def cannon_range(angle: ArrayLike) -> Array:
    """Return the metres flown by a shot fired at `angle` degrees, without drag.

    >>> from probbook.datasets import cannon_range
    >>> cannon_range([15, 45, 75]).round(6)
    array([ 50., 100.,  50.])
    """
    angle = as_array(angle, "angle")
    return CANNON_MAX_RANGE * np.sin(2 * np.radians(angle))


def simulate_cannon(n: int, rng: np.random.Generator) -> CannonShots:
    """Return `n` simulated shots, fired at angles uniform from 5° to 85°.

    Each angle is recorded with a Gaussian error. Given the distance, the recorded
    angle is therefore an equal mixture of two Gaussians, mirrored about 45°.

    >>> import numpy as np
    >>> from probbook.datasets import simulate_cannon
    >>> simulate_cannon(200, np.random.default_rng(0)).angle.shape
    (200,)
    """
    true_angle = rng.uniform(5, 85, as_count(n, "n"))
    return CannonShots(
        distance=cannon_range(true_angle),
        angle=rng.normal(true_angle, CANNON_ANGLE_SD),
    )
