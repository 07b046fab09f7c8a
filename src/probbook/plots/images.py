"""Show many small images at once."""

import math
from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from probbook._arrays import as_array


def image_grid(
    rows: Sequence[ArrayLike],
    labels: Sequence[str] | None = None,
    *,
    cmap: str = "gray_r",
    limits: tuple[float, float] = (0.0, 1.0),
) -> Figure:
    """Draw one strip of images for each entry of `rows`, on one colour scale.

    Each entry has shape (k, height, width), or (k, side * side) for flattened square
    images. `labels` gives a heading for each strip.

    >>> import numpy as np
    >>> from probbook.plots import image_grid
    >>> figure = image_grid([np.zeros((5, 784)), np.ones((5, 784))], ["off", "on"])
    >>> [ax.get_title(loc="left") for ax in figure.axes]
    ['off', 'on']
    """
    strips = []
    for row in rows:
        images = as_array(row, "each row of images")
        if images.ndim == 2 and math.isqrt(images.shape[1]) ** 2 == images.shape[1]:
            images = images.reshape(len(images), math.isqrt(images.shape[1]), -1)
        if images.ndim != 3:
            raise ValueError(
                "Each row must have shape (k, height, width) or (k, side * side), "
                f"not {images.shape}."
            )
        gapped = np.pad(images, ((0, 0), (0, 0), (1, 1)), constant_values=np.nan)
        strips.append(np.hstack(list(gapped)))
    heights = [6.4 * strip.shape[0] / strip.shape[1] for strip in strips]
    height = sum(heights) + len(strips) * (0.35 if labels else 0.1)
    figure, axes = plt.subplots(
        len(strips), squeeze=False, figsize=(6.4, height), height_ratios=heights
    )
    headings = labels or [""] * len(strips)
    for ax, strip, heading in zip(axes[:, 0], strips, headings, strict=True):
        ax.imshow(strip, cmap=cmap, clim=limits, interpolation="nearest")
        ax.set_title(heading, loc="left")
        ax.set_axis_off()
    return figure
