"""Boxes and arrows for architecture diagrams.

Coordinates are inches from the bottom left corner, so text keeps its size against the
shapes: at 11 points a character is about 0.09 wide and a line 0.19 high.

>>> from probbook.plots.diagrams import arrow, box, canvas, label
>>> ax = canvas(height=1)
>>> x, layer = label(ax, 1, 0.5, "$x$"), box(ax, 3, 0.5, "layer")
>>> arrow(ax, x, layer)
>>> layer.left
(2.55, 0.5)
"""

from dataclasses import dataclass

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.patches import Circle, FancyArrowPatch, FancyBboxPatch
from matplotlib.path import Path

from probbook.plots.style import BLUE, GREY

Point = tuple[float, float]
INK = "#333333"
TEXT_SIZE = 11


@dataclass(frozen=True)
class Node:
    """The place that a shape takes up, for arrows to start and end at."""

    x: float
    y: float
    width: float = 0.0
    height: float = 0.0
    circular: bool = False

    @property
    def left(self) -> Point:
        return self.x - self.width / 2, self.y

    @property
    def right(self) -> Point:
        return self.x + self.width / 2, self.y

    @property
    def top(self) -> Point:
        return self.x, self.y + self.height / 2

    @property
    def bottom(self) -> Point:
        return self.x, self.y - self.height / 2

    def edge_towards(self, other: "Node") -> Point:
        """Return where the line from this centre to the other's leaves this shape."""
        dx, dy = other.x - self.x, other.y - self.y
        if not (self.width and self.height and (dx or dy)):
            return self.x, self.y
        across, up = abs(2 * dx / self.width), abs(2 * dy / self.height)
        reach = float(np.hypot(across, up)) if self.circular else max(across, up)
        return self.x + dx / reach, self.y + dy / reach


def _tint(colour: str, strength: float = 0.18) -> tuple[float, float, float]:
    red, green, blue = 1 - strength * (1 - np.array(to_rgb(colour)))
    return red, green, blue


def canvas(height: float, width: float = 6.4) -> Axes:
    """Start a figure with no axes drawn and one unit to the inch."""
    _, ax = plt.subplots(figsize=(width, height))
    ax.set_position((0, 0, 1, 1))
    ax.set(xlim=(0, width), ylim=(0, height), aspect="equal")
    ax.set_axis_off()
    return ax


def label(
    ax: Axes,
    x: float,
    y: float,
    text: str,
    *,
    colour: str = "black",
    size: float = TEXT_SIZE,
) -> Node:
    """Write centred text with no outline."""
    ax.text(x, y, text, ha="center", va="center", color=colour, size=size, zorder=4)
    return Node(x, y, 0.4, 0.3)


def box(
    ax: Axes,
    x: float,
    y: float,
    text: str,
    *,
    width: float = 0.9,
    height: float = 0.4,
    colour: str = BLUE,
) -> Node:
    """Draw a rounded box with its centre at (x, y)."""
    corner = (x - width / 2, y - height / 2)
    shape = FancyBboxPatch(corner, width, height, "round,pad=0,rounding_size=0.06")
    shape.set(facecolor=_tint(colour), edgecolor=colour, linewidth=1.3, zorder=3)
    ax.add_patch(shape)
    label(ax, x, y, text)
    return Node(x, y, width, height)


def circle(
    ax: Axes,
    x: float,
    y: float,
    text: str = "",
    *,
    radius: float = 0.15,
    colour: str = GREY,
) -> Node:
    """Draw a circle, for a unit or for an operation such as + or ×."""
    shape = Circle((x, y), radius)
    shape.set(facecolor=_tint(colour), edgecolor=colour, linewidth=1.3, zorder=3)
    ax.add_patch(shape)
    label(ax, x, y, text)
    return Node(x, y, 2 * radius, 2 * radius, circular=True)


def frame(
    ax: Axes,
    left: float,
    bottom: float,
    right: float,
    top: float,
    *,
    colour: str = GREY,
) -> Node:
    """Shade a region behind everything else, to group the parts of one block."""
    width, height = right - left, top - bottom
    style = "round,pad=0,rounding_size=0.12"
    shape = FancyBboxPatch((left, bottom), width, height, style, linestyle="--")
    shape.set(facecolor=_tint(colour, 0.06), edgecolor=colour, zorder=0)
    ax.add_patch(shape)
    return Node(left + width / 2, bottom + height / 2, width, height)


def arrow(
    ax: Axes,
    *stops: Node | Point,
    colour: str = INK,
    dashed: bool = False,
    head: bool = True,
    linewidth: float = 1.3,
) -> None:
    """Join two or more nodes or points by straight lines, from edge to edge."""
    if len(stops) < 2:
        raise ValueError("An arrow needs a start and an end.")
    nodes = [stop if isinstance(stop, Node) else Node(*stop) for stop in stops]
    points = [
        nodes[0].edge_towards(nodes[1]),
        *((node.x, node.y) for node in nodes[1:-1]),
        nodes[-1].edge_towards(nodes[-2]),
    ]
    line = FancyArrowPatch(path=Path(points), arrowstyle="-|>" if head else "-")
    line.set(color=colour, linewidth=linewidth, mutation_scale=11, zorder=2)
    line.set_linestyle((0, (3, 2)) if dashed else "-")
    ax.add_patch(line)
