"""Draw the level curves of a two-dimensional Gaussian."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from probbook._arrays import as_array


def covariance_ellipse(
    ax: Axes, mean: ArrayLike, covariance: ArrayLike, radius: float = 2.0, **style: Any
) -> Line2D:
    """Draw the points at Mahalanobis distance `radius` from `mean`.

    A singular covariance gives a line segment. `style` goes to `ax.plot`.

    >>> from probbook.plots import covariance_ellipse
    >>> from matplotlib.figure import Figure
    >>> line = covariance_ellipse(Figure().subplots(), [0, 0], [[4, 0], [0, 1]])
    >>> round(float(max(line.get_xdata())), 3)
    4.0
    """
    centre, spread = as_array(mean, "mean", 1), as_array(covariance, "covariance", 2)
    if centre.shape != (2,) or spread.shape != (2, 2):
        raise ValueError("An ellipse needs a mean of length 2 and a 2×2 covariance.")
    variances, directions = np.linalg.eigh(spread)
    angles = np.linspace(0, 2 * np.pi, 201)
    circle = radius * np.stack([np.cos(angles), np.sin(angles)])
    x, y = centre[:, None] + directions * np.sqrt(variances.clip(0)) @ circle
    return ax.plot(x, y, **style)[0]
