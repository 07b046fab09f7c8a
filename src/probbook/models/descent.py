"""Plain gradient descent, and a way to check the gradient that it is given."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from probbook._arrays import Array, as_array, as_count


def gradient_descent(
    gradient: Callable[[Array], Array],
    start: ArrayLike,
    step_size: float,
    steps: int,
) -> Array:
    """Take fixed steps downhill, and return every point visited, the start included.

    >>> from probbook.models import gradient_descent
    >>> gradient_descent(lambda x: 2 * x, [8.0], step_size=0.25, steps=3).tolist()
    [[8.0], [4.0], [2.0], [1.0]]
    """
    path = [as_array(start, "start")]
    for _ in range(as_count(steps, "steps")):
        path.append(path[-1] - step_size * gradient(path[-1]))
    return np.array(path)


def numerical_gradient(
    f: Callable[[Array], float], at: ArrayLike, h: float = 1e-5
) -> Array:
    """Estimate the gradient of `f` by central differences, one entry at a time.

    >>> from probbook.models import numerical_gradient
    >>> numerical_gradient(lambda x: x @ x, [1.0, 3.0]).round(6).tolist()
    [2.0, 6.0]
    """
    theta = as_array(at, "at")
    slopes = np.zeros(theta.shape)
    for j in np.ndindex(theta.shape):
        nudge = np.zeros(theta.shape)
        nudge[j] = h
        slopes[j] = (f(theta + nudge) - f(theta - nudge)) / (2 * h)
    return slopes
